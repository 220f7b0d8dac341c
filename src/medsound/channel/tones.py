"""Steady lines in the spectrum: mains hum, and the whine of a fan or a power supply."""

import numpy as np
from scipy import ndimage

from medsound.channel.columns import MAINS_HZ, TONE_EDGES_HZ
from medsound.channel.spectra import Spectra, decibels, ranges

AROUND_HZ = 25
HARMONICS = np.arange(2, 9)
CHANCE_DB = 12  # Noise alone seldom makes a line as high, however little of it there is.
LINE_SPACING_HZ = 50  # less than any voice's pitch


def steady_tones(long: Spectra) -> dict[str, np.ndarray]:
    """From frames of 1 s of `background.loud_moments_turned_down`."""
    levels, step_hz = decibels(long.power.mean(axis=0)), long.hz[1]
    heights = levels - ndimage.median_filter(levels, round(AROUND_HZ / step_hz) | 1)

    def at(hz: np.ndarray) -> np.ndarray:
        return heights[np.round(hz / step_hz).astype(int)]

    mains = np.array(MAINS_HZ)
    is_line = heights == ndimage.maximum_filter1d(heights, round(2 * LINE_SPACING_HZ / step_hz))
    lines = np.where(is_line, heights, 0)
    strongest = np.array([np.sort(lines[part])[-3:] for part in ranges(long.hz, TONE_EDGES_HZ)])
    return {
        "hum": at(mains),
        "hum_harmonics": at(mains[:, None] * HARMONICS).mean(axis=1),
        "tone": np.maximum(strongest[:, -1] - CHANCE_DB, 0),
        # A voice's harmonics come in rows, so the third highest line is nearly as high.
        "lone_tone": np.maximum(strongest[:, -1] - np.maximum(strongest[:, 0], 6) - CHANCE_DB, 0),
    }
