"""Metrics of a ranking, over all resamples at once.

`counts` says how often each row is drawn in each resample, shaped (rows, resamples).
"""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

MANY_RESAMPLES = 300


class Pairs(NamedTuple):
    """Every one of these positive rows is compared with every one of these negative rows."""

    positives: np.ndarray
    negatives: np.ndarray


def pairs_within(truth: np.ndarray, strata: np.ndarray) -> list[Pairs]:
    """The positive and the negative rows of each stratum. A negative stratum is left out."""
    found = [
        Pairs(*(np.flatnonzero((strata == stratum) & side) for side in (truth, ~truth)))
        for stratum in np.unique(strata[strata >= 0])
    ]
    return [pairs for pairs in found if pairs.positives.size and pairs.negatives.size]


def auc(scores: np.ndarray, pairs: list[Pairs], counts: np.ndarray) -> np.ndarray:
    """The share of pairs in which the positive scores higher; a tie counts half."""
    won, total = np.zeros((2, counts.shape[1]))
    for positives, negatives in pairs:
        ordered = negatives[np.argsort(scores[negatives])]
        below = _totals(counts[ordered])
        lower = below[scores[ordered].searchsorted(scores[positives], "left")]
        upper = below[scores[ordered].searchsorted(scores[positives], "right")]
        won += (counts[positives] * (lower + upper)).sum(axis=0) / 2
        total += counts[positives].sum(axis=0, dtype=float) * below[-1]
    return ratio(won, total)


def average_precision(scores: np.ndarray, truth: np.ndarray, counts: np.ndarray) -> np.ndarray:
    order = np.argsort(-scores)
    at_least = np.searchsorted(-scores[order], -scores[truth], "right")
    flagged = _totals(counts[order])[at_least]
    found = _totals(counts[order] * truth[order, None])[at_least]
    precisions = found / np.maximum(flagged, 1)
    return ratio((counts[truth] * precisions).sum(axis=0), counts[truth].sum(axis=0))


def rank_correlation(
    first: np.ndarray, second: np.ndarray, strata: np.ndarray, counts: np.ndarray
) -> np.ndarray:
    """Spearman's rho, with ranks taken within each stratum."""
    from scipy.stats import rankdata

    ranks = np.zeros((2, len(first)))
    for stratum in np.unique(strata[strata >= 0]):
        rows = strata == stratum
        ranks[:, rows] = (rankdata([first[rows], second[rows]], axis=1) - 0.5) / rows.sum() - 0.5
    products = np.array([ranks[0] * ranks[1], ranks[0] ** 2, ranks[1] ** 2]) @ counts
    return ratio(products[0], np.sqrt(products[1] * products[2]))


def ratio(numerator: np.ndarray, denominator: np.ndarray) -> np.ndarray:
    """NaN where the denominator is zero."""
    return numerator / np.where(denominator > 0, denominator, np.nan)


def _totals(counts: np.ndarray) -> np.ndarray:
    """The sums of the first 0, 1, 2 and more rows."""
    totals = np.zeros((len(counts) + 1, counts.shape[1]), np.int32)
    totals[1:] = counts
    if counts.shape[1] < MANY_RESAMPLES:
        return totals.cumsum(axis=0, out=totals)
    for above, row in pairwise(totals):  # NumPy goes down each column, which misses the cache.
        row += above
    return totals
