"""Any torch module as an `Estimator`."""

import inspect
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Self

import numpy as np
import torch
from torch import Tensor, nn

from medsound.config.schema import Count, Limits, NonNegative, Positive
from medsound.errors import UserError
from medsound.estimators import base
from medsound.estimators.examples import Examples, ranking_quality
from medsound.estimators.run import Run
from medsound.estimators.training.batches import batches_of
from medsound.estimators.training.device import autocast, begin, infer, placed
from medsound.estimators.training.loop import Schedule, adam, train
from medsound.estimators.training.parts import LogOdds, Standardise
from medsound.rows import Inputs

if TYPE_CHECKING:
    from medsound.graphs.building import Graph


@dataclass(frozen=True)
class NetworkSettings(base.Settings):
    epochs: Count = 20
    patience: Count | None = 6
    batch_size: Annotated[int, Limits(ge=2)] = 32
    lr: Positive = 0.001
    weight_decay: NonNegative = 0.0001


@dataclass(frozen=True)
class PlainSettings(NetworkSettings):
    arguments: dict[str, Any] = field(default_factory=dict)


class Classifier(nn.Module):
    """One of our networks. It takes standardised spectrograms to logits, and has its own loss."""

    Settings: ClassVar[type] = NetworkSettings
    augment = True  # with a shift in time, and noise

    @classmethod
    def create(cls, shape: list[int], classes: int, settings: Any, categories: int) -> Self:
        """An untrained network. `categories` counts those of the attribute, if it has one."""
        return cls(shape=shape, classes=classes)

    def losses(self, clips: Tensor, labels: Tensor, attribute: Tensor) -> dict[str, Tensor]:
        """The terms to record, and the `total` to minimise."""
        return {"total": nn.functional.cross_entropy(self(clips).float(), labels)}


class Plain(Classifier):
    """A module that knows nothing of medsound. It is given `shape` and `classes` if it asks."""

    def __init__(self, kind: type, shape: list[int], classes: int, arguments: dict) -> None:
        super().__init__()
        facts = {"shape": tuple(shape), "classes": classes}
        asked = {key: facts[key] for key in inspect.signature(kind).parameters if key in facts}
        try:
            self.body = kind(**asked, **arguments)
        except TypeError as error:
            raise UserError(f"{kind.__name__} cannot be made with {arguments}: {error}") from None
        self.augment = getattr(self.body, "augment", False) is True and len(shape) == 2
        # This call also sizes any lazy layers.
        if (found := tuple(self.eval()(torch.zeros(3, *shape)).shape)) != (3, classes):
            raise UserError(
                f"{kind.__name__} must take rows shaped {(3, *shape)} to logits shaped "
                f"{(3, classes)}, one for each class, but it gives {found}."
            )

    def forward(self, clips: Tensor) -> Tensor:
        return self.body(clips)


class TorchEstimator(base.Estimator):
    """An estimator whose `fit` leaves a `scorer`: a torch module from rows to margins."""

    scorer: nn.Module
    device = "cpu"

    def margins(self, inputs: Inputs) -> np.ndarray:
        return infer(self.scorer, inputs, self.device)

    def export(self, inputs: np.ndarray) -> "Graph":
        from medsound.graphs.tracing import trace

        return trace(self.scorer, inputs)


class Network(TorchEstimator):
    """A module of the class `kind`, trained by the one loop and stopped on the tuning subjects."""

    Settings = PlainSettings
    uses_gpu = True

    def __init__(self, kind: Any, settings: NetworkSettings | None = None) -> None:
        super().__init__(settings)
        self.kind = kind

    @property
    def attributes(self) -> list[str]:
        return [name] if (name := getattr(self.settings, "attribute", None)) else []

    def fit(self, examples: Examples, tuning: Examples, run: Run) -> Self:
        begin(run)
        settings, shape = self.settings, list(examples.inputs.shape[1:])
        standardise = Standardise.fitted(examples.inputs)
        categories = sum(count or 0 for count in examples.categories)
        if issubclass(self.kind, Classifier):
            network = placed(self.kind.create(shape, examples.classes, settings, categories), run)
        else:
            # It keeps torch's usual memory layout, on which its `view` calls may rely.
            network = Plain(self.kind, shape, examples.classes, settings.arguments).to(run.device)
        self.scorer, self.device = nn.Sequential(standardise, network, LogOdds()), run.device
        batch = batches_of(examples, standardise, run, augmented=network.augment)

        def objective(rows: Tensor) -> dict[str, Tensor]:
            clips, labels, attributes = batch(rows)
            attribute = attributes[:, 0] if categories else clips.new_full([len(rows)], torch.nan)
            return network.losses(clips, labels, attribute)

        def quality() -> float:
            with autocast(run):
                return ranking_quality(self.margins(tuning.inputs), tuning)

        groups = [{"params": network.parameters()}]
        optimiser = adam(groups, lr=settings.lr, weight_decay=settings.weight_decay)
        schedule = Schedule.over(
            len(examples), settings.epochs, settings.batch_size, settings.patience
        )
        train(network, optimiser, objective, examples.weights, schedule, run, quality)
        return self
