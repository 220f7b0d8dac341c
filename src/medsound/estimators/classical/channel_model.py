"""The model of the channel control."""

from typing import Any

import numpy as np

from medsound.estimators.choosing import Choice
from medsound.estimators.classical.scikit import ScikitLearn
from medsound.estimators.controls import Logistic

ROWS_A_TREE = 3000


class ChannelTrees(ScikitLearn):
    """Extra trees on the measures of all deaf parts together.

    Recording conditions come in clumps, such as sites and devices, which no straight line
    divides. Each split tries many columns, so that one telling measure is found among a hundred.
    """

    def __init__(self, settings: Any = None) -> None:
        from sklearn.ensemble import ExtraTreesClassifier

        super().__init__(ExtraTreesClassifier(60, max_features=0.3, min_samples_leaf=2), settings)

    def _fit(self, inputs: np.ndarray, truth: np.ndarray, weights: np.ndarray, seed: int) -> Any:
        large = len(inputs) > ROWS_A_TREE
        self.classifier.set_params(bootstrap=large, max_samples=ROWS_A_TREE if large else None)
        return super()._fit(inputs, truth, weights, seed)


class ChannelModel(Choice):
    def __init__(self, settings: Any = None) -> None:
        super().__init__([ChannelTrees(), Logistic(30)], settings)
