"""Metrics of a ranking, over all resamples at once.

`counts` says how often each row is drawn in each resample, shaped (rows, resamples).
"""

from typing import NamedTuple

import numpy as np


class Pairs(NamedTuple):
    """Every one of these positive rows is compared with every one of these negative rows."""

    positives: np.ndarray
    negatives: np.ndarray


def pairs_within(
    truth: np.ndarray,
    strata: np.ndarray,
    measures: np.ndarray | None = None,
    tolerances: np.ndarray | None = None,
) -> list[Pairs]:
    """The pairs from one stratum whose (n, k) `measures` differ by no more than `tolerances`.

    Rows of a negative stratum are left out.
    """
    found = []
    for stratum in np.unique(strata[strata >= 0]):
        positives, negatives = (np.flatnonzero((strata == stratum) & s) for s in (truth, ~truth))
        if measures is None or tolerances is None or not measures.size:
            found.append(Pairs(positives, negatives))
            continue
        for profile in np.unique(measures[positives], axis=0):
            alike = (measures[positives] == profile).all(axis=1)
            near = (abs(measures[negatives] - profile) <= tolerances + 1e-9).all(axis=1)
            found.append(Pairs(positives[alike], negatives[near]))
    return [pairs for pairs in found if pairs.positives.size and pairs.negatives.size]


def auc(scores: np.ndarray, pairs: list[Pairs], counts: np.ndarray) -> np.ndarray:
    """The share of pairs in which the positive scores higher; a tie counts half."""
    won, total = np.zeros((2, counts.shape[1]))
    for positives, negatives in pairs:
        ordered = negatives[np.argsort(scores[negatives])]
        below = np.zeros((len(ordered) + 1, counts.shape[1]), np.int32)
        np.cumsum(counts[ordered], axis=0, dtype=np.int32, out=below[1:])
        lower = below[scores[ordered].searchsorted(scores[positives], "left")]
        upper = below[scores[ordered].searchsorted(scores[positives], "right")]
        won += (counts[positives] * (lower + upper)).sum(axis=0) / 2
        total += counts[positives].sum(axis=0, dtype=float) * below[-1]
    return ratio(won, total)


def average_precision(scores: np.ndarray, truth: np.ndarray, counts: np.ndarray) -> np.ndarray:
    order = np.argsort(-scores)
    last_of_tie = np.searchsorted(-scores[order], -scores[truth], "right") - 1
    flagged = counts[order].cumsum(axis=0, dtype=np.int32)[last_of_tie]
    found = (counts[order] * truth[order, None]).cumsum(axis=0, dtype=np.int32)[last_of_tie]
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
