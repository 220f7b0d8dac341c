"""Margins to probabilities and decisions, learned on a fit's tuning subjects."""

from dataclasses import dataclass

import numpy as np

from medsound.protocol.targets import against_the_rest

MIN_SLOPE = 0.01  # on standardised margins: calibration never turns a ranking round
PLATT_RIDGE = 0.1
FUSION_RIDGE = 0.1  # for each tuning recording: members start equal and must earn more


@dataclass(frozen=True)
class Calibration:
    """Platt scaling of one model's margins, or of a weighted sum of several models'."""

    slopes: list[list[float]]  # (margins, members)
    intercepts: list[float]
    prevalence: list[float]
    threshold: float | None  # for two classes

    def probabilities(self, margins: np.ndarray) -> np.ndarray:
        """(n, margins, members) to (n, classes)."""
        chances = _sigmoid((margins * self.slopes).sum(axis=2) + self.intercepts)
        if chances.shape[1] == 1:
            return np.hstack([1 - chances, chances])
        return chances / chances.sum(axis=1, keepdims=True)

    def decisions(self, probabilities: np.ndarray) -> np.ndarray:
        """Above two classes, the one whose probability is highest against its prevalence."""
        if self.threshold is None:
            return (probabilities / self.prevalence).argmax(axis=1)
        return (probabilities[:, 1] >= self.threshold).astype(int)


def calibrate(
    margins: np.ndarray, labels: np.ndarray, classes: int, weights: np.ndarray
) -> Calibration:
    """Fit to (n, margins, members) at the natural prevalence, with Youden's threshold."""
    slopes, intercepts = [], []
    for column, truth in enumerate(against_the_rest(labels, classes).T):
        members = margins[:, column]
        shares = np.ones(1)
        if members.shape[1] > 1:
            shares, _ = _logistic(members, truth, weights, FUSION_RIDGE * len(truth))
        slope, intercept = _logistic(members @ shares[:, None], truth, weights, PLATT_RIDGE)
        slopes.append((slope * shares).tolist())
        intercepts.append(intercept)
    prevalence = (np.bincount(labels, weights) / weights.sum()).tolist()
    undecided = Calibration(slopes, intercepts, prevalence, None)
    if classes > 2:
        return undecided
    threshold = youden_threshold(undecided.probabilities(margins)[:, 1], labels == 1, weights)
    return Calibration(slopes, intercepts, prevalence, threshold)


def youden_threshold(scores: np.ndarray, truth: np.ndarray, weights: np.ndarray) -> float:
    """The cut between two scores with the highest sensitivity plus specificity."""
    values, ranks = np.unique(scores, return_inverse=True)
    if len(values) == 1:
        return float(values[0])
    positives, negatives = (np.bincount(ranks, weights * side) for side in (truth, ~truth))
    youden = (negatives.cumsum() / negatives.sum() - positives.cumsum() / positives.sum())[:-1]
    best = np.flatnonzero(np.isclose(youden, youden.max()))
    cut = best[len(best) // 2]
    return float((values[cut] + values[cut + 1]) / 2)


def _logistic(
    scores: np.ndarray, truth: np.ndarray, weights: np.ndarray, ridge: float
) -> tuple[np.ndarray, float]:
    """Logistic regression with positive slopes, on Platt's softened targets."""
    from scipy.optimize import minimize  # slow to import, and prediction does without

    mean, spread = scores.mean(axis=0), scores.std(axis=0)
    spread[spread < 1e-9] = 1
    design = np.column_stack([(scores - mean) / spread, np.ones(len(scores))])
    positives, negatives = weights[truth].sum(), weights[~truth].sum()
    targets = np.where(truth, (positives + 1) / (positives + 2), 1 / (negatives + 2))
    penalties = np.append(np.full(scores.shape[1], ridge), 0)

    def loss(coefficients: np.ndarray) -> tuple[float, np.ndarray]:
        logits = design @ coefficients
        value = weights @ (np.logaddexp(0, logits) - targets * logits)
        gradient = design.T @ (weights * (_sigmoid(logits) - targets))
        return value + penalties @ coefficients**2 / 2, gradient + penalties * coefficients

    bounds = [(MIN_SLOPE, None)] * scores.shape[1] + [(None, None)]
    fitted = minimize(loss, np.ones(design.shape[1]), jac=True, bounds=bounds).x
    slopes = fitted[:-1] / spread
    return slopes, float(fitted[-1] - slopes @ mean)


def _sigmoid(logits: np.ndarray) -> np.ndarray:
    return np.exp(-np.logaddexp(0, -logits))
