"""Running a model's fits side by side."""

import math
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import TypeVar

import joblib
import numpy as np
from threadpoolctl import threadpool_limits

from medsound.corpus.cohort import Cohort, Fit
from medsound.files import write_json
from medsound.parallel import map_parallel, progress
from medsound.pipeline.runner import Stage
from medsound.training.device import Run, choose_devices, room_for_clips
from medsound.training.tuned import side_by_side

Result = TypeVar("Result")
Work = Callable[[Cohort, Fit, Run], Result]
CLIPS_WORTH_WORKERS = 2000


def run_fits(
    stage: Stage,
    cohort: Cohort,
    work: Work[Result],
    label: str,
    folder: Path,
    *,
    quick: bool = False,
    capturable: bool = False,
) -> list[Result]:
    """The result of `work` for each fit. The number of workers changes none of them.

    The device and precision are recorded in `folder`.

    `quick` fits get no checkpoints, and no workers unless there are many clips. `capturable` ones
    can be recorded in a CUDA graph, and under `compute.tuned_gpu` share one process for each GPU.
    """
    compute = stage.params.compute
    devices, bf16 = choose_devices(compute)
    tuned = capturable and compute.tuned_gpu and devices != ["cpu"]
    processes = min(len(devices), len(cohort.fits)) if tuned else len(cohort.fits)
    sharing = math.ceil(len(cohort.fits) / len(devices))
    tasks = []
    for index, fit in enumerate(cohort.fits):
        run = Run(
            device=(device := devices[index % len(devices)]),
            bf16=bf16,
            threads=threads_for(processes),
            seed=int(np.random.SeedSequence([stage.params.seed, index]).generate_state(1)[0]),
            room=room_for_clips(device, sharing),
            checkpoint=None if quick else stage.scratch / f"{fit.name} {device} {bf16=}",
            progress=partial(_epoch_bar, f"{label} {fit.name}", index + 1),
            graphs=tuned,
        )
        tasks.append((fit, run))
    write_json(folder / "hardware.json", tasks[-1][1].hardware)
    jobs = 1 if quick and len(cohort.clip_units) < CLIPS_WORTH_WORKERS else stage.params.jobs
    groups = [tasks[first::processes] for first in range(processes)]
    results = list(map_parallel(partial(_run_group, work, cohort), groups, label, jobs=jobs))
    return [results[index % processes][index // processes] for index in range(len(tasks))]


def threads_for(processes: int) -> int:
    return max(1, joblib.cpu_count(only_physical_cores=True) // processes)


def _run_group(work: Work[Result], cohort: Cohort, group: list[tuple[Fit, Run]]) -> list[Result]:
    def begun(fit: Fit, run: Run) -> Result:
        run.begin()
        return work(cohort, fit, run)

    first_fit, first_run = group[0]
    with threadpool_limits(first_run.threads):
        if first_run.graphs:
            return side_by_side([(partial(begun, fit), run) for fit, run in group])
        return [begun(first_fit, first_run)]


def _epoch_bar(label: str, line: int, epochs: Iterable[int]) -> Iterable[int]:
    return progress(epochs, label, position=line, leave=False, unit="epoch")
