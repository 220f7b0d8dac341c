"""What the cough detector is shown of an event: a second of log-mel, in the telephone's band."""

import math
from functools import cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from medsound.audio.levels import Normalised
from medsound.audio.spans import Span

BANDS, FRAMES = 48, 64
LEAD = 10  # frames before the event starts
BAND_HZ = (80, 3700)  # Nothing higher is heard, so a recording's bandwidth cannot decide.
WINDOW_S, HOP_S = 0.032, 0.016
SILENCE_DB = -140


def patches(samples: Normalised, rate: int, events: list[Span]) -> np.ndarray:
    """Shaped (events, 2, `BANDS`, `FRAMES`): the levels in dB, and 1 where the event lasts."""
    window, size, filters = _analysis(rate)
    offsets = np.round(np.arange(FRAMES) * HOP_S * rate).astype(int)
    found = np.zeros((len(events), 2, BANDS, FRAMES), np.float32)
    for patch, (start, end) in zip(found, events, strict=True):
        first = start - offsets[LEAD] - len(window) // 2
        excerpt = np.zeros(offsets[-1] + len(window), np.float32)
        heard = samples[max(first, 0) : first + len(excerpt)]
        excerpt[max(-first, 0) :][: len(heard)] = heard
        frames = sliding_window_view(excerpt, len(window))[offsets] * window
        power = np.square(abs(np.fft.rfft(frames, size, norm="forward")[:, : filters.shape[1]]))
        patch[0] = 10 * np.log10(filters @ power.T + 10 ** (SILENCE_DB / 10))
        patch[1, :, LEAD : np.searchsorted(offsets, offsets[LEAD] + end - start)] = 1
    return found


@cache
def _analysis(rate: int) -> tuple[np.ndarray, int, np.ndarray]:
    """The window, the FFT's size and the triangular mel filters, which hear alike at any rate."""
    window = np.hanning(round(WINDOW_S * rate))
    size = 64 * math.ceil(len(window) / 64)  # a length that transforms quickly
    hz = np.fft.rfftfreq(size, 1 / rate)
    hz = hz[hz < BAND_HZ[1]]
    edges = np.geomspace(BAND_HZ[0] + 700, BAND_HZ[1] + 700, BANDS + 2) - 700
    filters = [np.interp(hz, edges[band : band + 3], [0, 1, 0]) for band in range(BANDS)]
    # The window makes up for the norm, with which NumPy stays in single precision and is faster.
    return (window * size / window.sum()).astype(np.float32), size, np.array(filters, np.float32)
