"""From a cohort and its features to what one fit learns from, and to the margins that it gives."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np
from torch import nn

from medsound.corpus.cohort import Cohort, Fit
from medsound.corpus.variable import Variable
from medsound.rows import Rows
from medsound.training.device import Run, infer
from medsound.training.examples import Examples, subject_weights


def examples_of(
    cohort: Cohort, inputs: np.ndarray, units: np.ndarray, attributes: Iterable[Variable] = ()
) -> Examples:
    """The clips of `units`. Attributes are coded from those units alone."""
    clips = cohort.clips_of(units)
    owners = cohort.clip_units[clips]
    columns: list[np.ndarray] = []
    categories: list[int | None] = []
    for variable in attributes:
        if variable.numeric:
            columns.append(variable.standardised(units))
            categories.append(None)
        else:
            codes = variable.codes(units)
            columns.append(np.where(codes < 0, np.nan, codes))
            categories.append(len(variable.levels(units)))
    values = np.array(columns, np.float32).reshape(len(columns), len(cohort.units)).T[owners]
    weights = subject_weights(cohort.subjects[owners])
    labels = cohort.labels[owners]
    return Examples(Rows([inputs], clips), labels, len(cohort.classes), weights, values, categories)


def unit_margins(
    cohort: Cohort, fit: Fit, scorer: nn.Module, inputs: np.ndarray, run: Run
) -> np.ndarray:
    """The mean margins of the units that a fit must score, and NaN for the others."""
    clips = cohort.clips_of(fit.scored)
    return cohort.unit_means(clips, infer(scorer, Rows([inputs], clips), run.device))


def open_array(path: Path) -> np.ndarray:
    return np.load(path, mmap_mode="r")
