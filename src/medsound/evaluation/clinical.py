"""What a clinician asks of a test. Unless a figure names its class, it is the positive one."""

from dataclasses import replace
from itertools import combinations
from typing import Any

import numpy as np

from medsound.evaluation.calibration import calibrate
from medsound.evaluation.intervals import Figures, Interval, Z
from medsound.evaluation.metrics import Predictions, Truth
from medsound.protocol.regression import log_odds, logistic, sigmoid

PARTS = 5  # Each is calibrated on the others, when the calibration itself is judged.
ONE_SIDED = 0.9  # the share of each class that gets the same decision
SMALLEST_JUDGED = 5  # the people that a class needs in a part, unless it is a twentieth of them


def decision_worth(truth: Truth, decisions: np.ndarray, prevalence: float | None) -> Figures:
    """The confusion matrix, likelihood ratios, and predictive values at the `prevalence`."""
    ill, flagged = truth.labels == truth.classes - 1, decisions == truth.classes - 1
    cells = np.array([[(a & b).sum() for b in (flagged, ~flagged)] for a in (ill, ~ill)])
    names = ("true_positives", "false_negatives", "false_positives", "true_negatives")
    figures: Figures = dict(zip(names, cells.ravel().tolist(), strict=True))
    if ill.all() or not ill.any():
        return figures
    prevalence = prevalence or float(ill.mean())
    # With an empty cell a ratio would be 0 or infinite, so half a person is added to every cell.
    counts = cells + 0.5 * (cells == 0).any()
    shares = counts / counts.sum(axis=1, keepdims=True)
    errors = np.sqrt(((1 - shares) / counts).sum(axis=0))
    positive, negative = np.log(shares[0] / shares[1])[:, None] + np.outer(errors, [0, -Z, Z])
    prior = log_odds(np.array(prevalence))
    return (
        figures
        | {"prevalence": round(prevalence, 4)}
        | Interval(*np.exp(positive)).named("positive_likelihood_ratio")
        | Interval(*np.exp(negative)).named("negative_likelihood_ratio")
        | Interval(*sigmoid(prior + positive)).named("ppv")
        | Interval(*sigmoid(-prior - negative[[0, 2, 1]])).named("npv")
    )


def calibration_line(truth: Truth, probabilities: np.ndarray) -> Figures:
    """The slope, which is 1 for true probabilities, and the intercept, which is then 0."""
    ill, logits = truth.labels == truth.classes - 1, log_odds(probabilities[:, -1])
    ones = np.ones((len(ill), 1))
    figures: Figures = {}
    # If the classes do not overlap, no slope is steep enough.
    overlap = ill.any() and not ill.all() and logits[ill].min() < logits[~ill].max()
    lines = {"slope": (np.column_stack([logits, ones]), 0 * logits)} if overlap else {}
    for name, (design, offset) in (lines | {"intercept": (ones, logits)}).items():
        ridge = np.full(design.shape[1], 1e-6)
        fitted = logistic(design, ill, ridge, offset=offset)
        chances = sigmoid(design @ fitted + offset)
        curvature = (design.T * chances * (1 - chances)) @ design + np.diag(ridge)
        reach = Z * np.sqrt(np.linalg.inv(curvature)[0, 0])
        figures |= Interval(*fitted[0] + np.array([0, -reach, reach])).named(f"calibration_{name}")
    return figures


def recalibrated_apart(truth: Truth, margins: np.ndarray) -> np.ndarray:
    """Each person's probabilities, from a calibration that was fitted to other people.

    One that was fitted to the same people would always look perfect.
    """
    probabilities = np.zeros((len(margins), truth.classes))
    parts = np.argsort(np.argsort(truth.labels, kind="stable")) % PARTS
    for stratum, part in np.unique(np.column_stack([truth.strata, parts]), axis=0):
        own, others = ((truth.strata == stratum) & side for side in (parts == part, parts != part))
        others = others if others.any() else own
        calibration = calibrate(margins[others], truth.labels[others], truth.classes)
        probabilities[own] = calibration.probabilities(margins[own][..., None])
    return probabilities


def one_sided_share(
    truth: Truth, decisions: np.ndarray, parts: np.ndarray, least: int = 0
) -> float:
    """The share of people in `parts` where nearly all of every class get one decision.

    A part of fewer than `least` people is never taken for one.
    """
    judged = one_sided = 0
    for part in np.unique(parts):
        labels, called = truth.labels[parts == part], decisions[parts == part]
        present = np.flatnonzero(np.bincount(labels) >= min(SMALLEST_JUDGED, len(labels) / 20))
        present = np.intersect1d(present, labels)
        if len(present) > 1:
            commonest = np.bincount(called).argmax()
            shares = [np.mean(called[labels == label] == commonest) for label in present]
            judged += len(labels)
            one_sided += len(labels) * (np.mean(shares) >= ONE_SIDED and len(labels) >= least)
    return round(one_sided / judged, 4) if judged else 0.0


def by_class(truth: Truth, predictions: Predictions, classes: list[str]) -> dict[str, Any]:
    """The confusion matrix and, above two classes, each class's and each pair's own figures."""
    labels, (probabilities, decisions) = truth.labels, predictions
    found: dict[str, Any] = {"confusion": {}}
    for number, name in enumerate(classes):
        called = np.bincount(decisions[labels == number], minlength=len(classes))
        found["confusion"][name] = dict(zip(classes, called.tolist(), strict=True))
    if len(classes) == 2:
        return found
    found["classes"] = {
        name: auc.interval.named("auc")
        | truth.share("sensitivity", decisions == number, labels == number)
        | truth.share("specificity", decisions != number, labels != number)
        for number, (name, auc) in enumerate(
            zip(classes, truth.auc_of_each(probabilities), strict=True)
        )
    }
    found["pairs"] = []
    for first, second in combinations(range(len(classes)), 2):
        rows = np.flatnonzero(np.isin(labels, [first, second]))
        pair = replace(truth.take(rows), labels=1 * (labels[rows] == second), classes=2)
        both = probabilities[rows][:, [first, second]]
        shares = both / both.sum(axis=1, keepdims=True)
        names = {"classes": [classes[first], classes[second]]}
        found["pairs"].append(names | pair.auc(shares).interval.named("auc"))
    return found
