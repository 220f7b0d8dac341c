"""Pairs of an ill and a well person that are alike in the chosen covariates."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from medsound.config.schema import Evaluate
from medsound.corpus.cohort import Cohort
from medsound.corpus.columns import column, holds_numbers, matched_by_default
from medsound.corpus.values import column_key
from medsound.corpus.variable import Variable
from medsound.evaluation.scoring import HeldOut
from medsound.protocol.ranking import Pairs, pairs_within

MIN_MATCHED_SUBJECTS = 10  # on each side
ROUNDING = 1e-9  # so that 33.1 is within 3 of 30.1


@dataclass(frozen=True)
class Matching:
    tolerances: dict[str, float]  # of each column; 0 for an exact match
    pairs: list[list[Pairs]]  # for each target of the truth
    subjects: int
    enough: bool


def match(tested: HeldOut, covariates: list[str], settings: Evaluate) -> Matching:
    """The pairs that match, among the tested people. A missing value matches none."""
    cohort, truth = tested.cohort, tested.truth
    allowed = {column_key(name): value for name, value in settings.tolerance.items()}
    names = _default_columns(cohort, covariates) if settings.match is None else settings.match
    tolerances, exact, measures = {}, [truth.strata], []
    known = np.full(len(truth.labels), bool(names))
    for name in names:
        tolerance = allowed.get(column_key(name), 0)
        variable = tested.typical(_read(cohort, name, tolerance))
        tolerances[name] = tolerance if variable.numeric else 0
        known &= variable.known
        if tolerances[name]:
            measures.append(variable.values)
        else:
            exact.append(pd.factorize(variable.values)[0])
    strata = np.where(known, np.unique(np.column_stack(exact), axis=0, return_inverse=True)[1], -1)
    limits = np.array([value for value in tolerances.values() if value]) + ROUNDING
    values = np.reshape(measures, (len(limits), len(strata))).T
    pairs = [
        [
            near
            for alike in pairs_within(truth.labels == target, strata)
            for near in near_pairs(alike, values, limits)
        ]
        for target in truth.targets
    ]

    sides = [
        set(tested.subjects[np.concatenate([np.zeros(0, int), *(pair[side] for pair in found)])])
        for found in pairs
        for side in (0, 1)
    ]
    enough = min(map(len, sides)) >= MIN_MATCHED_SUBJECTS
    return Matching(tolerances, pairs, len(set().union(*sides)), enough)


def near_pairs(pairs: Pairs, values: np.ndarray, limits: np.ndarray) -> Iterator[Pairs]:
    """Those of the `pairs` whose `values`, shaped (people, columns), differ by at most `limits`.

    The negatives are halved again and again, and a positive is paired with the largest parts that
    lie wholly within its limits. So nobody is in many blocks, even if everybody's age is unique.
    """
    positives, negatives = pairs
    own, theirs = values[positives], values[negatives]
    low, high = theirs.min(axis=0), theirs.max(axis=0)
    near_all = ((own - low <= limits) & (high - own <= limits)).all(axis=1)
    near_some = ((own - high <= limits) & (low - own <= limits)).all(axis=1)
    if near_all.any():
        yield Pairs(positives[near_all], negatives)
    if len(rest := positives[near_some & ~near_all]):
        widest = theirs[:, ((high - low) / limits).argmax()]
        distinct = np.unique(widest)
        lower = widest < distinct[len(distinct) // 2]
        for half in (lower, ~lower):
            yield from near_pairs(Pairs(rest, negatives[half]), values, limits)


def _read(cohort: Cohort, name: str, tolerance: float) -> Variable:
    """A tolerance asks for numbers, unless the column holds bands such as `20-29`."""
    param = "evaluate.match"
    graded = tolerance and holds_numbers(column(cohort.units, name, param))
    return cohort.variable(name, param, "number" if graded else None)


def _default_columns(cohort: Cohort, covariates: list[str]) -> list[str]:
    """Sex and age where the table has them, or else the categorical covariates; and the site."""
    names = matched_by_default(cohort.units, cohort.problems) or [
        name for name in covariates if not cohort.variable(name, "data.covariates").numeric
    ]
    site = cohort.roles.get("site")
    return [*names, site] if site and site not in map(column_key, names) else names
