"""Loudness over time. Long sounds are worked through in blocks, and never copied whole."""

from collections.abc import Iterator

import numpy as np

FRAMES_PER_S = 100
FLOOR_DB = -120.0
BLOCK = 2**20


class Normalised:
    """Samples without their offset and scaled to a peak of 1, computed for each slice asked for."""

    def __init__(self, samples: np.ndarray) -> None:
        self.samples, self.offset = samples, samples.mean()
        self.peak = max(samples.max() - self.offset, self.offset - samples.min())

    def __len__(self) -> int:
        return len(self.samples)

    def __getitem__(self, part: slice) -> np.ndarray:
        centred = self.samples[part] - self.offset
        centred /= self.peak or 1
        return centred


def peak_normalised(samples: np.ndarray) -> np.ndarray:
    """The samples without their offset, scaled to a peak of 1. Silence stays silence."""
    return Normalised(samples)[:]


def in_blocks(samples: np.ndarray | Normalised) -> Iterator[np.ndarray]:
    return (samples[start : start + BLOCK] for start in range(0, len(samples), BLOCK))


class LevelMeter:
    """Measures each 10 ms of a sound of `length` samples, which is added block by block."""

    def __init__(self, length: int, rate: int) -> None:
        self.frame_length = rate / FRAMES_PER_S
        starts = np.arange(0, length, self.frame_length).astype(int)
        self.starts = starts[starts < length]
        self.energies = np.zeros(len(self.starts), np.float32)
        self.position = 0

    def add(self, block: np.ndarray) -> None:
        first = np.searchsorted(self.starts, self.position, "right") - 1
        last = np.searchsorted(self.starts, self.position + len(block))
        cuts = np.maximum(self.starts[first:last] - self.position, 0)
        self.energies[first:last] += np.add.reduceat(np.square(block), cuts)
        self.position += len(block)

    def levels_db(self) -> np.ndarray:
        return 10 * np.log10(np.maximum(self.energies / self.frame_length, 10 ** (FLOOR_DB / 10)))


def frame_levels_db(samples: np.ndarray | Normalised, rate: int) -> np.ndarray:
    """The RMS level of each 10 ms, in dB below full scale. A last, partial frame counts."""
    meter = LevelMeter(len(samples), rate)
    for block in in_blocks(samples):
        meter.add(block)
    return meter.levels_db()


def noise_floor_db(levels_db: np.ndarray) -> float:
    """The level of the quietest tenth, leaving out the digital silence that recorders add."""
    audible = levels_db[levels_db > levels_db.max() - 90]
    return quantile(audible, 0.1)


def quantile(values: np.ndarray, share: float = 0.5) -> float:
    """As `np.quantile`, whose checks take longer than sorting a few hundred values."""
    return float(np.interp(share * (len(values) - 1), np.arange(len(values)), np.sort(values)))
