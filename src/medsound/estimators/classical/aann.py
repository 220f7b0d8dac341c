"""Auto-associative networks: a row belongs to the class whose autoencoder rebuilds it best."""

from typing import Self

import torch
from torch import Tensor, nn

from medsound.estimators.examples import Examples
from medsound.estimators.networks.network import TorchEstimator
from medsound.estimators.run import Run
from medsound.estimators.training.device import begin
from medsound.estimators.training.loop import Schedule, adam, train
from medsound.estimators.training.parts import LogOdds


class AutoAssociators(nn.Module):
    """A five-layer autoencoder for each class. The logits are minus the log of its error."""

    def __init__(self, classes: int, width: int, bottleneck: int) -> None:
        super().__init__()
        self.networks = nn.ModuleList(
            nn.Sequential(
                nn.Linear(width, 2 * width),
                nn.Tanh(),
                nn.Linear(2 * width, bottleneck),
                nn.Tanh(),
                nn.Linear(bottleneck, 2 * width),
                nn.Tanh(),
                nn.Linear(2 * width, width),
            )
            for _ in range(classes)
        )

    def errors(self, inputs: Tensor) -> Tensor:
        errors = [(network(inputs) - inputs).square().mean(dim=1) for network in self.networks]
        return torch.stack(errors, dim=1)

    def forward(self, inputs: Tensor) -> Tensor:
        return -self.errors(inputs).clamp(min=1e-12).log()


class Aann(TorchEstimator):
    def __init__(self, bottleneck: int) -> None:
        super().__init__()
        self.bottleneck = bottleneck

    def fit(self, examples: Examples, tuning: Examples, run: Run) -> Self:
        begin(run)
        inputs, labels = torch.tensor(examples.inputs[:]), torch.tensor(examples.labels)
        model = AutoAssociators(examples.classes, inputs.shape[1], self.bottleneck)

        def objective(rows: Tensor) -> dict[str, Tensor]:
            return {"total": model.errors(inputs[rows]).gather(1, labels[rows, None]).mean()}

        optimiser = adam([{"params": model.parameters()}], lr=0.002, weight_decay=0.001)
        train(model, optimiser, objective, examples.weights, Schedule(1, 64, 400), run)
        self.scorer = nn.Sequential(model, LogOdds())
        return self


def auto_associators() -> list[Aann]:
    return [Aann(bottleneck) for bottleneck in (2, 4, 8)]
