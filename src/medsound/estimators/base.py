"""The protocol that every model follows."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np

from medsound.config.schema import Imbalance, Section
from medsound.estimators.examples import Examples
from medsound.estimators.run import Run
from medsound.rows import Inputs

if TYPE_CHECKING:
    from medsound.graphs.building import Graph


@dataclass(frozen=True)
class Settings(Section):
    """What every model has. A model with more has a subclass of its own, with defaults."""

    imbalance: Imbalance = "weights"


class Estimator(ABC):
    """A model that learns from rows of features, and gives each new row its margins.

    torch modules and scikit-learn classifiers are wrapped in one by medsound, so only a model of
    another kind needs a subclass. An instance is fitted once. `Study.check` tests a model.

    Args:
        settings: An instance of the class's `Settings`, checked and filled from the params.
    """

    Settings: ClassVar[type] = Settings
    uses_gpu = False
    cross_validates = False  # See `choosing.Choice`. Such a model is also fitted for the repeats.
    held_out: np.ndarray

    def __init__(self, settings: Any = None) -> None:
        self.settings = settings or self.Settings()

    @property
    def imbalance(self) -> Imbalance:
        """How the classes are balanced in the examples that it is given."""
        return getattr(self.settings, "imbalance", "weights")

    @property
    def damping(self) -> float:
        """How strongly it ignores what a channel changes. Above 0, its examples have `echoes`."""
        return getattr(self.settings, "damping", 0)

    @property
    def attributes(self) -> list[str]:
        """The categorical columns of the table that it learns from, besides the label."""
        return []

    @abstractmethod
    def fit(self, examples: Examples, tuning: Examples, run: Run) -> Self:
        """Learn from `examples`, and use `tuning` only to stop or to choose.

        Args:
            examples: The training rows: `inputs`, `labels` (0 to `classes` - 1) and `weights`.
            tuning: Rows of other subjects, likewise.
            run: The `seed`, and where to compute.

        Returns:
            The estimator itself.
        """

    @abstractmethod
    def margins(self, inputs: Inputs) -> np.ndarray:
        """Score each row by itself.

        Returns:
            Shaped (rows, 1) for two classes, and otherwise (rows, classes), each class against
            the rest. Larger means more likely; the scale is free, since it is calibrated later.
        """

    @abstractmethod
    def export(self, inputs: np.ndarray) -> "Graph":
        """An ONNX graph from float32 rows, such as these `inputs`, to their margins."""
