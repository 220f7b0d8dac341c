"""Arrays that describe whole recordings, and the files that hold one for each recording."""

import io
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

import numpy as np

from medsound.audio.spans import Span

# From the mono samples, their rate and the events among them. Workers must be able to import it.
Describer = Callable[[np.ndarray, int, list[Span]], np.ndarray]
Describers = Mapping[str, Describer]

NO_DESCRIPTION = np.zeros(0)


def save_descriptions(folder: Path, name: str, arrays: Sequence[np.ndarray]) -> None:
    """Write `<name>.npz`. The arrays may differ in their first dimension, and may be empty."""
    values = np.concatenate([array for array in arrays if len(array)] or [NO_DESCRIPTION])
    lengths = np.array([len(array) for array in arrays], np.int64)
    np.savez_compressed(folder / f"{name}.npz", values=values, lengths=lengths)


def load_descriptions(folder: Path, name: str) -> list[np.ndarray]:
    """The arrays that `save_descriptions` was given."""
    return unpack((folder / f"{name}.npz").read_bytes())


def unpack(content: bytes) -> list[np.ndarray]:
    with np.load(io.BytesIO(content)) as stored:
        return np.split(stored["values"], np.cumsum(stored["lengths"]))[:-1]
