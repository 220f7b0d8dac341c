"""The 95% band around a ROC curve."""

import numpy as np
import pandas as pd

from medsound.evaluation.intervals import share_interval
from medsound.evaluation.metrics import Truth

RATES = np.linspace(0, 1, 41)


def roc_band(truth: Truth, probabilities: np.ndarray) -> pd.DataFrame:
    """The interval of the sensitivity at each false positive rate, as of any other share of people.

    `probabilities` has a column for each margin. Groups and classes are averaged as in `roc_curve`.
    """
    draws, weights = [], []
    for scores, pairs in zip(probabilities.T, truth.pairs, strict=True):
        sizes = np.array([len(p) * len(n) for p, n in pairs])
        weights += list(sizes / sizes.sum())
        for positives, negatives in pairs:
            false, true = (_flagged(scores, side, truth.counts) for side in (negatives, positives))
            draws.append([np.interp(RATES + 1e-9, *own) for own in zip(false, true, strict=True)])
    people = int(np.isin(truth.labels, truth.targets).sum())
    intervals = [
        share_interval(each, people, cross_validated=truth.cross_validated)
        for each in np.average(draws, 0, weights).clip(0, 1).T
    ]
    # A curve starts on the axis, only rises, and ends in the corner.
    lows = np.maximum.accumulate([0, *(interval.low for interval in intervals[1:-1]), 1])
    highs = np.minimum.accumulate([interval.high for interval in intervals[::-1]])[::-1]
    return pd.DataFrame({"false_positive_rate": RATES, "low": lows, "high": highs})


def _flagged(scores: np.ndarray, side: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """The share of a side's people at or above each cut, in each resample."""
    ordered = side[np.argsort(-scores[side])]
    totals = np.pad(counts[ordered].cumsum(axis=0, dtype=np.int32), ((1, 0), (0, 0)))
    above = (-scores[ordered]).searchsorted(np.r_[-np.inf, np.unique(-scores)], "right")
    return (totals[above] / np.where(totals[-1], totals[-1], np.nan)).T
