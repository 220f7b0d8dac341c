"""Measures of a sound that repeats, such as a heartbeat, which no steady filter changes.

Every band's level is taken relative to its own median. A stethoscope's colour then cancels, and
what remains is how the sound rises and falls through each cycle.
"""

from itertools import pairwise

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import signal

from medsound.audio.pad import Clip
from medsound.features.extractor import Extractor
from medsound.features.spectra import band_means, decibels, power_spectra

EDGES_HZ = np.array([20, 40, 60, 85, 120, 160, 210, 280, 370, 480, 620, 800])
BEAT_BANDS = slice(0, 5)
WINDOW_S, FRAMES_PER_S = 0.05, 100
SHORTEST_S, LOUDEST_DB = 2, 30
RANGE_DB = 70  # Under this, a band holds only the rounding of the samples.
# In frames: from 36 to 150 beats a minute, and the times from the first sound to the second.
PERIODS, SYSTOLES = (40, 166), (20, 45)
SOUND = 6  # on each side of a heart sound's middle
SYSTOLE_PARTS, DIASTOLE_PARTS = 2, 3


class BeatsExtractor(Extractor):
    kind = "beats"
    clips_worth_workers = 1500

    def __call__(self, clips: list[Clip]) -> np.ndarray:
        return np.array([self._measure(clip.samples) for clip in clips], np.float32)

    def _measure(self, samples: np.ndarray) -> np.ndarray:
        """Each band's level in each phase of the cycle, how well it repeats, and the timing.

        The levels' spread and their modulation are left out, since they follow the noise floor.
        """
        levels = _relative_levels(samples, self.rate)
        envelope = levels[:, BEAT_BANDS].mean(axis=1).clip(0, LOUDEST_DB)
        period, systole, regularity = _timing(envelope)
        firsts = _first_sounds(envelope, period, systole)
        phases = np.median(_phase_levels(levels, firsts, systole), axis=0)
        scaled = (levels - levels.mean(axis=0)) / (levels.std(axis=0) + 1e-6)
        repeating = (scaled[period:] * scaled[:-period]).mean(axis=0)
        intervals = np.log(np.diff(firsts)) if len(firsts) > 2 else np.zeros(2)
        timing = np.log([period, systole, abs(np.diff(intervals)).mean() + 0.01])
        return np.concatenate([phases.ravel(), repeating, timing, [regularity]])


def _relative_levels(samples: np.ndarray, rate: int) -> np.ndarray:
    """Each band's level over its own median in dB, shaped (frames, bands)."""
    window = round(WINDOW_S * rate)
    samples = np.pad(samples, (0, max(0, SHORTEST_S * rate - len(samples))), "wrap")
    framed = sliding_window_view(samples - samples.mean(), window)[:: rate // FRAMES_PER_S]
    power = power_spectra(framed, np.hanning(window), 2 * window)
    bands = power @ band_means(np.fft.rfftfreq(2 * window, 1 / rate), EDGES_HZ)
    levels = decibels(bands / (bands.mean(axis=0).max() or 1) + 10 ** (-RANGE_DB / 10))
    return levels - np.median(levels, axis=0)


def _timing(envelope: np.ndarray) -> tuple[int, int, float]:
    """The period and the systole in frames, and how alike one cycle is to the next."""
    centred = envelope - envelope.mean()
    likeness = np.correlate(centred, centred, "full")[len(centred) - 1 :]
    likeness /= likeness[0] or 1
    period = PERIODS[0] + int(likeness[slice(*PERIODS)].argmax())
    longest = min(SYSTOLES[1], period // 2) + 1
    systole = SYSTOLES[0] + int(likeness[SYSTOLES[0] : longest].argmax())
    return period, systole, float(likeness[period])


def _first_sounds(envelope: np.ndarray, period: int, systole: int) -> np.ndarray:
    """The frames at which a sound is followed by another one systole later."""
    smooth = np.convolve(envelope, np.hanning(7), "same")
    pairs = np.sqrt(smooth[:-systole]) + np.sqrt(smooth[systole:])
    return signal.find_peaks(pairs, distance=0.7 * period)[0]


def _phase_levels(levels: np.ndarray, firsts: np.ndarray, systole: int) -> np.ndarray:
    """The levels in both sounds and in each part of the pauses, shaped (beats, phases, bands)."""
    sums, beats = np.vstack([0 * levels[:1], levels.cumsum(axis=0)]), []
    for first, following in pairwise(firsts):
        second = first + systole
        last = max(following - SOUND, second + SOUND + DIASTOLE_PARTS)
        edges = [
            first - SOUND / 2,
            *np.linspace(first + SOUND, second - SOUND, SYSTOLE_PARTS + 1),
            *np.linspace(second + SOUND, last, DIASTOLE_PARTS + 1),
        ]
        cuts = np.clip(edges, 0, len(levels)).astype(int)
        beats.append(np.diff(sums[cuts], axis=0) / np.maximum(np.diff(cuts), 1)[:, None])
    return np.array(beats or np.zeros((1, 2 + SYSTOLE_PARTS + DIASTOLE_PARTS, levels.shape[1])))
