"""ROC and calibration curves, coarse enough to hold no single recording's score."""

import numpy as np
import pandas as pd

from medsound.evaluation.metrics import Truth
from medsound.protocol.targets import against_the_rest

FALSE_POSITIVE_RATES = np.linspace(0, 1, 51)
MIN_PER_BIN, MAX_BINS = 15, 10


def roc_curve(truth: Truth, probabilities: np.ndarray) -> pd.DataFrame:
    """The folds' curves, averaged by their numbers of pairs as the AUC is."""
    per_target = []
    for target, pairs in zip(truth.targets, truth.pairs(), strict=True):
        scores = probabilities[:, target]
        curves = [_true_positive_rates(scores[p], scores[n]) for p, n in pairs]
        if curves:
            per_target.append(np.average(curves, 0, [len(p) * len(n) for p, n in pairs]))
    rates = np.mean(per_target, axis=0)
    return pd.DataFrame(
        {"false_positive_rate": [0, *FALSE_POSITIVE_RATES], "true_positive_rate": [0, *rates]}
    )


def calibration_curve(truth: Truth, probabilities: np.ndarray) -> pd.DataFrame:
    predicted = probabilities[:, truth.targets].ravel()
    observed = against_the_rest(truth.labels, truth.classes).ravel()
    count = int(np.clip(len(predicted) // MIN_PER_BIN, 1, MAX_BINS))
    bins = np.array_split(np.argsort(predicted, kind="stable"), count)
    means = [(predicted[rows].mean(), observed[rows].mean()) for rows in bins]
    return pd.DataFrame(means, columns=["predicted", "observed"])


def _true_positive_rates(positives: np.ndarray, negatives: np.ndarray) -> np.ndarray:
    cuts = np.unique(np.concatenate([positives, negatives]))[::-1]
    false, true = (
        np.append(0, 1 - np.sort(side).searchsorted(cuts) / len(side))
        for side in (negatives, positives)
    )
    return np.interp(FALSE_POSITIVE_RATES + 1e-9, false, true)
