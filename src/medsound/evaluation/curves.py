"""The ROC, calibration and decision curves. None of them holds one person's score."""

import numpy as np
import pandas as pd

from medsound.evaluation.metrics import Truth
from medsound.protocol.regression import log_odds
from medsound.protocol.targets import against_the_rest

MOST_CORNERS = 400
MIN_PER_BIN, MAX_BINS = 15, 10
RISKS = np.arange(1, 100) / 100


def roc_curve(truth: Truth, probabilities: np.ndarray) -> pd.DataFrame:
    """The curve whose area is the AUC: groups and classes are averaged as they are there."""
    curves, weights = [], []
    for target, pairs in zip(truth.targets, truth.pairs, strict=True):
        sizes = np.array([len(p) * len(n) for p, n in pairs])
        curves += [_corners(*(probabilities[side, target] for side in pair)) for pair in pairs]
        weights += list(sizes / sizes.sum())
    corners = np.unique(np.concatenate([false for false, _ in curves]))
    if len(corners) > MOST_CORNERS:
        corners = np.linspace(0, 1, MOST_CORNERS + 1)
    # A curve may rise straight up, so it is read just before each corner and just after.
    places = (corners[:, None] + [-1e-9, 1e-9]).ravel()
    rates = np.average([np.interp(places, x, y) for x, y in curves], 0, weights)
    points = {"false_positive_rate": corners.repeat(2), "true_positive_rate": rates}
    return pd.DataFrame(points).round(6).drop_duplicates()


def calibration_curve(truth: Truth, probabilities: np.ndarray) -> pd.DataFrame:
    predicted = probabilities[:, truth.targets].ravel()
    observed = against_the_rest(truth.labels, truth.classes).ravel()
    count = int(np.clip(len(predicted) // MIN_PER_BIN, 1, MAX_BINS))
    bins = np.array_split(np.argsort(predicted, kind="stable"), count)
    means = [(predicted[rows].mean(), observed[rows].mean()) for rows in bins]
    return pd.DataFrame(means, columns=["predicted", "observed"])


def decision_curve(
    truth: Truth, probabilities: np.ndarray, prevalence: float | None
) -> pd.DataFrame:
    """The net benefit of acting on everyone above each risk, where the `prevalence` is this."""
    ill = truth.labels == truth.classes - 1
    prevalence = prevalence or float(ill.mean())
    shift = log_odds(np.array(prevalence)) - log_odds(ill.mean())
    flagged = log_odds(probabilities[:, -1:]) + shift >= log_odds(RISKS)
    cost = (1 - prevalence) * RISKS / (1 - RISKS)
    benefit = prevalence * flagged[ill].mean(axis=0) - cost * flagged[~ill].mean(axis=0)
    return pd.DataFrame({"risk": RISKS, "net_benefit": benefit, "treat_all": prevalence - cost})


def _corners(positives: np.ndarray, negatives: np.ndarray) -> list[np.ndarray]:
    """The false and the true positive rate at every cut."""
    cuts = np.unique(np.concatenate([positives, negatives]))[::-1]
    return [
        np.append(0, 1 - np.sort(side).searchsorted(cuts) / len(side))
        for side in (negatives, positives)
    ]
