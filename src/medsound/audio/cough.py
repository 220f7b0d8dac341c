"""A coarse test of whether a recording holds a cough at all."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from medsound.audio.levels import Normalised, frame_levels_db
from medsound.audio.spans import Span

MAX_LENGTH_S = 2.5
MIN_CONTRAST_DB = 12  # above the quietest tenth of the recording: rules out steady noise
MIN_DECAY_DB = 8  # within the event: rules out a level sound that is switched on and off
MIN_FLATNESS_DB = -14  # rules out tones and voiced sounds
BAND_HZ = (300, 2500)  # what even a telephone line carries
FRAME_S = 0.046


def holds_cough(samples: np.ndarray, rate: int, events: list[Span]) -> bool:
    """Whether some event is a short burst of broadband sound that dies away, whatever the gain."""
    scaled = Normalised(samples)
    background_db = np.percentile(frame_levels_db(scaled, rate), 10)
    short = [(start, end) for start, end in events if end - start < MAX_LENGTH_S * rate]
    return any(_is_cough(scaled[start:end], rate, background_db) for start, end in short)


def _is_cough(event: np.ndarray, rate: int, background_db: float) -> bool:
    levels_db = frame_levels_db(event, rate)
    return bool(
        levels_db.max() - background_db > MIN_CONTRAST_DB
        and np.ptp(np.percentile(levels_db, [10, 90])) > MIN_DECAY_DB
        and _flatness_db(event, rate) > MIN_FLATNESS_DB
    )


def _flatness_db(event: np.ndarray, rate: int) -> float:
    """The upper quartile of spectral flatness over the event's loud frames."""
    size = 2 ** round(np.log2(FRAME_S * rate))
    frames = sliding_window_view(event, size)[:: size // 4] * np.hanning(size)
    energy = np.square(frames).sum(axis=1)
    loud = frames[energy >= 0.03 * energy.max()]
    low, high = (round(hz * size / rate) for hz in BAND_HZ)
    power_db = 20 * np.log10(abs(np.fft.rfft(loud)[:, low:high]) + 1e-7)
    flatness_db = power_db.mean(axis=1) - 10 * np.log10((10 ** (power_db / 10)).mean(axis=1))
    return float(np.percentile(flatness_db, 75))
