"""What is heard when the person is not: in the quietest moments, and under the sound's band."""

import numpy as np
from scipy import ndimage

from medsound.audio.spans import Span
from medsound.channel.columns import BAND_EDGES_HZ, LOW_EDGES_HZ, MIDDLE_BANDS, SHAPE_STEP
from medsound.channel.spectra import Spectra, decibels, spectra

QUIET_SHARE = 0.2
CLEARANCE_S = 0.04  # between an event and the middle of a frame that counts as a pause
FEWEST_FRAMES = 2
FEWEST_AUDIBLE = 8
MUTED_DB = -105  # under the noise of 16 bits
COLOUR_BANDS = 7


def frame_power(frames: Spectra) -> np.ndarray:
    return frames.power.sum(axis=1) * frames.hz[1]


def is_muted(frames: Spectra) -> np.ndarray:
    """Which frames hold digital silence. An offset, which fills the first bins, is no sound."""
    return decibels(frames.power[:, 3:].sum(axis=1) * frames.hz[1]) < MUTED_DB


def muted_between_sounds(muted: np.ndarray) -> bool:
    """Silence at either end does not count, since many recorders start with it."""
    return bool(np.trim_zeros(~muted).size > np.count_nonzero(~muted))


def in_pauses(frames: Spectra, rate: int, events: list[Span]) -> np.ndarray:
    clear, clearance = np.ones(len(frames.centres), bool), CLEARANCE_S * rate
    for start, end in events:
        clear &= (frames.centres < start - clearance) | (frames.centres > end + clearance)
    return clear


def quiet_spectrum(
    frames: Spectra, eligible: np.ndarray, muted: np.ndarray, peak_db: float, range_db: float
) -> dict[str, np.ndarray]:
    """The spectrum of the quietest eligible frames, up to `range_db` above the very quietest.

    Frames are ranked by their mean level in dB, so that a breath or a murmur rules a frame out
    even where a rumble is far louder. A little digital silence is passed over. Where there is
    much of it, it is the background, since whatever else a noise gate lets through is the person.
    """
    audible = eligible & ~ndimage.binary_dilation(muted)
    chosen = audible if audible.sum() >= max(FEWEST_AUDIBLE, (eligible & muted).sum()) else eligible
    if chosen.sum() < FEWEST_FRAMES:
        return {}
    bands = decibels(frames.in_bands(BAND_EDGES_HZ)[chosen])
    loudness = bands.mean(axis=1)
    lowest = np.sort(loudness)[FEWEST_FRAMES - 1]
    quietest = loudness <= np.clip(np.quantile(loudness, QUIET_SHARE), lowest, lowest + range_db)
    levels = bands[quietest].mean(axis=0)
    shape = ndimage.uniform_filter1d(levels, 3) - levels[MIDDLE_BANDS].mean()
    return {
        "levels": levels,
        "colour": levels - ndimage.uniform_filter1d(levels, COLOUR_BANDS, mode="nearest"),
        "shape": shape[::SHAPE_STEP],
        "depth": peak_db - decibels(np.median(frame_power(frames)[chosen][quietest])),
    }


def low_band(samples: np.ndarray, rate: int) -> np.ndarray:
    """The levels under 60 Hz. A low quantile passes over onsets and puffs of air."""
    frames = spectra(samples, rate, 0.25, steep=True)
    return np.quantile(decibels(frames.in_bands(LOW_EDGES_HZ)), 0.3, axis=0)


def loud_moments_turned_down(samples: np.ndarray, frames: Spectra, muted: np.ndarray) -> np.ndarray:
    """A tone goes on through the pauses, where neither a cough nor a heartbeat covers it."""
    if muted.all():
        return samples
    power = ndimage.maximum_filter1d(frame_power(frames), 3)
    ceiling = 4 * np.quantile(power[~muted], 0.2)
    gains = ceiling / np.maximum(power, ceiling)
    return samples * np.interp(np.arange(len(samples)), frames.centres, gains).astype(np.float32)
