"""Margins to probabilities and decisions. It is a handful of numbers, and changes no ranking."""

from dataclasses import dataclass, field, replace

import numpy as np

from medsound.protocol.regression import logistic, sigmoid
from medsound.protocol.targets import against_the_rest

MIN_SLOPE = 0.01  # on standardised margins: calibration never turns a ranking round
RIDGE = 0.3


@dataclass(frozen=True)
class Calibration:
    """Platt scaling of one model's margins, or of a weighted sum of several models'."""

    slopes: list[list[float]]  # (margins, members)
    intercepts: list[float]
    prevalence: list[float]
    threshold: float | None  # on the positive class's probability
    # For each kind of sound, the `offsets` and `factors` of its margins, shaped like the slopes.
    sounds: dict[str, dict[str, list[list[float]]]] = field(default_factory=dict)

    def weighed(self, margins: np.ndarray, sounds: np.ndarray) -> np.ndarray:
        """Each recording's margins, shifted and scaled for its kind of sound if that is known."""
        margins = margins.copy()
        for name, own in self.sounds.items():
            margins[sounds == name] = (margins[sounds == name] - own["offsets"]) * own["factors"]
        return margins

    def probabilities(self, margins: np.ndarray) -> np.ndarray:
        """Probabilities shaped (n, classes), from margins shaped (n, margins, members)."""
        chances = sigmoid((margins * self.slopes).sum(axis=2) + self.intercepts)
        if chances.shape[1] == 1:
            return np.hstack([1 - chances, chances])
        return chances / chances.sum(axis=1, keepdims=True)

    def decisions(self, probabilities: np.ndarray) -> np.ndarray:
        """The class that is likeliest against its prevalence, unless the threshold decides."""
        lifts = probabilities / self.prevalence
        if self.threshold is None:
            return lifts.argmax(axis=1)
        positive = probabilities[:, -1] >= self.threshold
        return np.where(positive, len(self.prevalence) - 1, lifts[:, :-1].argmax(axis=1))


def calibrate(
    margins: np.ndarray, labels: np.ndarray, classes: int, sensitivity: float | None = None
) -> Calibration:
    """Fit to held-out people's (n, margins), with one slope for all classes.

    The threshold is the prevalence, or else the highest that reaches the `sensitivity`.
    """
    truths, width = against_the_rest(labels, classes).ravel(), margins.shape[1]
    centres = margins.mean(axis=0)
    spread = (margins - centres).std() or 1
    scores, own = ((margins - centres) / spread).ravel(), np.tile(np.eye(width), (len(labels), 1))
    penalties = np.full(width, 1e-6)
    slope, *intercepts = logistic(np.column_stack([scores, own]), truths, np.r_[RIDGE, penalties])
    if slope < MIN_SLOPE:
        slope = MIN_SLOPE
        intercepts = list(logistic(own, truths, penalties, offset=slope * scores))
    prevalence = np.bincount(labels, minlength=classes) / len(labels)
    found = Calibration(
        [[float(slope / spread)]] * width,
        (intercepts - slope * centres / spread).tolist(),
        prevalence.tolist(),
        float(prevalence[1]) if classes == 2 else None,
    )
    if sensitivity is None:
        return found
    chances = found.probabilities(margins[..., None])[:, -1]
    ill = np.sort(chances[labels == classes - 1])[::-1]
    last = ill[int(np.ceil(sensitivity * len(ill) - 1e-9)) - 1]
    return replace(found, threshold=float(last + chances[chances < last].max(initial=0)) / 2)
