"""Segments to clips of one length."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from medsound.config.schema import Pad

EDGE_SHARE = 0.1  # of its frequency, over which each end of the band fades out
RINGING_S = 0.15


class Clip(NamedTuple):
    samples: np.ndarray  # always `pad.samples` long
    sound: slice  # the part that was recorded; the rest is fill


def centre_crop(length: int, settings: Pad) -> slice:
    """The part of a segment of `length` samples that its clip keeps."""
    start = max(0, length - settings.samples) // 2
    return slice(start, start + min(length, settings.samples))


def pad(segment: np.ndarray, settings: Pad, rate: int) -> Clip:
    """Keep the middle of a long segment, and fill a short one on both sides."""
    return filled(heard(segment, settings, rate), settings)


def heard(segment: np.ndarray, settings: Pad, rate: int) -> np.ndarray:
    """The samples and the band that a segment's clip keeps."""
    kept = segment[centre_crop(len(segment), settings)]
    if settings.min_hz or settings.max_hz:
        return _in_band(kept, rate, settings.min_hz, settings.max_hz or rate)
    return kept


def filled(kept: np.ndarray, settings: Pad) -> Clip:
    """`mirror` repeats the sound back and forth, so that no silence gives its length away."""
    missing = settings.samples - len(kept)
    widths = (missing // 2, missing - missing // 2)
    samples = np.pad(kept, widths, "reflect") if settings.fill == "mirror" else np.pad(kept, widths)
    return Clip(samples, slice(widths[0], widths[0] + len(kept)))


def _in_band(samples: np.ndarray, rate: int, min_hz: float, max_hz: float) -> np.ndarray:
    """The samples with nothing left under `min_hz` or over `max_hz`, and with no delay."""
    margin = round(RINGING_S * rate)
    after = -(len(samples) + 2 * margin) % 4096 + margin  # for a size that is quick to transform
    padded = np.pad(samples, (margin, after), "reflect")
    # With a norm, NumPy stays in single precision, which is faster.
    spectrum = np.fft.rfft(padded, norm="ortho") * _gains(len(padded), rate, min_hz, max_hz)
    return np.fft.irfft(spectrum, norm="ortho")[margin : margin + len(samples)]


@lru_cache(maxsize=32)
def _gains(size: int, rate: int, min_hz: float, max_hz: float) -> np.ndarray:
    hz = np.fft.rfftfreq(size, 1 / rate).astype(np.float32)
    rising = (hz - min_hz) / (EDGE_SHARE * min_hz) if min_hz else 1
    inside = np.minimum(rising, (max_hz - hz) / (EDGE_SHARE * max_hz)).clip(0, 1)
    return np.sin(np.float32(np.pi / 2) * inside) ** 2
