"""The classifiers that read AGEDR's frozen latent means."""

from typing import Self

from torch import Tensor, nn

from medsound.config.schema import Classify
from medsound.estimators.agedr.losses import focal_loss
from medsound.estimators.classical.svm import Svm
from medsound.estimators.classical.tuning import Tuned
from medsound.estimators.examples import Examples
from medsound.estimators.networks.network import TorchEstimator
from medsound.estimators.run import Run
from medsound.estimators.training.batches import batches_of
from medsound.estimators.training.device import begin
from medsound.estimators.training.loop import Schedule, adam, train
from medsound.estimators.training.parts import Head, LogOdds, Standardise

BATCH = 64
WEIGHT_DECAY = 0.01


class NnHead(TorchEstimator):
    Settings = Classify

    def fit(self, examples: Examples, tuning: Examples, run: Run) -> Self:
        begin(run)
        standardise = Standardise.fitted(examples.inputs)
        head = Head(examples.inputs.shape[1], examples.classes)
        batch = batches_of(examples, standardise, run, augmented=False)

        def objective(rows: Tensor) -> dict[str, Tensor]:
            means, labels, _ = batch(rows)
            return {"total": focal_loss(head(means), labels)}

        groups = [{"params": head.parameters()}]
        optimiser = adam(groups, lr=self.settings.nn_lr, weight_decay=WEIGHT_DECAY)
        schedule = Schedule(1, BATCH, self.settings.nn_steps)
        train(head, optimiser, objective, examples.weights, schedule, run)
        self.scorer = nn.Sequential(standardise, head, LogOdds())
        return self


class SvmHead(Tuned):
    Settings = Classify  # type: ignore[assignment]
    cross_validates = False  # The VAE learned from the training subjects, so no fold is new.

    def __init__(self, settings: Classify) -> None:
        super().__init__(lambda: Svm(settings.svm_c, sharpness=1), Tuned.Settings())
