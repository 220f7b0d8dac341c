"""The table that describes the cohort, a column for each class."""

from typing import NamedTuple

import numpy as np

from medsound.corpus.cohort import Cohort
from medsound.corpus.variable import Variable
from medsound.evaluation.covariates import read_covariates

MAX_LEVELS = 8
MIN_NAMED_SUBJECTS = 5  # a rarer value could identify someone
QUALITY = {
    "duration_s": ("Length (s)", 1),
    "level_db": ("Loudest level (dBFS)", 1),
    "noise_db": ("Quietest tenth (dBFS)", 1),
    "clipped_share": ("Clipped samples (%)", 100),
}


class Row(NamedTuple):
    name: str
    cells: list[str]
    indented: bool = False


def cohort_rows(cohort: Cohort, covariates: list[str]) -> list[Row]:
    """Counts of recordings, and medians with quartiles; the last column is everyone."""
    recordings = ~cohort.units["recording"].duplicated().to_numpy()
    columns = [recordings & (cohort.labels == label) for label in range(len(cohort.classes))]
    columns.append(recordings)
    rows = [
        Row("Recordings", [f"{chosen.sum():,}" for chosen in columns]),
        Row("Subjects", [f"{len(set(cohort.subjects[chosen])):,}" for chosen in columns]),
    ]
    variables = read_covariates(cohort, covariates)
    variables["Sample rate (Hz)"] = Variable(cohort.quality["sample_rate"].to_numpy(dtype=str))
    for key, (name, factor) in QUALITY.items():
        variables[name] = Variable(factor * cohort.quality[key].to_numpy(dtype=float))
    for name, variable in variables.items():
        rows += _describe(name, variable, columns, cohort.subjects)
    return rows


def _describe(
    name: str, variable: Variable, columns: list[np.ndarray], subjects: np.ndarray
) -> list[Row]:
    parts = {}
    if variable.numeric:
        rows = [Row(name, [_quartiles(variable.values[c & variable.known]) for c in columns])]
    else:
        rows = [Row(name, [""] * len(columns))]
        levels, counts = np.unique(variable.values[variable.known], return_counts=True)
        for level in levels[np.argsort(-counts, kind="stable")[:MAX_LEVELS]]:
            if len(set(subjects[variable.values == level])) >= MIN_NAMED_SUBJECTS:
                parts[str(level)] = variable.values == level
        parts["(other)"] = variable.known & ~np.isin(variable.values, list(parts))
    parts["(missing)"] = ~variable.known
    return rows + [
        Row(part, [f"{(own & c).sum():,} ({own[c].mean():.0%})" for c in columns], indented=True)
        for part, own in parts.items()
        if own.any()
    ]


def _quartiles(values: np.ndarray) -> str:
    if not values.size:
        return "\u2013"
    low, middle, high = (f"{round(x, 1):g}" for x in np.percentile(values, [25, 50, 75]))
    return f"{middle} ({low} to {high})".replace("-", "\u2212")
