"""Intervals that hold on few people. `benchmarks/simulation.py` measures how often they do.

Each is a score interval: it holds the true values under which the figure found is no surprise.
The variance at each such value comes from a formula, so it is not zero at a figure of 1.00, and is
scaled up wherever the bootstrap finds more.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from medsound.evaluation.bootstrap import DIGITS

Z = NormalDist().inv_cdf(0.975)
CANDIDATES = (1 - np.cos(np.linspace(0, np.pi, 1001))) / 2  # closer together near 0 and 1
# In cross-validation everybody also trains the models that score the others, which a bootstrap of
# fixed scores cannot see. At chance, that adds `ADDED_AT_CHANCE` of the variance. The addition has
# halved at `HALVED_ABOVE` standard errors above chance, and at `HALVED_BELOW` below it.
ADDED_AT_CHANCE, HALVED_ABOVE, HALVED_BELOW = 0.9, 3.0, 0.7
# The exported model is one more fit, whose margins lie a little off those of the folds. For a share
# of n people, that adds a + b * sqrt(n) + c / n times the binomial variance. These are a, b and c.
ADDED_TO_SHARES = 0.4, 0.05, 2.0

Figures = dict[str, float]


class Interval(NamedTuple):
    value: float
    low: float
    high: float

    def named(self, name: str) -> Figures:
        """The figures `name`, `name_low` and `name_high`, or none if it is undefined."""
        if not np.isfinite(self).all():
            return {}
        names = (name, f"{name}_low", f"{name}_high")
        return {key: round(float(x), DIGITS) + 0.0 for key, x in zip(names, self, strict=True)}


UNDEFINED = Interval(np.nan, np.nan, np.nan)


@dataclass(frozen=True)
class Auc:
    """An AUC, or the mean of several. `sizes` has the positives and negatives behind each."""

    draws: np.ndarray
    sizes: np.ndarray
    cross_validated: bool

    @classmethod
    def mean(cls, parts: Sequence["Auc"]) -> "Auc":
        """The mean of the defined AUCs. Where a resample lacks one, its own value stands in."""
        defined = [part for part in parts if np.isfinite(part.value)] or parts
        filled = [np.where(np.isnan(part.draws), part.value, part.draws) for part in defined]
        sizes = np.vstack([part.sizes for part in defined])
        return cls(np.mean(filled, axis=0), sizes, parts[0].cross_validated)

    @property
    def value(self) -> float:
        return float(self.draws[0])

    @cached_property
    def interval(self) -> Interval:
        if np.isnan(self.value):
            return UNDEFINED
        return _score_interval(self.value, self.variance(CANDIDATES))

    def beats_chance(self, tests: int = 1) -> bool:
        """Whether it is above 0.5, allowing for that many tests of which this is one."""
        if np.isnan(self.value):
            return False
        spread = np.sqrt(self.variance(np.array([0.5]))[0])
        return bool(self.value - 0.5 > NormalDist().inv_cdf(1 - 0.025 / tests) * spread)

    def minus(self, other: "Auc") -> Interval:
        """The paired difference, from the two intervals and the correlation of their draws."""
        both = np.array([self.draws[1:], other.draws[1:]])
        both = both[:, np.isfinite(both).all(axis=0)]
        varied = both.size and both.std(axis=1).all()
        correlation = np.corrcoef(both)[0, 1] if varied else 0.0
        (one, low, high), (another, other_low, other_high) = self.interval, other.interval

        def reach(own: float, others: float) -> float:
            return np.sqrt(max(own**2 + others**2 - 2 * correlation * own * others, 0))

        gap = one - another
        below, above = (
            reach(one - low, other_high - another),
            reach(high - one, another - other_low),
        )
        return Interval(gap, gap - below, gap + above)

    def growth_for(self, width: float) -> float:
        """By what factor the study would have to grow for an interval of this width."""
        factor = 1.0
        while True:
            draws = self.value + (self.draws - self.value) / np.sqrt(factor)
            _, low, high = replace(self, draws=draws, sizes=self.sizes * factor).interval
            if not high - low > width:
                return factor
            factor *= max(1.02, (high - low) / width)

    def _by_formula(self, auc: np.ndarray) -> np.ndarray:
        """Hanley and McNeil's formula, in Newcombe's symmetric form."""
        positives, negatives = self.sizes.T[..., None]
        shape = (1 - auc) / (2 - auc) + auc / (1 + auc)
        each = (1 + ((positives + negatives) / 2 - 1) * shape) / (positives * negatives)
        return auc * (1 - auc) * each.mean(axis=0) / len(each)

    def variance(self, auc: np.ndarray) -> np.ndarray:
        """The variance that this figure would have, if each value of `auc` were the true one."""
        at_value, at_chance = self._by_formula(np.array([self.value, 0.5]))
        variance = self._by_formula(auc) * _excess(self.draws, at_value)
        if not self.cross_validated:
            return variance
        halved = np.where(auc > 0.5, HALVED_ABOVE, HALVED_BELOW)
        standing_out = (auc - 0.5) ** 2 / at_chance / halved**2
        return variance * (1 + ADDED_AT_CHANCE / (1 + standing_out))


def share_interval(draws: np.ndarray, people: int, *, cross_validated: bool) -> Interval:
    """Wilson's interval for a share of this many people."""
    if np.isnan(share := float(draws[0])) or not people:
        return UNDEFINED
    added = np.dot(ADDED_TO_SHARES, [1, np.sqrt(people), 1 / people]) if cross_validated else 0
    excess = _excess(draws, share * (1 - share) / people) + added
    return _score_interval(share, excess * CANDIDATES * (1 - CANDIDATES) / people)


def _excess(draws: np.ndarray, expected: float) -> float:
    """How many times the expected variance the bootstrap finds, and at least once."""
    resampled = draws[1:][np.isfinite(draws[1:])]
    return max(1, resampled.var() / expected) if expected > 0 and resampled.size else 1


def _score_interval(value: float, variances: np.ndarray) -> Interval:
    """`variances` are those of the figure if each of the candidates were the true value."""
    reach = Z * np.sqrt(variances)
    low = np.interp(value, np.maximum.accumulate(CANDIDATES + reach), CANDIDATES)
    high = np.interp(value, np.minimum.accumulate((CANDIDATES - reach)[::-1])[::-1], CANDIDATES)
    if value == 0 or value == 1:  # Every candidate that is near enough reaches this end.
        inside = CANDIDATES[abs(CANDIDATES - value) <= reach]
        low, high = inside.min(), inside.max()
    return Interval(value, min(float(low), value), max(float(high), value))
