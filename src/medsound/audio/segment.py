"""Segmenters: mono samples in, events out as (first sample, one past the last)."""

import math

import numpy as np

from medsound.audio.events import (
    MIN_EVENT,
    MIN_GAP,
    WEAKEST_EVENT_DB,
    in_samples,
    propose,
    without_faint,
)
from medsound.audio.levels import (
    FRAMES_PER_S,
    Normalised,
    frame_levels_db,
    in_blocks,
    noise_floor_db,
)
from medsound.audio.silences import between_silences
from medsound.audio.spans import Span

ABOVE_NOISE_DB = 2
NEARBY_S = 10  # how far from itself a loud event makes others faint

# Settings of `windows`.
MIN_BEAT = 5
SPARED_SHARE = 0.1  # of a window: so little more of the sound is not worth another
LEAST_SOUND_SHARE = 0.25  # of that in the fullest window


def silence(samples: np.ndarray, rate: int, *, range_db: float, dip_db: float) -> list[Span]:
    """The events between silences, less those that are faint beside one nearby."""
    events, peaks_db = propose(samples, rate, range_db=range_db, dip_db=dip_db)
    return without_faint(events, peaks_db, NEARBY_S * rate, WEAKEST_EVENT_DB)


def hysteresis(samples: np.ndarray, rate: int) -> list[Span]:
    """The paper's segmenter. It compares power with an amplitude, so it depends on the gain.

    An event of over 0.1 s starts when a sample's power exceeds twice the recording's RMS, and
    ends once the power has stayed under a tenth of the RMS for 10 ms.
    """
    rms = math.sqrt(sum(float(np.square(b).sum()) for b in in_blocks(samples)) / len(samples))
    patience = round(0.01 * rate)
    # A burst ends at an active sample that no other follows within the patience.
    burst_ends, onsets = [], []
    position, last_active = 0, -patience - 2
    for block in in_blocks(samples):
        power = np.square(block)
        active = np.append(last_active, position + np.flatnonzero(power >= 0.1 * rms))
        burst_ends.append(ends := active[:-1][np.diff(active) > patience + 1])
        loud = position + np.flatnonzero(power > 2 * rms)
        onsets.append(loud[np.diff(np.searchsorted(ends, loud), prepend=-1) > 0])
        position, last_active = position + len(block), active[-1]
    ends, starts = np.concatenate([*burst_ends, [last_active]]), np.concatenate(onsets)
    bursts, first_onsets = np.unique(np.searchsorted(ends, starts), return_index=True)
    stops = np.minimum(ends[bursts] + patience + 2, len(samples))
    events = zip(starts[first_onsets].tolist(), stops.tolist(), strict=True)
    return [(start, end) for start, end in events if end - start > 0.1 * rate]


def whole(samples: np.ndarray, rate: int, *, range_db: float) -> list[Span]:
    """One event for a sustained sound: the recording less the silence at either end."""
    _, found = find_sounds(samples, rate, range_db)
    sounds = [(start, end) for start, end in found if end - start >= MIN_EVENT]
    return [in_samples(sounds[0][0], sounds[-1][1], rate, len(samples))] if sounds else []


def windows(samples: np.ndarray, rate: int, *, range_db: float, window_s: float) -> list[Span]:
    """Windows that cover a sustained or repeating sound, overlapping no more than they must.

    The silence at either end is left out, and so is a window that holds hardly any sound.
    """
    levels_db, found = find_sounds(samples, rate, range_db)
    if not (sounds := [(start, end) for start, end in found if end - start >= MIN_BEAT]):
        return []
    first, last = in_samples(sounds[0][0], sounds[-1][1], rate, len(samples))
    length = min(round(window_s * rate), last - first)
    count = math.ceil((last - first) / length - SPARED_SHARE)
    starts = np.linspace(first, last - length, count + 2 * (count == 1)).astype(int)
    starts = starts if count > 1 else starts[1:2]
    sounding = np.zeros(len(levels_db) + 1)
    for start, end in sounds:
        sounding[start:end] = 1
    frames = length * FRAMES_PER_S // rate
    shares = np.array([sounding[at:][:frames].mean() for at in starts * FRAMES_PER_S // rate])
    kept = starts[shares >= LEAST_SOUND_SHARE * shares.max()]
    return [(start, start + length) for start in kept.tolist()]


def find_sounds(samples: np.ndarray, rate: int, range_db: float) -> tuple[np.ndarray, list[Span]]:
    """Frame levels at a fixed gain, and the runs of frames that pydub finds between silences."""
    scaled = Normalised(samples)
    levels_db = frame_levels_db(scaled, rate)
    if not scaled.peak:
        return levels_db, []
    noise_db = min(noise_floor_db(levels_db) + ABOVE_NOISE_DB, levels_db.max() - WEAKEST_EVENT_DB)
    threshold_db = max(levels_db.max() - range_db, noise_db)
    frame_ms = 1000 // FRAMES_PER_S
    spans_ms = between_silences(scaled, rate, MIN_GAP * frame_ms, threshold_db, frame_ms)
    spans = [(start // frame_ms, end // frame_ms) for start, end in spans_ms]
    return levels_db, [(start, end) for start, end in spans if end > start]
