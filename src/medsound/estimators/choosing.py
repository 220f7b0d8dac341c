"""Cheap models, which choose by inner cross-validation and then learn from everybody."""

import copy
from concurrent.futures import ThreadPoolExecutor
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from medsound.estimators.base import Estimator
from medsound.estimators.examples import Examples, ranking_quality
from medsound.estimators.run import Run
from medsound.protocol.targets import target_classes
from medsound.rows import Inputs

if TYPE_CHECKING:
    from medsound.graphs.building import Graph


class Choice(Estimator):
    """Of the candidates, the one that ranks the inner folds best. Without folds, the first.

    After fitting, `held_out` has each row's margins from the inner fit that did not learn it.
    """

    cross_validates = True

    def __init__(self, candidates: list[Estimator], settings: Any = None) -> None:
        super().__init__(settings)
        self.candidates = candidates

    def fit(self, examples: Examples, tuning: Examples, run: Run) -> Self:
        chosen = 0
        if examples.folds is not None:
            margins = self._cross_validate(examples, examples.folds, run)
            rows = np.flatnonzero(examples.folds >= 0)
            held = examples.take(rows)
            chosen = int(np.argmax([ranking_quality(found[rows], held) for found in margins]))
            self.held_out = margins[chosen]
        self.best = copy.copy(self.candidates[chosen]).fit(examples, tuning, run)
        return self

    def margins(self, inputs: Inputs) -> np.ndarray:
        return self.best.margins(inputs)

    def export(self, inputs: np.ndarray) -> "Graph":
        return self.best.export(inputs)

    def _cross_validate(self, examples: Examples, folds: np.ndarray, run: Run) -> np.ndarray:
        """Shaped (candidates, rows, margins), with NaN for rows that no fold holds out."""
        shape = len(self.candidates), len(examples), len(target_classes(examples.classes))
        margins, masks = np.full(shape, np.nan), [folds == n for n in range(folds.max() + 1)]
        parts = [[examples.take(np.flatnonzero(side)) for side in (~m, m)] for m in masks]

        def try_out(number: int) -> None:
            for mask, (learned, held) in zip(masks, parts, strict=True):
                fitted = copy.copy(self.candidates[number]).fit(learned, held, run)
                margins[number, mask] = fitted.margins(held.inputs)

        threads = min(getattr(candidate, "threads", 1) for candidate in self.candidates)
        with ThreadPoolExecutor(threads) as pool:
            list((pool.map if threads > 1 else map)(try_out, range(len(margins))))
        return margins
