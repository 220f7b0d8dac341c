"""What the decoder makes of a held-out clip when one attribute's block is swapped for the AME's."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
import torch

from medsound.corpus.cohort import Cohort, Fit
from medsound.evaluation.covariates import Variable
from medsound.files import write_json
from medsound.models.agedr.model import Agedr

MAX_SHOWN_VALUES = 4


@torch.no_grad()
def save_swaps(
    folder: Path,
    model: Agedr,
    decode: Callable[[np.ndarray], np.ndarray],
    means: np.ndarray,
    attributes: dict[str, Variable],
    cohort: Cohort,
    fit: Fit,
) -> None:
    """For each attribute, one tuning clip as it is and then with each value, coded and decoded."""
    entries, latents = [], []
    clip = cohort.clips_of(fit.tuning)[0]
    for (name, variable), ame, block in zip(
        attributes.items(), model.ames, model.blocks, strict=True
    ):
        if not variable.known[fit.train].any():
            continue
        entries.append({"attribute": name, "value": None})
        latents.append(means[clip])
        for value, code in _values(variable, fit.train).items():
            swapped = means[clip].copy()
            swapped[block] = ame.cpu()(torch.tensor([float(code)])).mean[0].numpy()
            entries.append({"attribute": name, "value": value})
            latents.append(swapped)
    write_json(folder / "swaps.json", entries)
    if entries:
        np.savez(folder / "swaps.npz", latents=latents, decoded=decode(np.array(latents)))


def _values(variable: Variable, train: np.ndarray) -> dict[str, float]:
    """The commonest categories, or a low and a high measurement, with the AME's input for each."""
    seen = train[variable.known[train]]
    if variable.numeric:
        low_and_high = (
            np.percentile(v[seen], [10, 90])
            for v in (variable.values, variable.standardised(train))
        )
        return {f"{value:.3g}": code for value, code in zip(*low_and_high, strict=True)}
    commonest = np.argsort(-np.bincount(variable.codes(train)[seen]), kind="stable")
    return {variable.levels(train)[code]: code for code in sorted(commonest[:MAX_SHOWN_VALUES])}
