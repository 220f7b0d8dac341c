"""`silence` and the cough check as models of format 1 learned on them. Their scores need both."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from medsound.audio.events import MIN_EVENT, WEAKEST_EVENT_DB, in_samples, split_bout
from medsound.audio.levels import Normalised, frame_levels_db
from medsound.audio.segment import find_sounds
from medsound.audio.spans import Span

MIN_COUGH_IN_BOUT = 20
ONSET_DB = 20

MAX_LENGTH_S = 2.5
MIN_CONTRAST_DB = 12  # above the quietest tenth of the recording: rules out steady noise
MIN_DECAY_DB = 8  # within the event: rules out a level sound that is switched on and off
MIN_FLATNESS_DB = -14  # rules out tones and voiced sounds
BAND_HZ = (300, 2500)  # what even a telephone line carries
FRAME_S = 0.046


def silence(samples: np.ndarray, rate: int, *, range_db: float, dip_db: float) -> list[Span]:
    """The sounds between silences, all judged against the loudest frame of the recording."""
    levels_db, sounds = find_sounds(samples, rate, range_db)
    weakest_db = levels_db.max() - WEAKEST_EVENT_DB
    events = []
    for sound in sounds:
        for start, end in split_bout(levels_db, sound, dip_db, MIN_COUGH_IN_BOUT):
            peak_db = levels_db[start:end].max()
            onset = start + int(np.argmax(levels_db[start:end] > peak_db - ONSET_DB))
            if peak_db >= weakest_db and end - onset >= MIN_EVENT:
                events.append(in_samples(onset, end, rate, len(samples)))
    return events


def coughs(samples: np.ndarray, rate: int, *, range_db: float, dip_db: float) -> list[Span]:
    """All the events if one is a short burst of broadband sound that dies away, or else none."""
    events = silence(samples, rate, range_db=range_db, dip_db=dip_db)
    scaled = Normalised(samples)
    background_db = np.percentile(frame_levels_db(scaled, rate), 10)
    short = [(start, end) for start, end in events if end - start < MAX_LENGTH_S * rate]
    found = any(_is_cough(scaled[start:end], rate, background_db) for start, end in short)
    return events if found else []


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
