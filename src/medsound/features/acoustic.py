"""The 89 acoustic measures that DACNN's classical baselines read."""

from pathlib import Path
from typing import Any

import numpy as np
import parselmouth
from parselmouth.praat import call

from medsound.audio.pad import Clip
from medsound.audio.resampling import resample
from medsound.features.extractor import Extractor
from medsound.features.lpc import cepstra, line_spectral_pairs, lpc
from medsound.features.spectra import (
    FILTERS_FILE,
    db_below_peak,
    frames,
    mel_filters,
    power_spectra,
)

RATE = 16000
WINDOW, HOP, FFT = 512, 320, 1024
MEL_BANDS, MFCCS, LPC_ORDER = 40, 13, 12
PITCH_RANGE_HZ = (60, 600)
JITTERS = ["local", "local, absolute", "rap", "ppq5"]
SHIMMERS = ["local", "local_dB", "apq3", "apq5", "apq11"]
# Praat's defaults: all of the sound, periods of 0.1 to 20 ms that differ by up to a factor of 1.3.
PERIODS = (0, 0, 0.0001, 0.02, 1.3)
MAX_AMPLITUDE_FACTOR = 1.6


class AcousticExtractor(Extractor):
    """Measures of the recorded part of each clip, at 16 kHz. One that is undefined is NaN."""

    kind = "acoustic"
    clips_worth_workers = 150

    def __init__(self, rate: int, settings: dict[str, Any], folder: Path | None = None) -> None:
        super().__init__(rate, settings)
        self.top_hz = min(rate, RATE) / 2
        self.filters = mel_filters(RATE, FFT, MEL_BANDS, None, folder)

    def __call__(self, clips: list[Clip]) -> np.ndarray:
        sounds = (resample(clip.samples[clip.sound], self.rate, RATE) for clip in clips)
        return np.array([list(self.measure(sound).values()) for sound in sounds], np.float32)

    def save(self, folder: Path) -> None:
        super().save(folder)
        np.save(folder / FILTERS_FILE, self.filters)

    def measure(self, samples: np.ndarray) -> dict[str, float]:
        """The measures of samples at 16 kHz, by name."""
        samples = samples - samples.mean()
        framed = frames(samples, WINDOW, HOP)[1:-1]
        crossings = np.diff(np.signbit(framed)).mean(axis=1)
        energy_db = 10 * np.log10(np.square(framed).mean(axis=1) + 1e-12)
        power = power_spectra(framed, np.hamming(WINDOW), FFT)
        filters = lpc(power, LPC_ORDER)
        return {
            **_summary("zcr", crossings[:, None]),
            **_summary("energy", energy_db[:, None]),
            "energy_range": np.ptp(energy_db),
            **_log_perturbation(samples),
            **_summary("mfcc", db_below_peak(power @ self.filters.T, 80) @ _cosine_basis()),
            **_summary("lpcc", cepstra(filters)),
            **_summary("lsp", line_spectral_pairs(filters)),
        }


def _summary(name: str, values: np.ndarray) -> dict[str, float]:
    return {
        f"{name}{index}_{statistic}": value
        for statistic, row in (("mean", values.mean(axis=0)), ("std", values.std(axis=0)))
        for index, value in enumerate(row)
    }


def _cosine_basis() -> np.ndarray:
    """The first columns of the orthonormal DCT-II."""
    basis = np.cos(np.pi / MEL_BANDS * np.outer(np.arange(MEL_BANDS) + 0.5, np.arange(MFCCS)))
    return basis / np.linalg.norm(basis, axis=0)


def _log_perturbation(samples: np.ndarray) -> dict[str, float]:
    """Pitch, jitter and shimmer from Praat, as logarithms: they span orders of magnitude."""
    sound = parselmouth.Sound(samples.astype(float), RATE)
    pitch = sound.to_pitch_ac(0.02, PITCH_RANGE_HZ[0], pitch_ceiling=PITCH_RANGE_HZ[1])
    measures = perturbation(sound, pitch)
    return {f"log {name}": np.log(value + 1e-9) for name, value in measures.items()}


def perturbation(sound: parselmouth.Sound, pitch: parselmouth.Pitch) -> dict[str, float]:
    """The median pitch, and each jitter and shimmer, in Praat's own units."""
    pulses = call([sound, pitch], "To PointProcess (cc)")
    measures = {"pitch": call(pitch, "Get quantile", 0, 0, 0.5, "Hertz")}
    for kind in JITTERS:
        measures[f"jitter {kind}"] = call(pulses, f"Get jitter ({kind})", *PERIODS)
    return measures | {f"shimmer {kind}": value for kind, value in _shimmers(sound, pulses).items()}


def _shimmers(sound: parselmouth.Sound, pulses: parselmouth.Data) -> dict[str, float]:
    try:
        peaks = call([sound, pulses], "To AmplitudeTier (period)", *PERIODS)
    except parselmouth.PraatError:  # too few pulses
        return dict.fromkeys(SHIMMERS, np.nan)
    limits = (*PERIODS[2:4], MAX_AMPLITUDE_FACTOR)
    return {kind: call(peaks, f"Get shimmer ({kind})", *limits) for kind in SHIMMERS}
