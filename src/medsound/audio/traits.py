"""Traits that tell one kind of sound from another, whatever the gain, the rate and the length.

All but the treble and the bandwidth are measured under 1,000 Hz, so they mean the same at any rate.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from medsound.audio.bandwidth import bandwidth_hz, spectrum
from medsound.audio.levels import quantile
from medsound.audio.resampling import resample
from medsound.audio.spans import Span

TRAITS = "traits"  # their name among a recording's descriptions

RATE = 2000
WINDOW, HOP, FFT = 160, 50, 256  # A frame of 80 ms starts every 25 ms.
SOON, LATER = 4, 16  # in frames
BEATS = slice(10, 80)  # the frames from one beat to the next, at 240 to 30 a minute
PIECE_S, PIECES = 4, 4  # A long recording is judged by so many pieces from all over it.
LOUD_RANGE_DB = 12
TREBLE_HZ = (1800, 3400)  # above the formants of an open vowel, and within a telephone's band
SMOOTHING = 15  # in bins: wider than a harmonic

_HZ = np.fft.rfftfreq(FFT, 1 / RATE)
_EDGES = np.searchsorted(_HZ, [20, 70, 140, 280, 450, 700, 950])
_OCTAVES = np.log2(_HZ[_EDGES[:-1]] * _HZ[_EDGES[1:]]) / 2
_VOICE = slice(_EDGES[1], _EDGES[-1])
_COMBS = np.cos(2 * np.pi * _HZ[_VOICE, None] / np.geomspace(45, 900, 200), dtype=np.float32)
_TAPER = np.hanning(WINDOW).astype(np.float32)


class Traits(NamedTuple):
    """Differences in level are in octaves of a dB, so that 3 stands for 8 dB."""

    change: float  # of the level within 0.1 s
    flutter: float  # of the level from frame to frame, which only a machine is without
    contrast: float  # between the loud and the quiet moments of the bass
    rhythm: float  # the correlation of the level with itself a beat later
    timbre_change: float  # of the bands' shares within 0.1 s
    harmonics: float  # how well a comb fits the spectrum
    persistence: float  # the correlation of the spectrum's fine structure with that 0.4 s later
    flatness: float  # of the spectrum, in dB
    richness: float  # the share of the energy outside the strongest partial, in dB
    height: float  # the spectrum's centre, in octaves above 1 Hz
    bass: float  # the share under 70 Hz, in dB
    middle: float  # the share above 450 Hz, in dB
    treble: float  # the energy in `TREBLE_HZ` against that below, in dB
    bandwidth_hz: float


def measure_traits(samples: np.ndarray, rate: int, events: list[Span]) -> np.ndarray:
    """The `Traits` of the events in mono samples, as an array."""
    sound = _excerpt(samples, rate, events)
    frames = sliding_window_view(sound, WINDOW)[::HOP] * _TAPER
    power = np.square(abs(np.fft.rfft(frames, FFT, norm="forward")))
    power = power / (power.max() or 1) + 1e-12
    bands = np.add.reduceat(power, _EDGES, axis=1)[:, :-1]
    hz, overall = spectrum(samples, rate, events)
    below, above = np.bincount(np.digitize(hz, TREBLE_HZ), overall, 2)[:2]
    traits = Traits(
        **_of_level(bands),
        **_of_fine_structure(power[:, _VOICE]),
        **_of_shares(bands),
        treble=float(_db(above / below + 1e-3)),
        bandwidth_hz=bandwidth_hz(hz, overall),
    )
    return np.array(traits, np.float32)


def _excerpt(samples: np.ndarray, rate: int, events: list[Span]) -> np.ndarray:
    size = PIECE_S * rate
    pieces = [
        samples[start:end][at : at + size]
        for start, end in events
        for at in range(0, end - start, size)
    ]
    step = math.ceil(sum(map(len, pieces)) / (PIECES * size))
    sound = resample(np.concatenate(pieces[::step]), rate, RATE)
    sound = sound - sound.mean()
    return np.resize(sound / (abs(sound).max() or 1), max(len(sound), WINDOW + 2 * SOON * HOP))


def _of_level(bands: np.ndarray) -> dict[str, float]:
    levels_db = _db(bands.sum(axis=1))
    loud = _loud(bands)
    bass_db = _db(bands[:, :2].sum(axis=1))
    changes_db = abs(levels_db[SOON:] - levels_db[:-SOON])
    return {
        "change": np.log2(_while_loud(changes_db, loud) + 0.1),
        "flutter": np.log2(_while_loud(abs(np.diff(levels_db, 2)), loud) + 0.02),
        "contrast": np.log2(np.clip(quantile(bass_db, 0.9) - quantile(bass_db, 0.25), 0.5, 32)),
        "rhythm": max(map(_rhythm, np.sqrt(bands[:, :3]).T)),
    }


def _rhythm(envelope: np.ndarray) -> float:
    """The envelope is clipped, so that one knock on the microphone does not outweigh the beats."""
    envelope = np.minimum(envelope, quantile(envelope, 0.95))
    envelope -= envelope.mean()
    correlations = np.correlate(envelope, envelope, "full")[len(envelope) - 1 :]
    return float(correlations[BEATS].max(initial=0) / (correlations[0] or 1))


def _of_fine_structure(power: np.ndarray) -> dict[str, float]:
    loud, bins = _loud(power), np.arange(power.shape[1])
    power = power / power.max(axis=1, keepdims=True)
    levels_db = _db(power + 1e-4)
    sums = np.pad(levels_db, [(0, 0), (SMOOTHING // 2 + 1, SMOOTHING // 2)], "edge").cumsum(axis=1)
    ripples = levels_db - (sums[:, SMOOTHING:] - sums[:, :-SMOOTHING]) / SMOOTHING
    ripples /= np.linalg.norm(ripples, axis=1, keepdims=True) + 1e-3
    lag, power = min(LATER, len(power) // 2), power[loud]
    others = power * (abs(bins - power.argmax(axis=1, keepdims=True)) > 4)
    return {
        "harmonics": quantile((ripples[loud] @ _COMBS).max(axis=1)) / math.sqrt(len(bins) / 2),
        "persistence": _while_loud((ripples[lag:] * ripples[:-lag]).sum(axis=1), loud),
        "flatness": quantile(levels_db[loud].mean(axis=1) - _db(power.mean(axis=1))),
        "richness": quantile(_db(others.sum(axis=1) / power.sum(axis=1) + 1e-4)),
    }


def _of_shares(bands: np.ndarray) -> dict[str, float]:
    """A soft heart sound counts like a loud murmur, but the hiss of a pause counts for nothing."""
    totals = bands.sum(axis=1, keepdims=True)
    shares = (bands / (totals + 0.01 * quantile(totals[:, 0], 0.9))).sum(axis=0)
    shares /= shares.sum()
    voice = bands[:, 1:]
    timbre_db = _db(voice / voice.sum(axis=1, keepdims=True) + 1e-3)
    changes_db = abs(timbre_db[SOON:] - timbre_db[:-SOON]).mean(axis=1)
    return {
        "timbre_change": np.log2(_while_loud(changes_db, _loud(voice)) + 0.1),
        "height": shares @ _OCTAVES,
        "bass": _db(shares[0] + 3e-3),
        "middle": _db(shares[4:].sum() + 1e-3),
    }


def _loud(power: np.ndarray) -> np.ndarray:
    levels_db = _db(power.sum(axis=1))
    return levels_db >= quantile(levels_db, 0.9) - LOUD_RANGE_DB


def _while_loud(of_pairs: np.ndarray, loud: np.ndarray) -> float:
    """The median over pairs of frames, all equally far apart, of which at least one is loud."""
    return quantile(of_pairs[loud[: len(of_pairs)] | loud[-len(of_pairs) :]])


def _db(power: np.ndarray) -> np.ndarray:
    return 10 * np.log10(power)
