"""Every short sound that stands out from its own surroundings. Lengths are in frames of 10 ms."""

from itertools import compress

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from medsound.audio.levels import FRAMES_PER_S, Normalised, frame_levels_db, noise_floor_db
from medsound.audio.silences import above_threshold
from medsound.audio.spans import Span, highest_nearby

MIN_GAP = 2
MIN_EVENT = 15
MIN_COUGH_IN_BOUT = 25
LONGEST_BOUT = 3000
ATTACK = 3
ONSET_DB = 30  # an event starts when it comes this close to its own peak
WEAKEST_EVENT_DB = 15  # below a loud one: breaths and handling noise are quieter

# What a frame is judged against.
LOUD_BEFORE, LOUD_AFTER = 100, 30
NOISE_WINDOW, NOISE_STEP = 300, 50
NOISE_MARGIN_DB = 4
MIN_CONTRAST_DB = 8  # of an event, over the noise and its margin

# The glottis can close within a cough, which leaves a short gap before its voiced end.
CLOSURE = 8
CLOSURE_RANGE_DB = 25


def propose(
    samples: np.ndarray, rate: int, *, range_db: float, dip_db: float
) -> tuple[list[Span], np.ndarray]:
    """The sounds between silences, whatever the gain, and the peak level of each in dB.

    Silence lies `range_db` below the loudest frame of the last second, or at the local noise
    floor where that is higher. So a bang hides no quiet sound elsewhere. A sound is cut again
    wherever it dips by `dip_db` and then bursts anew.
    """
    scaled = Normalised(samples)
    if not scaled.peak:
        return [], np.empty(0)
    levels_db = frame_levels_db(scaled, rate)
    noise_db = _local_noise_db(levels_db)
    padded_db = np.pad(levels_db, (LOUD_BEFORE, LOUD_AFTER), "edge")
    loudest_db = sliding_window_view(padded_db, LOUD_BEFORE + 1 + LOUD_AFTER).max(axis=1)
    sounds = above_threshold(levels_db - np.maximum(noise_db, loudest_db - range_db), MIN_GAP)
    events, peaks_db = [], []
    for sound in _in_pieces(_across_closures(levels_db, sounds)):
        for start, end in split_bout(levels_db, sound, dip_db, MIN_COUGH_IN_BOUT):
            peak = start + int(levels_db[start:end].argmax())
            onset = start + int(np.argmax(levels_db[start:end] > levels_db[peak] - ONSET_DB))
            if end - onset >= MIN_EVENT and levels_db[peak] >= noise_db[peak] + MIN_CONTRAST_DB:
                events.append(in_samples(onset, end, rate, len(samples)))
                peaks_db.append(levels_db[peak])
    return events, np.array(peaks_db)


def without_faint(
    events: list[Span], peaks_db: np.ndarray, reach: int, under_db: float
) -> list[Span]:
    """Leave out each event that is over `under_db` fainter than one within `reach` samples."""
    return list(compress(events, peaks_db >= highest_nearby(peaks_db, events, reach) - under_db))


def in_samples(start: int, end: int, rate: int, length: int) -> Span:
    return start * rate // FRAMES_PER_S, min(end * rate // FRAMES_PER_S, length)


def _local_noise_db(levels_db: np.ndarray) -> np.ndarray:
    """For each frame, the level up to which it is noise: that of its noisiest window.

    A recording that is cropped to its sound has no noise to measure, so the level is capped.
    """
    noise_db, last = np.full(len(levels_db), -np.inf), max(len(levels_db) - NOISE_WINDOW, 0)
    for start in [*range(0, last, NOISE_STEP), last]:
        window = slice(start, start + NOISE_WINDOW)
        noise_db[window] = np.maximum(noise_db[window], noise_floor_db(levels_db[window]))
    return np.minimum(noise_db + NOISE_MARGIN_DB, levels_db.max() - WEAKEST_EVENT_DB)


def _across_closures(levels_db: np.ndarray, sounds: list[Span]) -> list[Span]:
    """Join sounds of like level that nearly touch, if one is too short to be a cough alone."""
    joined: list[Span] = []
    last_peak_db = 0.0
    for start, end in sounds:
        peak_db = levels_db[start:end].max()
        if (
            joined
            and start - joined[-1][1] <= CLOSURE
            and min(start - joined[-1][0], end - start) < MIN_COUGH_IN_BOUT
            and abs(peak_db - last_peak_db) < CLOSURE_RANGE_DB
        ):
            start, peak_db = joined.pop()[0], max(peak_db, last_peak_db)
        joined.append((start, end))
        last_peak_db = peak_db
    return joined


def _in_pieces(sounds: list[Span]) -> list[Span]:
    """Splitting a bout can take quadratic time, so an endless sound is first cut into pieces."""
    return [
        (first, min(first + LONGEST_BOUT, end))
        for start, end in sounds
        for first in range(start, end, LONGEST_BOUT)
    ]


def split_bout(levels_db: np.ndarray, sound: Span, dip_db: float, shortest: int) -> list[Span]:
    """Cut a sound at its deepest dip before a sharp rise, and each part likewise."""
    pending, coughs = [sound], []
    while pending:
        start, end = pending.pop()
        levels = levels_db[start:end]
        peak_ahead = levels.copy()
        for lag in range(1, ATTACK + 1):
            peak_ahead[:-lag] = np.maximum(peak_ahead[:-lag], levels[lag:])
        depths = np.minimum(np.maximum.accumulate(levels), peak_ahead) - levels
        depths[:shortest] = depths[-shortest:] = 0
        if depths.max() < dip_db:
            coughs.append((start, end))
        else:
            cut = start + int(depths.argmax())
            pending += [(cut, end), (start, cut)]
    return coughs
