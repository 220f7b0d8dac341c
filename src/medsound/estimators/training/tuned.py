"""For small models on a GPU, where launches dominate: graphed steps, and fits side by side.

Kernels of different processes take turns on a GPU, but those of one process's streams overlap. So
each fit gets a thread and a stream. Only one thread runs at a time, with its own random state,
and a fit's numbers do not depend on the others.
"""

import threading
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import replace
from typing import TypeVar

import torch
from torch import Tensor

from medsound.estimators.run import Run

EAGER_STEPS = 3  # libraries and the optimiser allocate on their first calls, which a graph forbids

Result = TypeVar("Result")
Step = Callable[[Tensor], Tensor]


class GraphedStep:
    """A training step that is recorded once in a CUDA graph, and from then on replayed."""

    def __init__(self, step: Step, optimiser: torch.optim.Optimizer) -> None:
        self.step, self.optimiser, self.calls = step, optimiser, 0

    def __call__(self, batch: Tensor) -> Tensor:
        self.calls += 1
        if self.calls <= EAGER_STEPS:
            return self.step(batch)
        if self.calls == EAGER_STEPS + 1:
            self._capture(batch)
        self.batch.copy_(batch)
        self.graph.replay()
        return self.terms.clone()

    def _capture(self, batch: Tensor) -> None:
        for group in self.optimiser.param_groups:
            group["capturable"] = True
        self.batch, self.graph = batch.clone(), torch.cuda.CUDAGraph()
        # On the fit's own stream, so that no two graphs share a cuBLAS workspace.
        with torch.cuda.graph(self.graph, stream=torch.cuda.current_stream()):
            self.terms = self.step(self.batch)


def wait_for_device(run: Run) -> None:
    """Let the other fits go on until this one's queued steps are done."""
    while run.give_way and run.device != "cpu" and not torch.cuda.current_stream().query():
        run.give_way()


def side_by_side(fits: list[tuple[Callable[[Run], Result], Run]]) -> list[Result]:
    """Run the fits in turns, which end at `Run.give_way`. The first failure stops them all."""
    turns = deque(threading.Semaphore(0) for _ in fits)  # the first is the running fit's
    stopped = threading.Event()

    def take_turns(work: Callable[[Run], Result], run: Run, turn: threading.Semaphore) -> Result:
        def give_way() -> None:
            with _keeping_random_state(run.device):
                turns.rotate(-1)
                turns[0].release()
                turn.acquire()
            if stopped.is_set():
                raise CancelledError

        turn.acquire()
        try:
            with _own_stream(run.device):
                return work(replace(run, give_way=give_way))
        except BaseException:
            stopped.set()
            raise
        finally:
            turns.popleft()
            if turns:
                turns[0].release()

    with ThreadPoolExecutor(len(fits)) as pool:
        futures = [pool.submit(take_turns, *fit, t) for fit, t in zip(fits, turns, strict=True)]
        turns[0].release()
        try:
            kept = [f for f in futures if not isinstance(f.exception(), CancelledError)]
        finally:
            stopped.set()  # on Ctrl-C too
    return [future.result() for future in kept]


@contextmanager
def _own_stream(device: str) -> Iterator[None]:
    if device == "cpu":
        yield
        return
    with torch.cuda.device(device), torch.cuda.stream(torch.cuda.Stream(device)):
        generator = _gpu_generator()
        generator.graphsafe_set_state(generator.clone_state())  # a graph keeps the state it meets
        yield


@contextmanager
def _keeping_random_state(device: str) -> Iterator[None]:
    on_gpu = None if device == "cpu" else _gpu_generator().graphsafe_get_state()
    with torch.random.fork_rng(devices=[]):
        yield
    if on_gpu is not None:
        _gpu_generator().graphsafe_set_state(on_gpu)


def _gpu_generator() -> torch.Generator:
    return torch.cuda.default_generators[torch.cuda.current_device()]
