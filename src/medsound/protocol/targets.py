"""How labels become what a model learns and is judged on. This is the only place that knows.

A *margin* is a model's raw score, larger for more likely. Two classes have one margin, which is
about the positive class. More have one each, about that class against the rest.
"""

import numpy as np


def target_classes(classes: int) -> list[int]:
    """The class that each margin is about."""
    return [1] if classes == 2 else list(range(classes))


def against_the_rest(labels: np.ndarray, classes: int) -> np.ndarray:
    """The truth for each margin, shaped (n, margins)."""
    return labels[:, None] == target_classes(classes)


def subject_weights(subjects: np.ndarray) -> np.ndarray:
    """Weights with a mean of 1 under which every subject counts the same."""
    _, codes, counts = np.unique(subjects, return_inverse=True, return_counts=True)
    weights = 1 / counts[codes]
    return weights / weights.mean()
