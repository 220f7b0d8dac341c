"""Standardised, augmented batches on a fit's device."""

import copy
from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor

from medsound.estimators.examples import Examples
from medsound.estimators.run import Run
from medsound.estimators.training.augment import augment
from medsound.estimators.training.device import infer
from medsound.estimators.training.parts import Standardise

CLIPS_PER_TRANSFER = 256


def batches_of(
    examples: Examples, standardise: Standardise, run: Run, *, augmented: bool
) -> Callable[[Tensor], tuple[Tensor, Tensor, Tensor]]:
    """What gives the clips, labels and attributes of some rows.

    The clips move to the device once. Where it has no room for them, each batch is read from
    the mapped file instead, with the same numbers.
    """
    inputs = examples.inputs
    labels, attributes = (
        torch.tensor(v, device=run.device) for v in (examples.labels, examples.attribute_values)
    )
    compact = np.float16 if inputs.dtype == np.float16 else np.float32

    standardise = copy.deepcopy(standardise)  # This one stays on the CPU.

    def read(rows: slice | np.ndarray) -> Tensor:
        return torch.from_numpy(infer(standardise, inputs[rows], dtype=compact))

    held = None
    if run.holds(inputs):
        held = torch.empty(inputs.shape, dtype=read(slice(1)).dtype, device=run.device)
        for start in range(0, len(inputs), CLIPS_PER_TRANSFER):
            rows = slice(start, start + CLIPS_PER_TRANSFER)
            held[rows] = read(rows)

    def batch(rows: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        clips = read(rows.cpu().numpy()) if held is None else held.index_select(0, rows)
        clips = clips.to(run.device).float()
        return augment(clips) if augmented else clips, labels[rows], attributes[rows]

    return batch
