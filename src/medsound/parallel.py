"""Parallel work with a progress bar."""

import sys
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, TypeVar

from tqdm import tqdm

Item = TypeVar("Item")
Result = TypeVar("Result")


def progress(items: Iterable[Item], label: str, **options: Any) -> Iterable[Item]:
    """A bar on standard error for work that takes a while; in a log it is redrawn rarely."""
    interval_s = 0.2 if sys.stderr.isatty() else 20
    return tqdm(items, label, delay=1, mininterval=interval_s, maxinterval=60, **options)


def map_parallel(
    function: Callable[[Item], Result],
    items: Sequence[Item],
    label: str,
    *,
    jobs: int | None,
    worthwhile_from: int = 2,
) -> Iterator[Result]:
    """Results in order, as they come. Fewer than `worthwhile_from` items start no workers."""
    if len(items) < worthwhile_from or jobs == 1:
        results: Iterable[Result] = map(function, items)
    else:
        import joblib

        # joblib renews a worker whose memory has grown, as a fit's does. No work is lost.
        warnings.filterwarnings("ignore", "A worker stopped while some jobs were given")

        workers = joblib.Parallel(
            min(jobs or joblib.cpu_count(), len(items)), return_as="generator"
        )
        results = workers(joblib.delayed(function)(item) for item in items)
    yield from progress(results, label, total=len(items))
