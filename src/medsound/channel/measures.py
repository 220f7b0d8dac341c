"""One recording to its vector of channel measures."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from medsound.audio.spans import Span
from medsound.channel import background, traces
from medsound.channel.columns import COLUMNS, WIDTH
from medsound.channel.spectra import Spectra, decibels, spectra
from medsound.channel.tones import steady_tones

LONGEST_S = 12
FRAME_S = 0.064
STRETCH_S = 0.75
PAUSE_RANGE_DB = 1.5  # Breaths can fill nearly all of the pauses.
LIMITED_DB = -3  # Above this a limiter bunches the peaks, and a slightly louder cough would show.
TREBLE_EDGES_HZ = np.array([20, 300, 3000])


def measure_channel(samples: np.ndarray, rate: int, events: Sequence[Span]) -> np.ndarray:
    """Measure what lies between the person and the file.

    The vector serves every kind of sound, so some columns hear the person in each kind. Give a
    model only the columns of `parts.deaf_parts`.

    Args:
        samples: The whole mono recording, at its own gain. Of a long one, the 12 s around the
            middle event are measured.
        rate: Samples a second, 2000 or more.
        events: Where the person is heard, as (first sample, one past the last).

    Returns:
        `columns.WIDTH` values in float32, with NaN where a measure cannot be taken.
    """
    vector = np.full(WIDTH, np.nan, np.float32)
    samples, events = _excerpt(samples, rate, events)
    if len(samples) >= FRAME_S * rate and samples.any():
        for name, values in _measures(samples, rate, events).items():
            # Bands above half of the rate are left off the end.
            vector[COLUMNS[name][: np.size(values)]] = values
    return vector


def _excerpt(
    samples: np.ndarray, rate: int, events: Sequence[Span]
) -> tuple[np.ndarray, list[Span]]:
    length = min(len(samples), LONGEST_S * rate)
    middle = sum(events[len(events) // 2]) // 2 if len(events) else 0
    first = min(max(0, middle - length // 2), len(samples) - length)
    within = [(max(start - first, 0), min(end - first, length)) for start, end in events]
    excerpt = np.asarray(samples[first : first + length], np.float32)
    return excerpt, [(start, end) for start, end in within if end > start]


def _measures(samples: np.ndarray, rate: int, events: list[Span]) -> dict[str, Any]:
    frames, peak = spectra(samples, rate, FRAME_S), float(np.abs(samples).max())
    muted, peak_db = background.is_muted(frames), 20 * np.log10(peak)
    long = spectra(background.loud_moments_turned_down(samples, frames, muted), rate, 1.0)
    found: dict[str, Any] = steady_tones(long)
    pauses = background.in_pauses(frames, rate, events)
    quiet = {"pause": (pauses, PAUSE_RANGE_DB), "floor": (np.ones_like(pauses), np.inf)}
    for place, (eligible, range_db) in quiet.items():
        spectrum = background.quiet_spectrum(frames, eligible, muted, peak_db, range_db)
        found |= {f"{place}_{name}": values for name, values in spectrum.items()}
    found["cliff_hz"], found["fade_hz"] = traces.band_ends_hz(frames)
    first, second = _two_stretches(samples, rate, events or [(0, len(samples))])
    return found | {
        "muted": background.muted_between_sounds(muted),
        "low": background.low_band(samples, rate),
        "peak": min(peak_db, LIMITED_DB),
        "clipping": traces.clipping(samples, peak),
        "holes": traces.holes(np.concatenate([first, second]), rate),
        "ripple": traces.ripple(first, second, rate),
        "floor_ripple": traces.floor_ripple(long),
        **_content(frames, pauses),
    }


def _two_stretches(samples: np.ndarray, rate: int, events: list[Span]) -> list[np.ndarray]:
    """The starts of the two loudest events, or of both halves of the only one."""
    sounds = sorted((samples[start:end] for start, end in events), key=lambda sound: -sound @ sound)
    two = sounds[:2] if len(sounds) > 1 else np.array_split(sounds[0], 2)
    return [sound[: round(STRETCH_S * rate)] for sound in two]


def _content(frames: Spectra, pauses: np.ndarray) -> dict[str, float]:
    """How much of the sound lies over 300 Hz, and how far its level swings, both in dB."""
    bands = frames.in_bands(TREBLE_EDGES_HZ) * np.diff(TREBLE_EDGES_HZ)
    bands = bands if pauses.all() else bands[~pauses]
    bass, treble = decibels(bands.mean(axis=0))
    quiet, loud = np.quantile(decibels(bands.sum(axis=1)), [0.3, 0.95])
    return {"treble": treble - bass, "swing": loud - quiet}
