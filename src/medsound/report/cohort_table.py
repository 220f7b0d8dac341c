"""The table that describes the cohort, a column for each class."""

from typing import NamedTuple

import numpy as np

from medsound.corpus.cohort import Cohort
from medsound.corpus.covariates import covariates_of_people
from medsound.corpus.privacy import MIN_SUBJECTS, coarse, common_levels
from medsound.corpus.variable import Variable
from medsound.evaluation.people import People
from medsound.protocol.plan import Plan

MAX_LEVELS = 8
COHORT_NOTE = (
    "Counts of {people}, or a covariate's mean with its standard deviation; the last four rows "
    "give the recordings' median with the quartiles. Nothing is given of a value that fewer than "
    "ten {people} have."
)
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
    """Counts of people, and their typical measurements. The last column is everyone."""
    whole = np.flatnonzero(~cohort.units["recording"].duplicated())
    labels, subjects = cohort.labels[whole], cohort.subjects[whole]
    classes = range(len(cohort.classes))
    recordings = [*(labels == label for label in classes), labels >= 0]
    # Every recording is listed twice, under its class and under "all". So somebody who changed
    # class counts in two of the classes' columns, but only once in the last.
    who = subjects if cohort.has_subjects else whole
    keys = [np.r_[who, who], np.r_[labels, np.full_like(labels, len(classes))]]
    people, twice = People.of(keys, np.zeros_like(keys[0])), np.r_[whole, whole]
    columns = [keys[1][people.first] == label for label in [*classes, len(classes)]]

    rows = [Row("Subjects", [f"{c.sum():,}" for c in columns])] if cohort.has_subjects else []
    rows.append(Row("Recordings", [f"{chosen.sum():,}" for chosen in recordings]))
    variables = covariates_of_people(cohort, covariates)
    variables["Sample rate (Hz)"] = Variable(cohort.quality["sample_rate"].to_numpy(dtype=str))
    for name, variable in variables.items():
        rows += _describe(
            name,
            people.typical(variable.take(twice)),
            columns,
            cohort.subjects[twice][people.first],
        )
    for key, (name, factor) in QUALITY.items():
        values = factor * cohort.quality[key].to_numpy(dtype=float)[whole]
        rows.append(Row(name, [_quartiles(values[chosen]) for chosen in recordings]))
    return rows


def fit_rows(plan: Plan) -> list[Row]:
    """How many subjects each fit trained, tuned and tested on, and how many were positive."""
    cohort = plan.cohort

    def count(units: np.ndarray) -> str:
        positive = units[cohort.labels[units] == len(cohort.classes) - 1]
        return "{:,} ({:,})".format(*(len(set(cohort.subjects[u])) for u in (units, positive)))

    return [Row(f.name, list(map(count, (f.train, f.tuning, f.test)))) for f in plan.once.fits]


def _describe(
    name: str, variable: Variable, columns: list[np.ndarray], subjects: np.ndarray
) -> list[Row]:
    parts = {}
    if variable.numeric:
        known = [chosen & variable.known for chosen in columns]
        rows = [Row(name, [_mean(variable.values[chosen], subjects[chosen]) for chosen in known])]
    else:
        rows = [Row(name, [""] * len(columns))]
        for level in common_levels(variable.values, subjects)[:MAX_LEVELS]:
            parts[level] = variable.values == level
        parts["(other)"] = variable.known & ~np.isin(variable.values, list(parts))
    parts["(missing)"] = ~variable.known
    return rows + [
        Row(part, [f"{(own & c).sum():,} ({own[c].mean():.0%})" for c in columns], indented=True)
        for part, own in parts.items()
        if own.any()
    ]


def _mean(values: np.ndarray, subjects: np.ndarray) -> str:
    """The mean and standard deviation. A median would be one person's own value."""
    if len(set(subjects)) < MIN_SUBJECTS:
        return "\u2013"
    mean, spread = (coarse(x, values.std()) for x in (values.mean(), values.std(ddof=1)))
    return f"{mean:g} ({spread:g})".replace("-", "\u2212")


def _quartiles(values: np.ndarray) -> str:
    low, middle, high = (f"{round(x, 1):g}" for x in np.percentile(values, [25, 50, 75]))
    return f"{middle} ({low} to {high})".replace("-", "\u2212")
