"""Running the fits of a plan side by side."""

import math
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from itertools import cycle
from typing import TypeVar

import numpy as np

from medsound.estimators.run import Run
from medsound.files import value_digest
from medsound.parallel import limited_threads, map_parallel, progress, threads_for
from medsound.protocol.examined import examined_folds
from medsound.protocol.plan import Fit, Plan
from medsound.runner.stage import Stage

Result = TypeVar("Result")
Work = Callable[[Plan, Fit, Run], Result]
Hardware = dict[str, str]
ON_THE_CPU = {"device": "cpu", "precision": "float32"}


def run_fits(
    stage: Stage,
    plan: Plan,
    work: Work[Result],
    label: str,
    *,
    jobs: int | None,
    uses_gpu: bool,
    capturable: bool = False,
) -> tuple[list[Result], Hardware]:
    """The result of `work` for each fit, and what they ran on. `jobs` changes none of them.

    Workers write nothing into the study, so a stray one cannot spoil it. `capturable` fits can be
    recorded in a CUDA graph, and under `compute.tuned_gpu` share one process for each GPU.
    """
    examined = [fit.name for fit in examined_folds(plan)]
    runs = [
        Run(
            seed=int(np.random.SeedSequence([stage.params.seed, index]).generate_state(1)[0]),
            keeps_graph=fit.name in examined,
            progress=partial(_epoch_bar, f"{label} {fit.name}", index + 1),
        )
        for index, fit in enumerate(plan.fits)
    ]
    processes, hardware = len(runs), ON_THE_CPU
    if uses_gpu:
        from medsound.estimators.training import device

        devices, bf16 = device.choose_devices(stage.params.compute)
        tuned = capturable and stage.params.compute.tuned_gpu and devices != ["cpu"]
        processes = min(len(devices), len(runs)) if tuned else len(runs)
        names = ", ".join(dict.fromkeys(map(device.device_name, devices)))
        hardware = {"device": names, "precision": "bfloat16" if bf16 else "float32"}
        for index, (fit, own) in enumerate(zip(plan.fits, cycle(devices))):
            room = device.room_for_clips(own, math.ceil(len(runs) / len(devices)))
            checkpoint = stage.scratch / f"{fit.name} {value_digest(hardware)}"
            runs[index] = replace(
                runs[index], device=own, bf16=bf16, room=room, checkpoint=checkpoint, graphs=tuned
            )
    threads = threads_for(processes)
    tasks = [(fit, replace(run, threads=threads)) for fit, run in zip(plan.fits, runs, strict=True)]
    groups = [tasks[first::processes] for first in range(processes)]
    results = list(map_parallel(partial(_run_group, work, plan), groups, label, jobs=jobs))
    return [results[n % processes][n // processes] for n in range(len(tasks))], hardware


def _run_group(work: Work[Result], plan: Plan, group: list[tuple[Fit, Run]]) -> list[Result]:
    first_fit, first_run = group[0]
    with limited_threads(first_run.threads):
        if not first_run.graphs:
            return [work(plan, first_fit, first_run)]
        from medsound.estimators.training.tuned import side_by_side

        return side_by_side([(partial(work, plan, fit), run) for fit, run in group])


def _epoch_bar(label: str, line: int, epochs: Iterable[int]) -> Iterable[int]:
    return progress(epochs, label, position=line, leave=False, unit="epoch")
