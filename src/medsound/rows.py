"""Rows of arrays: chosen ones that are read only when needed, and their means."""

import mmap
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

LARGE_BYTES = 2**28


@dataclass(frozen=True)
class Rows:
    """`ids` count through the `arrays`, which all have one shape, as if they were joined."""

    arrays: "list[Inputs]"
    ids: np.ndarray

    @property
    def shape(self) -> tuple[int, ...]:
        return (len(self), *self.arrays[0].shape[1:])

    @property
    def dtype(self) -> np.dtype:
        return self.arrays[0].dtype

    def __len__(self) -> int:
        return len(self.ids)

    def __getitem__(self, chosen: slice | np.ndarray) -> np.ndarray:
        sources, rows = np.divmod(self.ids[chosen], len(self.arrays[0]))
        found = np.empty((len(rows), *self.shape[1:]), self.dtype)
        for number, array in enumerate(self.arrays):
            found[sources == number] = array[rows[sources == number]]
            _let_go(array)
        return found


Inputs = np.ndarray | Rows


def in_batches(inputs: Inputs, size: int) -> Iterator[np.ndarray]:
    """The rows, `size` at a time. A batch is read only when it is asked for."""
    return (inputs[start : start + size] for start in range(0, len(inputs), size))


def _let_go(array: Inputs) -> None:
    """What was read of a large mapped file stays in the system's cache, but not in this process."""
    pages = array.base if isinstance(array, np.memmap) and array.mode == "r" else None
    if isinstance(pages, mmap.mmap) and len(pages) > LARGE_BYTES:
        pages.madvise(mmap.MADV_DONTNEED)


def rows_of(owners: np.ndarray, chosen: np.ndarray) -> np.ndarray:
    """The rows whose owners are among the `chosen`, such as the clips of some recordings."""
    return np.flatnonzero(np.isin(owners, chosen))


def mean_by_owner(values: np.ndarray, owners: np.ndarray, count: int) -> np.ndarray:
    """The mean of the rows of each of `count` owners, such as the clips of each recording.

    An owner without rows gets NaN, and a row whose owner is -1 is left out.
    """
    totals, sizes = np.zeros((count + 1, *values.shape[1:])), np.zeros(count + 1)
    np.add.at(totals, owners, values)
    np.add.at(sizes, owners, 1)
    return (totals.T / np.where(sizes, sizes, np.nan)).T[:count]
