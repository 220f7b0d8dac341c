"""Power spectra of frames, and their levels in bands."""

import itertools
from dataclasses import dataclass

import numpy as np
from scipy import fft

LOWEST_DB = -160.0  # under the noise of 16 bits, and over the rounding errors of float32


@dataclass(frozen=True)
class Spectra:
    power: np.ndarray  # in 1 Hz, shaped (frames, bins)
    hz: np.ndarray
    centres: np.ndarray  # of the frames, in samples

    def in_bands(self, edges_hz: np.ndarray) -> np.ndarray:
        """The mean power of each band that starts under the last bin, shaped (frames, bands)."""
        edges = np.searchsorted(self.hz, edges_hz)
        edges = edges[: np.count_nonzero(edges_hz[:-1] < self.hz[-2]) + 1]
        sums = np.add.reduceat(self.power[:, : edges[-1]], edges[:-1], axis=1)
        return sums / np.maximum(np.diff(edges), 1)


def spectra(samples: np.ndarray, rate: int, frame_s: float, *, steep: bool = False) -> Spectra:
    """Frames that overlap by half. A sound that is shorter than a frame is one frame.

    With `steep` the window is Hann's squared, which leaks far less into distant bins.
    """
    size = fft.next_fast_len(round(frame_s * rate), real=True)
    length = min(size, len(samples))
    window = np.sin(np.arange(0.5, length, dtype=np.float32) * (np.pi / length)) ** (
        4 if steep else 2
    )
    window *= np.sqrt(2 / (rate * np.square(window).sum()))
    hop = max(1, length // (4 if steep else 2))
    frames = np.lib.stride_tricks.sliding_window_view(samples, length)[::hop]
    power = np.square(np.abs(fft.rfft(frames * window, size)))
    return Spectra(power, fft.rfftfreq(size, 1 / rate), np.arange(len(frames)) * hop + length // 2)


def decibels(power: np.ndarray) -> np.ndarray:
    return 10 * np.log10(np.maximum(power, 10 ** (LOWEST_DB / 10)))


def ranges(hz: np.ndarray, edges_hz: np.ndarray) -> list[slice]:
    """The bins between each edge and the next, for the ranges that hold more than a few."""
    edges = np.searchsorted(hz, edges_hz)
    return [slice(a, b) for a, b in itertools.pairwise(edges) if b - a > 8]
