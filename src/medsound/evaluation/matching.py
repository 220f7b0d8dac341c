"""Pairs of an ill and a well recording that are alike in the chosen covariates."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from medsound.config.schema import Evaluate
from medsound.corpus.cohort import Cohort
from medsound.corpus.columns import column, holds_numbers, matched_by_default
from medsound.corpus.values import column_key
from medsound.corpus.variable import Variable
from medsound.evaluation.metrics import Truth
from medsound.protocol.ranking import Pairs, pairs_within

MIN_MATCHED_SUBJECTS = 10  # on each side


@dataclass(frozen=True)
class Matching:
    tolerances: dict[str, float]  # of each column; 0 for an exact match
    pairs: list[list[Pairs]]  # for each target of the truth
    subjects: int
    enough: bool


def match(
    cohort: Cohort, rows: np.ndarray, truth: Truth, covariates: list[str], settings: Evaluate
) -> Matching:
    """Pairs from one fit that match, among the units at `rows`. A missing value matches none."""
    allowed = {column_key(name): value for name, value in settings.tolerance.items()}
    names = _default_columns(cohort, covariates) if settings.match is None else settings.match
    tolerances, exact, measures = {}, [truth.fits], []
    known = np.full(len(rows), bool(names))
    for name in names:
        tolerance = allowed.get(column_key(name), 0)
        variable = _read(cohort, name, tolerance).take(rows)
        tolerances[name] = tolerance if variable.numeric else 0
        known &= variable.known
        if tolerances[name]:
            measures.append(variable.values)
        else:
            exact.append(pd.factorize(variable.values)[0])
    strata = np.where(known, np.unique(np.column_stack(exact), axis=0, return_inverse=True)[1], -1)
    limits = np.array([value for value in tolerances.values() if value])
    pairs = [
        pairs_within(truth.labels == target, strata, np.array(measures).T, limits)
        for target in truth.targets
    ]

    subjects = cohort.subjects[rows]
    sides = [
        {subject for pair in found for subject in subjects[pair[side]]}
        for found in pairs
        for side in (0, 1)
    ]
    enough = min(map(len, sides)) >= MIN_MATCHED_SUBJECTS
    return Matching(tolerances, pairs, len(set().union(*sides)), enough)


def _read(cohort: Cohort, name: str, tolerance: float) -> Variable:
    """A tolerance asks for numbers, unless the column holds bands such as `20-29`."""
    param = "evaluate.match"
    graded = tolerance and holds_numbers(column(cohort.units, name, param))
    return cohort.variable(name, param, "number" if graded else None)


def _default_columns(cohort: Cohort, covariates: list[str]) -> list[str]:
    """Sex and age where the table has them, and otherwise the categorical covariates."""
    return matched_by_default(cohort.units, cohort.problems) or [
        name for name in covariates if not cohort.variable(name, "data.covariates").numeric
    ]
