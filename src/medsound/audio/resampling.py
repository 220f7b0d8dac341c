"""A change of sample rate, for sound that is whole or that arrives in blocks."""

from collections.abc import Iterable, Iterator

import numpy as np
import soxr

PIECE_VALUES = 2**18


def resample(samples: np.ndarray, rate: int, target_rate: int) -> np.ndarray:
    return samples if rate == target_rate else soxr.resample(samples, rate, target_rate)


def resample_blocks(
    blocks: Iterable[np.ndarray], channels: int, rate: int, target_rate: int
) -> Iterator[np.ndarray]:
    """Blocks are float32 and shaped (channels, n). A higher rate does not make them larger."""
    if rate == target_rate:
        yield from blocks
        return
    stream = soxr.ResampleStream(rate, target_rate, channels)
    step = max(1, PIECE_VALUES * rate // (target_rate * channels))
    for block in blocks:
        for start in range(0, block.shape[1], step):
            yield stream.resample_chunk(np.ascontiguousarray(block[:, start : start + step].T)).T
    yield stream.resample_chunk(np.empty((0, channels), np.float32), last=True).T
