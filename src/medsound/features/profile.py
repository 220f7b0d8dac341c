"""A profile of a sustained sound: its spectrum, and how steady and harmonic each band is."""

from functools import cache
from itertools import pairwise

import numpy as np
import parselmouth
from numpy.lib.stride_tricks import sliding_window_view

from medsound.audio.pad import Clip
from medsound.audio.resampling import resample
from medsound.features.extractor import Extractor
from medsound.features.spectra import SPECTRUM_BANDS, band_means, decibels, power_spectra

# Below any voice there is only the room and mains hum, and those can give the clinic away.
LOWEST_HZ = 70
PITCH_RANGE_HZ = (60, 600)
SHORTEST_S = 0.4
LONG_WINDOW_S, SHORT_WINDOW_S = 0.082, 0.010
FLUX_BANDS, HARMONIC_BANDS, MODULATION_BANDS = 32, 12, 8
MODULATION_EDGES_HZ = (2, 8, 18, 40, 75, 150, 260, 390)
PITCH_RATE, PITCH_STEP_S = 16000, 0.005
PITCH_LAGS = (1, 2, 4, 8, 16)
TREMOR_EDGES_HZ = (0.2, 1.5, 3, 5, 8, 12, 20, 40, 80)
PITCH_MEASURES = 8 + 2 * len(PITCH_LAGS) + len(TREMOR_EDGES_HZ) - 1


class ProfileExtractor(Extractor):
    """Statistics over time of the recorded part of each clip, whatever its gain.

    The first `SPECTRUM_BANDS` values are its long-term spectrum in dB.
    """

    kind = "profile"
    clips_worth_workers = 100

    def __call__(self, clips: list[Clip]) -> np.ndarray:
        return np.array([self._profile(clip.samples[clip.sound]) for clip in clips], np.float32)

    def _profile(self, sound: np.ndarray) -> np.ndarray:
        rate = self.rate
        sound = np.pad(
            sound - sound.mean(), (0, max(0, int(SHORTEST_S * rate) - len(sound))), "reflect"
        )
        power, hz = _spectra(sound, rate, LONG_WINDOW_S)
        power[:, hz < LOWEST_HZ] = 0
        power = power / power.sum(axis=1).mean() + 1e-14
        levels = decibels(power @ band_means(hz, _mel_edges(FLUX_BANDS, rate)))
        parts = [
            decibels(power.mean(axis=0) @ band_means(hz, _mel_edges(SPECTRUM_BANDS, rate))),
            abs(levels[2:] - levels[:-2]).mean(axis=0),
            band_noisiness(power[::2], rate),
            modulation_spectra(sound, rate).ravel(),
            pitch_steadiness(resample(sound, rate, PITCH_RATE)),
        ]
        return np.concatenate(parts)


def band_noisiness(power: np.ndarray, rate: int) -> np.ndarray:
    """The log of each band's aperiodic share: its mean, spread and first and last deciles."""
    bands = _waves(power.shape[1], rate)
    correlations = np.stack([power[:, bins] @ waves for bins, waves in bands], axis=1)
    periodic = correlations[..., 1:].max(axis=2) / correlations[..., 0]
    noise = np.log(1.001 - periodic.clip(0, 1))
    return np.concatenate(
        [noise.mean(axis=0), noise.std(axis=0), *np.percentile(noise, [10, 90], 0)]
    )


@cache
def _waves(bins: int, rate: int) -> list[tuple[slice, np.ndarray]]:
    """Each band's bins, and what takes their power to its autocorrelation.

    That is at no lag, and then at each lag of a pitch, where the window's own decay is undone.
    """
    window = 2 * (bins - 1)
    lags = np.r_[0, rate // PITCH_RANGE_HZ[1] : rate // PITCH_RANGE_HZ[0]]
    taper = np.fft.irfft(abs(np.fft.rfft(np.hanning(window))) ** 2)
    waves = np.cos(2 * np.pi / window * np.outer(np.arange(bins), lags)) * taper[0] / taper[lags]
    waves[-1] /= 2  # The highest bin has no mirror image.
    edges = np.searchsorted(np.fft.rfftfreq(window, 1 / rate), _mel_edges(HARMONIC_BANDS, rate))
    return [(slice(*ends), waves[slice(*ends)].astype(np.float32)) for ends in pairwise(edges)]


def modulation_spectra(sound: np.ndarray, rate: int) -> np.ndarray:
    """How much each band's level swings at each speed, in dB, shaped (bands, speeds)."""
    power, hz = _spectra(sound, rate, SHORT_WINDOW_S)
    edges = np.maximum(_mel_edges(MODULATION_BANDS, rate), 2 / SHORT_WINDOW_S)
    levels = decibels(power / power.mean() @ band_means(hz, edges)).T
    frame_rate = 8 / SHORT_WINDOW_S
    swings, speeds = _spectra(levels - levels.mean(axis=1, keepdims=True), frame_rate, 0.32)
    return decibels(swings.mean(axis=1) @ band_means(speeds, MODULATION_EDGES_HZ))


def pitch_steadiness(sound: np.ndarray) -> np.ndarray:
    """The pitch, its spread, its changes over several lags, and its tremor; NaN when unvoiced."""
    low, high = PITCH_RANGE_HZ
    praat = parselmouth.Sound(sound.astype(float), PITCH_RATE)
    track = praat.to_pitch_ac(PITCH_STEP_S, low, pitch_ceiling=high).selected_array
    voiced = track["frequency"] > 0
    if voiced.sum() <= max(PITCH_LAGS):
        return np.full(PITCH_MEASURES, np.nan)
    pitch = np.log(track["frequency"][voiced])
    drift = pitch - np.median(pitch)
    changes = [np.percentile(abs(drift[lag:] - drift[:-lag]), [50, 90]) for lag in PITCH_LAGS]
    size = max(1024, len(drift))
    tremor = power_spectra(drift.clip(-0.1, 0.1), np.hanning(len(drift)), size) / len(drift)
    small = [
        np.percentile(abs(drift), [50, 90, 100]),
        *changes,
        np.percentile(1 - track["strength"][voiced], [10, 50, 90]).clip(1e-4),
        np.sqrt(tremor @ band_means(np.fft.rfftfreq(size, PITCH_STEP_S), TREMOR_EDGES_HZ)),
    ]
    return np.concatenate([[np.median(pitch), voiced.mean()], np.log(np.concatenate(small) + 1e-6)])


def _spectra(samples: np.ndarray, rate: float, window_s: float) -> tuple[np.ndarray, np.ndarray]:
    """Power spectra of whole frames an eighth of a window apart, and their frequencies."""
    window = 16 * round(window_s * rate / 16)
    framed = sliding_window_view(samples, window, axis=-1)[..., :: window // 8, :]
    return power_spectra(framed, np.hanning(window), window), np.fft.rfftfreq(window, 1 / rate)


@cache
def _mel_edges(bands: int, rate: int) -> np.ndarray:
    return np.geomspace(LOWEST_HZ + 300, rate / 2 + 300, bands + 1) - 300
