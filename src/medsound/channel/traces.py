"""Marks that the channel leaves on the sound itself, and that no person can make."""

import numpy as np
from scipy import fft, ndimage

from medsound.channel.columns import HOLE_EDGES_HZ, RIPPLE_EDGES_HZ
from medsound.channel.spectra import Spectra, decibels, ranges, spectra

CLIFF_DB = 25  # within a third of an octave
FADE_DB = 60
HOLE_DB = 20
HOLE_WIDTH_HZ = 400
AMPLITUDE_STEPS = 40
NATURAL_PILE = 3  # A steady waveform lingers near its crests, too.
RIPPLE_HZ = 60


def band_ends_hz(frames: Spectra) -> tuple[float, float]:
    """Where the spectrum falls off a cliff for good, and where it has faded away."""
    levels, hz = decibels(frames.power.mean(axis=0)), frames.hz
    # Taking the highest level from each frequency upwards fills the gaps between harmonics.
    outline = np.maximum.accumulate(levels[::-1])[::-1]
    drops = np.where(hz > 500, outline - np.interp(hz * 2 ** (1 / 3), hz, outline), 0)
    cliff_hz = hz[-1]
    if drops.max() >= CLIFF_DB:
        cliff_hz = hz[np.argmax(outline < outline[drops.argmax()] - drops.max() / 2)]
    return cliff_hz, hz[np.count_nonzero(outline >= outline[0] - FADE_DB) - 1]


def holes(samples: np.ndarray, rate: int) -> np.ndarray:
    """The share of moments at which a narrow band drops out, as it does in a starved codec."""
    frames = spectra(samples, rate, 0.016)
    edges_hz = np.arange(HOLE_EDGES_HZ[0], HOLE_EDGES_HZ[-1] + 1, HOLE_WIDTH_HZ)
    levels = decibels(frames.in_bands(edges_hz))
    if len(levels) < 5:
        return np.empty(0)
    levels -= np.median(levels, axis=1, keepdims=True)
    shares = (np.minimum(levels[:-4], levels[4:]) - levels[2:-2] > HOLE_DB).mean(axis=0)
    starts = np.searchsorted(edges_hz, HOLE_EDGES_HZ[:-1])
    return np.array([part.mean() for part in np.split(shares, starts[1:]) if len(part)])


def clipping(samples: np.ndarray, peak: float) -> float:
    """How far the samples pile up near their peak, in dB, whether or not that is full scale."""
    steps = (np.abs(samples) * (0.9999 * AMPLITUDE_STEPS / peak)).astype(np.intp)
    counts = np.bincount(steps, minlength=AMPLITUDE_STEPS)[AMPLITUDE_STEPS // 2 :] + 3
    pile = (counts / np.minimum.accumulate(counts))[len(counts) // 2 :].max()
    return float(decibels(max(pile / NATURAL_PILE, 1)))


def ripple(first: np.ndarray, second: np.ndarray, rate: int) -> np.ndarray:
    """How alike the fine ripple is in the spectra of two stretches of one recording.

    Reflections give every sound in a room the same ripple, while the noise of a cough or a voice
    has a new one each time. Unlike the rate of decay, this does not follow a cough's length.
    """
    size = fft.next_fast_len(max(len(first), len(second), rate // 2), real=True)
    ripples = []
    for stretch in (first, second):
        ramp = np.arange(len(stretch), dtype=np.float32) / np.float32(0.02 * rate)
        fades = np.sin(np.pi / 2 * np.minimum(np.minimum(ramp, ramp[::-1]), 1)) ** 2
        levels = decibels(np.square(np.abs(fft.rfft(stretch * fades, size))) / size / rate)
        around = ndimage.uniform_filter1d(levels, round(RIPPLE_HZ * size / rate))
        ripples.append(np.clip(levels - around, -8, 8))
    parts = [
        [r[part] for r in ripples] for part in ranges(fft.rfftfreq(size, 1 / rate), RIPPLE_EDGES_HZ)
    ]
    return np.array([a @ b / (np.linalg.norm(a) * np.linalg.norm(b) + 1e-6) for a, b in parts])
