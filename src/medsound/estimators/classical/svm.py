"""Support vector machines with an RBF kernel."""

from dataclasses import replace
from typing import Self

import numpy as np

from medsound.estimators.base import Estimator
from medsound.estimators.examples import Examples
from medsound.estimators.run import Run
from medsound.graphs.building import Graph, parse
from medsound.protocol.targets import against_the_rest
from medsound.rows import Inputs, in_batches

MAX_CLIPS = 10_000
MAX_KERNEL_ROWS = 4000  # Up to here the whole kernel is held, since BLAS computes it sooner.
ROWS_AT_ONCE = 512


class Svm(Estimator):
    """One for each class against the rest. Gamma is `sharpness` over the number of features."""

    threads = 2  # libsvm computes on one core, and frees the interpreter meanwhile.

    def __init__(self, c: float, sharpness: float) -> None:
        super().__init__()
        self.c, self.sharpness = c, sharpness

    def fit(self, examples: Examples, tuning: Examples, run: Run) -> Self:
        from sklearn.svm import SVC

        examples = _thinned(examples, run.seed)
        rows = examples.inputs[:].astype(np.float32)
        self.gamma, held = self.sharpness / rows.shape[1], len(rows) <= MAX_KERNEL_ROWS
        shown = _kernel(rows, rows, self.gamma).astype(float) if held else rows
        truths = against_the_rest(examples.labels, examples.classes).T
        duals, self.biases = np.zeros((len(rows), len(truths))), np.zeros(len(truths))
        for n, truth in enumerate(truths):
            machine = SVC(C=self.c, kernel="precomputed" if held else "rbf", gamma=self.gamma)
            machine.fit(shown, truth, examples.weights)
            duals[machine.support_, n] = machine.dual_coef_[0]
            self.biases[n] = machine.intercept_[0]
        self.vectors, self.duals = rows[duals.any(axis=1)], duals[duals.any(axis=1)]
        return self

    def margins(self, inputs: Inputs) -> np.ndarray:
        parts = in_batches(inputs, ROWS_AT_ONCE)
        kernels = (_kernel(part.astype(np.float32), self.vectors, self.gamma) for part in parts)
        return np.concatenate([kernel @ self.duals for kernel in kernels]) + self.biases

    def export(self, inputs: np.ndarray) -> Graph:
        steps = """
            squares = ReduceSumSquare(x, axis)
            own = Mul(squares, gamma)
            shared = Gemm(x, vectors, theirs)
            exponents = Sub(shared, own)
            kernel = Exp(exponents)
            y = Gemm(kernel, duals, biases)
        """
        vectors, theirs = 2 * self.gamma * self.vectors.T, -self.gamma * _squares(self.vectors)
        learned = {"gamma": self.gamma, "duals": self.duals, "biases": self.biases}
        return parse(steps, axis=[1], vectors=vectors, theirs=theirs, **learned)


def svms() -> list[Svm]:
    return [Svm(c, sharpness) for sharpness in (0.25, 1) for c in (1, 0.3, 3, 10)]


def _kernel(rows: np.ndarray, vectors: np.ndarray, gamma: float) -> np.ndarray:
    exponents = rows @ (2 * gamma * vectors.T)
    exponents -= gamma * _squares(vectors)
    exponents -= gamma * _squares(rows)[:, None]
    return np.exp(exponents, out=exponents)


def _squares(rows: np.ndarray) -> np.ndarray:
    return np.square(rows).sum(axis=1)


def _thinned(examples: Examples, seed: int) -> Examples:
    """An SVM's time grows with the square of its clips, so large classes are sampled."""
    if len(examples) <= MAX_CLIPS:
        return examples
    chances = np.minimum(1, MAX_CLIPS / examples.classes / np.bincount(examples.labels))
    kept = np.random.default_rng(seed).random(len(examples)) < chances[examples.labels]
    weights = examples.weights / chances[examples.labels]
    return replace(examples, weights=weights / weights[kept].mean()).take(np.flatnonzero(kept))
