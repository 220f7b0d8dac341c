"""Parallel work with a progress bar."""

import os
import platform
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager
from functools import lru_cache
from typing import Any, TypeVar

from medsound.errors import UserError
from medsound.process import end_with, tune_process

Item = TypeVar("Item")
Result = TypeVar("Result")
Sliceable = TypeVar("Sliceable", bound=Any)
WORKER_GROWTH_BYTES = 2**31
WORKER_KILLED = (
    "A worker process was killed, most often for want of memory. Run the command again; "
    "in a study, finished work is kept, and a lower `jobs` param needs less memory."
)


def progress(items: Iterable[Item], label: str, **options: Any) -> Iterable[Item]:
    """A bar on standard error for work that takes a while; in a log it is redrawn rarely."""
    from tqdm import tqdm

    interval_s = 0.2 if sys.stderr.isatty() else 20
    return tqdm(items, label, delay=1, mininterval=interval_s, maxinterval=60, **options)


def map_parallel(
    function: Callable[[Item], Result],
    items: Sequence[Item],
    label: str,
    *,
    jobs: int | None,
    worthwhile_from: int = 2,
    ahead: int | None = None,
) -> Iterator[Result]:
    """Results in order, as they come. Fewer than `worthwhile_from` items start no workers.

    With `ahead`, at most that many results for each worker wait for a slow reader.
    """
    if len(items) < worthwhile_from or jobs == 1:
        results: Iterable[Result] = map(function, items)
    else:
        results = _on_workers(function, items, jobs, ahead)
    yield from progress(results, label, total=len(items))


def threads_for(processes: int) -> int:
    """Each one's share of the cores."""
    import joblib

    return max(1, joblib.cpu_count(only_physical_cores=True) // processes)


def limited_threads(threads: int) -> AbstractContextManager[Any]:
    """A context in which BLAS and OpenMP use this many threads."""
    return _thread_pools(len(sys.modules)).limit(limits=threads)


@lru_cache(maxsize=1)
def _thread_pools(modules: int) -> Any:
    """Finding them takes longer than a small fit, and only an import can add one."""
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()


def chunks(items: Sliceable, size: int) -> list[Sliceable]:
    return [items[start : start + size] for start in range(0, len(items), size)]


def _on_workers(
    function: Callable[[Item], Result], items: Sequence[Item], jobs: int | None, ahead: int | None
) -> Iterator[Result]:
    import joblib
    from joblib.externals.loky.process_executor import TerminatedWorkerError

    count = min(jobs or joblib.cpu_count(), len(items))
    try:
        for part in chunks(items, count * ahead if ahead else len(items)):
            workers = joblib.Parallel(count, return_as="generator")
            yield from workers(
                joblib.delayed(_in_worker)(function, item, _identity()) for item in part
            )
    except TerminatedWorkerError:
        raise UserError(WORKER_KILLED) from None


def _in_worker(function: Callable[[Item], Result], item: Item, caller: tuple[str, int]) -> Result:
    import multiprocessing

    from joblib.externals.loky import process_executor

    if _identity() != caller:  # Where it cannot start workers, joblib works in the caller.
        tune_process()
        # joblib renews a worker that has grown by 300 MB, as importing torch makes it do.
        process_executor._MAX_MEMORY_LEAK_SIZE = WORKER_GROWTH_BYTES
        if (starter := multiprocessing.parent_process()) and starter.pid:
            end_with(starter.pid)
    return function(item)


def _identity() -> tuple[str, int]:
    return platform.node(), os.getpid()
