"""Marks that the channel leaves on the sound itself, and that no person can make."""

import numpy as np
from scipy import fft, ndimage

from medsound.channel.columns import (
    FLOOR_RIPPLE_EDGES_HZ,
    HOLE_EDGES_HZ,
    NATURAL_PILES,
    RIPPLE_EDGES_HZ,
)
from medsound.channel.spectra import Spectra, decibels, ranges, spectra

CLIFF_DB = 25  # within a third of an octave
FADE_DB = 60
HARMONIC_SPACING_HZ = 200
PASSBAND = 0.88  # Every resampler and converter cuts off above this share of the whole band.
HOLE_DB = 20
HOLE_WIDTH_HZ = 400
AMPLITUDE_STEPS = 40
RIPPLE_HZ = 60
RIPPLE_DB = 8
RAMP_S = 0.02


def band_ends_hz(frames: Spectra) -> np.ndarray:
    """Where the spectrum falls off a cliff for good, and where it has faded away."""
    levels, hz = decibels(frames.power.mean(axis=0)), frames.hz
    # Harmonics may end where the channel does not, so only the noise between them counts.
    levels = ndimage.grey_opening(levels, round(HARMONIC_SPACING_HZ / hz[1]) | 1)
    outline = np.maximum.accumulate(levels[::-1])[::-1]
    drops = np.where(hz > 500, outline - np.interp(hz * 2 ** (1 / 3), hz, outline), 0)
    cliff_hz = hz[np.argmax(outline < outline[drops.argmax()] - drops.max() / 2)]
    fade_hz = hz[np.count_nonzero(outline >= outline[0] - FADE_DB) - 1]
    ends_hz = np.array([cliff_hz if drops.max() >= CLIFF_DB else hz[-1], fade_hz])
    return np.where(ends_hz < PASSBAND * hz[-1], ends_hz, hz[-1])


def holes(samples: np.ndarray, rate: int) -> np.ndarray:
    """The share of moments at which a narrow band drops out, as it does in a starved codec."""
    if rate / 2 <= HOLE_EDGES_HZ[0] + HOLE_WIDTH_HZ:
        return np.empty(0)
    frames = spectra(samples, rate, 0.016)
    edges_hz = np.arange(HOLE_EDGES_HZ[0], HOLE_EDGES_HZ[-1] + 1, HOLE_WIDTH_HZ)
    levels = decibels(frames.in_bands(edges_hz))
    if len(levels) < 5:
        return np.empty(0)
    levels -= np.median(levels, axis=1, keepdims=True)
    shares = (np.minimum(levels[:-4], levels[4:]) - levels[2:-2] > HOLE_DB).mean(axis=0)
    starts = np.searchsorted(edges_hz, HOLE_EDGES_HZ[:-1])
    return np.array([part.mean() for part in np.split(shares, starts[1:]) if len(part)])


def clipping(samples: np.ndarray, peak: float) -> np.ndarray:
    """How far the samples pile up near their peak, in dB, whether or not that is full scale."""
    steps = (np.abs(samples) * (0.9999 * AMPLITUDE_STEPS / peak)).astype(np.intp)
    counts = np.bincount(steps, minlength=AMPLITUDE_STEPS)[AMPLITUDE_STEPS // 2 :] + 3
    pile = (counts / np.minimum.accumulate(counts))[len(counts) // 2 :].max()
    return decibels(np.maximum(pile / NATURAL_PILES, 1))


def ripple(first: np.ndarray, second: np.ndarray, rate: int) -> np.ndarray:
    """How alike the fine ripple is in the spectra of two stretches of the sound.

    Reflections give every sound in a room the same ripple, while the noise of a cough or a voice
    has a new one each time. Unlike the rate of decay, this hardly follows a cough's length.
    """
    size = fft.next_fast_len(max(len(first), len(second), rate // 2), real=True)
    powers = [np.abs(fft.rfft(_ramped(stretch, rate), size)) ** 2 for stretch in (first, second)]
    return _likeness(np.array(powers) / size / rate, fft.rfftfreq(size, 1 / rate), RIPPLE_EDGES_HZ)


def floor_ripple(long: Spectra) -> np.ndarray:
    """The same between the background's two halves, which leave out the frame that joins them."""
    half = (len(long.power) - 1) // 2
    if not half:
        return np.empty(0)
    powers = np.array([long.power[:half].mean(axis=0), long.power[-half:].mean(axis=0)])
    return _likeness(powers, long.hz, FLOOR_RIPPLE_EDGES_HZ)


def _ramped(stretch: np.ndarray, rate: int) -> np.ndarray:
    ramp = np.arange(len(stretch), dtype=np.float32) / np.float32(RAMP_S * rate)
    return stretch * np.sin(np.pi / 2 * np.minimum(np.minimum(ramp, ramp[::-1]), 1)) ** 2


def _likeness(powers: np.ndarray, hz: np.ndarray, edges_hz: np.ndarray) -> np.ndarray:
    """The correlation of two spectra's ripples in each range, with strong lines cut short."""
    levels = decibels(powers)
    around = ndimage.uniform_filter1d(levels, round(RIPPLE_HZ / hz[1]))
    ripples = np.clip(levels - around, -RIPPLE_DB, RIPPLE_DB)
    pairs = [ripples[:, part] for part in ranges(hz, edges_hz)]
    return np.array([a @ b / (np.linalg.norm(a) * np.linalg.norm(b) + 1e-3) for a, b in pairs])
