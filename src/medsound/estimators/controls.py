"""The model of a control, which is given something that cannot hold the condition."""

from dataclasses import dataclass

import numpy as np

from medsound.config.schema import Imbalance
from medsound.estimators import base
from medsound.estimators.classical.scikit import ScikitLearn
from medsound.rows import Inputs


class Regression(ScikitLearn):
    """Logistic regression at the natural prevalence."""

    @dataclass(frozen=True)
    class Settings(base.Settings):
        imbalance: Imbalance = "none"

    def __init__(self, settings: Settings | None = None) -> None:
        from sklearn.linear_model import LogisticRegression

        super().__init__(LogisticRegression(max_iter=1000), settings)

    def margins(self, inputs: Inputs) -> np.ndarray:
        """Equal rows are scored once, so that rounding cannot rank one above another."""
        distinct, places = np.unique(inputs[:], axis=0, return_inverse=True)
        return super().margins(distinct)[places]
