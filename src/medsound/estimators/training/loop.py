"""The one training loop."""

import copy
import io
import math
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from medsound.errors import UserError
from medsound.estimators.run import Run
from medsound.estimators.training.device import autocast
from medsound.estimators.training.tuned import GraphedStep, Step, wait_for_device
from medsound.files import is_sealed, read_sealed, sealing

CHECKPOINT_EVERY_S = 30

Objective = Callable[[Tensor], dict[str, Tensor]]
History = list[dict[str, float]]


@dataclass(frozen=True)
class Schedule:
    epochs: int
    batch_size: int
    steps: int  # in each epoch
    patience: int | None = None

    @property
    def total_steps(self) -> int:
        return self.epochs * self.steps

    @classmethod
    def over(cls, clips: int, epochs: int, batch_size: int, patience: int | None) -> "Schedule":
        """An epoch draws as many clips as there are, rounded up to whole batches."""
        return cls(epochs, batch_size, math.ceil(clips / batch_size), patience)


@dataclass
class Progress:
    history: History = field(default_factory=list)
    best_epoch: int = 0
    best_quality: float = -math.inf
    best_state: dict[str, Tensor] | None = None


def adam(groups: list[dict[str, Any]], **options: Any) -> torch.optim.Adam:
    return torch.optim.Adam(groups, fused=True, **options)


def train(
    model: nn.Module,
    optimiser: torch.optim.Optimizer,
    objective: Objective,
    weights: np.ndarray,
    schedule: Schedule,
    run: Run,
    quality: Callable[[], float] | None = None,
) -> History:
    """Minimise the `total` that `objective` gives for a batch of item numbers.

    Items are drawn in proportion to `weights`. With a patience, training stops once `quality` has
    not risen for that many epochs, and the best epoch's weights are kept. Returns each epoch's
    mean terms; reading them is the only time that the host waits for the device.
    """
    names: list[str] = []

    def eager_step(batch: Tensor) -> Tensor:
        optimiser.zero_grad()
        with autocast(run):
            terms = objective(batch)
        terms["total"].backward()
        optimiser.step()
        names[:] = terms
        return torch.stack(list(terms.values())).detach()

    step: Step = GraphedStep(eager_step, optimiser) if run.graphs else eager_step
    progress = _resume(model, optimiser, run)
    saved_at = time.monotonic()
    for epoch in run.progress(range(len(progress.history), schedule.epochs)):
        if schedule.patience and epoch - progress.best_epoch > schedule.patience:
            break
        model.train()
        steps = []
        for batch in _draw(weights, schedule).to(run.device):
            steps.append(step(batch))
            if run.give_way:
                run.give_way()
        wait_for_device(run)
        progress.history.append(_epoch_means(names, torch.stack(steps), epoch))

        if schedule.patience and quality and (reached := quality()) > progress.best_quality:
            progress.best_epoch, progress.best_quality = epoch, reached
            progress.best_state = copy.deepcopy(model.state_dict())
        if time.monotonic() - saved_at > CHECKPOINT_EVERY_S:
            _save(model, optimiser, progress, run)
            saved_at = time.monotonic()

    _save(model, optimiser, progress, run)
    if progress.best_state:
        model.load_state_dict(progress.best_state)
    model.eval()
    return progress.history


def _draw(weights: np.ndarray, schedule: Schedule) -> Tensor:
    """An epoch's batches. Each item appears its expected number of times, rounded up or down."""
    count = schedule.steps * schedule.batch_size
    order = torch.randperm(len(weights))
    bounds = torch.tensor(weights, dtype=torch.float64)[order].cumsum(0)
    points = (torch.arange(count) + torch.rand((), dtype=torch.float64)).double() / count
    drawn = order[torch.searchsorted(bounds[:-1], points * bounds[-1], right=True)]
    return drawn[torch.randperm(count)].view(schedule.steps, -1)


def _epoch_means(names: list[str], steps: Tensor, epoch: int) -> dict[str, float]:
    steps = steps.cpu()
    if not steps.isfinite().all():
        first = names[int((~steps.isfinite()).nonzero()[0, 1])]
        raise UserError(
            f"The loss term '{first}' stopped being finite in epoch {epoch + 1}. "
            "Lower the learning rates or that term's weight."
        )
    return dict(zip(names, steps.mean(dim=0).tolist(), strict=True))


def _save(model: nn.Module, optimiser: torch.optim.Optimizer, progress: Progress, run: Run) -> None:
    if run.checkpoint:
        state = {
            "model": model.state_dict(),
            "optimiser": optimiser.state_dict(),
            "progress": vars(progress),
            "cpu_random": torch.get_rng_state(),
            "gpu_random": None if run.device == "cpu" else torch.cuda.get_rng_state(run.device),
        }
        with sealing(run.checkpoint) as file:
            torch.save(state, file)


def _resume(model: nn.Module, optimiser: torch.optim.Optimizer, run: Run) -> Progress:
    if not (run.checkpoint and is_sealed(run.checkpoint)):
        return Progress()
    state = torch.load(io.BytesIO(read_sealed(run.checkpoint)), "cpu", weights_only=True)
    model.load_state_dict(state["model"])
    optimiser.load_state_dict(state["optimiser"])
    torch.set_rng_state(state["cpu_random"])
    if state["gpu_random"] is not None:
        torch.cuda.set_rng_state(state["gpu_random"], run.device)
    return Progress(**state["progress"])
