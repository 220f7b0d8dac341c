"""A held-out clip's latent mean, with one attribute's block swapped for that of another value."""

import numpy as np
import torch

from medsound.corpus.privacy import blurred_quantiles, common_levels
from medsound.corpus.variable import Variable
from medsound.estimators.agedr.model import Agedr

MAX_SHOWN_VALUES = 4


@torch.no_grad()
def swapped_latents(
    model: Agedr,
    mean: np.ndarray,
    attributes: dict[str, Variable],
    subjects: np.ndarray,
    train: np.ndarray,
) -> list[tuple[str, np.ndarray]]:
    """For each attribute, the mean as it is, with an empty title, and then with each value."""
    swaps = []
    for (name, variable), ame, block in zip(
        attributes.items(), model.ames, model.blocks, strict=True
    ):
        values = _values(variable, train, subjects[train])
        swaps += [("", mean)] if values else []
        for value, code in values.items():
            swapped = mean.copy()
            swapped[block] = ame.cpu()(torch.tensor([float(code)])).mean[0].numpy()
            swaps.append((f"{name}: {value}", swapped))
    return swaps


def _values(variable: Variable, train: np.ndarray, subjects: np.ndarray) -> dict[str, float]:
    """The commonest categories, or a low and a high measurement, with the AME's input for each."""
    seen = variable.values[train]
    if variable.numeric:
        low_and_high = blurred_quantiles(seen, subjects, [0.1, 0.9])
        return {f"{x:g}": (x - np.nanmean(seen)) / (np.nanstd(seen) or 1) for x in low_and_high}
    shown = common_levels(seen, subjects)[:MAX_SHOWN_VALUES]
    return {level: code for code, level in enumerate(variable.levels(train)) if level in shown}
