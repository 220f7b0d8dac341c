"""Pairs of an ill and a well recording that are alike in the chosen covariates."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from medsound.corpus.recordings import column
from medsound.corpus.values import column_key, is_numeric
from medsound.errors import UserError
from medsound.evaluation.covariates import Variable
from medsound.evaluation.metrics import Truth
from medsound.evaluation.ranking import Pairs, pairs_within
from medsound.settings import Evaluate

DEMOGRAPHICS = ("sex", "gender", "age")
MIN_MATCHED_SUBJECTS = 10  # on each side


@dataclass(frozen=True)
class Matching:
    tolerances: dict[str, float]  # of each column; 0 for an exact match
    pairs: list[list[Pairs]]  # for each target of the truth
    subjects: int
    enough: bool


def match(units: pd.DataFrame, truth: Truth, covariates: list[str], settings: Evaluate) -> Matching:
    """Pairs from one fit that match. A row with a missing value matches none."""
    allowed = {column_key(name): value for name, value in settings.tolerance.items()}
    names = _default_columns(units, covariates) if settings.match is None else settings.match
    tolerances, exact, measures = {}, [truth.fits], []
    known = np.full(len(units), bool(names))
    for name in names:
        cells = column(units, name, "evaluate.match")
        tolerance = allowed.get(column_key(name), 0)
        variable = _read(cells, tolerance)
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

    subjects = units["subject"].to_numpy()
    sides = [
        {subject for pair in found for subject in subjects[pair[side]]}
        for found in pairs
        for side in (0, 1)
    ]
    enough = min(map(len, sides)) >= MIN_MATCHED_SUBJECTS
    return Matching(tolerances, pairs, len(set().union(*sides)), enough)


def _read(cells: pd.Series, tolerance: float) -> Variable:
    """A tolerance asks for numbers, unless the column holds bands such as `20-29`."""
    try:
        return Variable.read(cells, numeric=True if tolerance else None)
    except UserError:
        return Variable.read(cells)


def _default_columns(units: pd.DataFrame, covariates: list[str]) -> list[str]:
    """Sex and age where the table has them, and otherwise the categorical covariates."""
    present = [name for name in DEMOGRAPHICS if name in units and units[name].any()]
    return present or [n for n in covariates if not is_numeric(column(units, n, "data.covariates"))]
