"""Support vector machines with an RBF kernel."""

from dataclasses import replace
from typing import Self

import numpy as np

from medsound.estimators.classical.scikit import ScikitLearn
from medsound.estimators.examples import Examples
from medsound.estimators.run import Run

MAX_CLIPS = 10_000


class Svm(ScikitLearn):
    """The kernel's gamma is `sharpness` over the number of features."""

    threads = 2  # libsvm computes on one core, and frees the interpreter meanwhile.

    def __init__(self, c: float, sharpness: float) -> None:
        from sklearn.svm import SVC

        super().__init__(SVC(C=c))
        self.sharpness = sharpness

    def fit(self, examples: Examples, tuning: Examples, run: Run) -> Self:
        self.classifier.set_params(gamma=self.sharpness / examples.inputs.shape[1])
        return super().fit(_thinned(examples, run.seed), tuning, run)


def svms() -> list[Svm]:
    return [Svm(c, sharpness) for sharpness in (0.25, 1) for c in (1, 0.3, 3, 10)]


def _thinned(examples: Examples, seed: int) -> Examples:
    """An SVM's time grows with the square of its clips, so large classes are sampled."""
    if len(examples) <= MAX_CLIPS:
        return examples
    chances = np.minimum(1, MAX_CLIPS / examples.classes / np.bincount(examples.labels))
    kept = np.random.default_rng(seed).random(len(examples)) < chances[examples.labels]
    weights = examples.weights / chances[examples.labels]
    return replace(examples, weights=weights / weights[kept].mean()).take(np.flatnonzero(kept))
