"""What the decoder makes of a held-out clip when one attribute's block is swapped for the AME's."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
import torch

from medsound.corpus.cohort import Cohort, Fit
from medsound.corpus.variable import Variable
from medsound.evaluation.privacy import blurred_quantiles, common_levels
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
        if not (values := _values(variable, fit.train, cohort.subjects[fit.train])):
            continue
        entries.append({"attribute": name, "value": None})
        latents.append(means[clip])
        for value, code in values.items():
            swapped = means[clip].copy()
            swapped[block] = ame.cpu()(torch.tensor([float(code)])).mean[0].numpy()
            entries.append({"attribute": name, "value": value})
            latents.append(swapped)
    write_json(folder / "swaps.json", entries)
    if entries:
        np.savez(folder / "swaps.npz", latents=latents, decoded=decode(np.array(latents)))


def _values(variable: Variable, train: np.ndarray, subjects: np.ndarray) -> dict[str, float]:
    """The commonest categories, or a low and a high measurement, with the AME's input for each."""
    seen = variable.values[train]
    if variable.numeric:
        low_and_high = blurred_quantiles(seen, subjects, [0.1, 0.9])
        return {f"{x:g}": (x - np.nanmean(seen)) / (np.nanstd(seen) or 1) for x in low_and_high}
    shown = common_levels(seen, subjects)[:MAX_SHOWN_VALUES]
    return {level: code for code, level in enumerate(variable.levels(train)) if level in shown}
