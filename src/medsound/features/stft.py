"""DACNN's input: a 513 x 250 spectrogram."""

import numpy as np

from medsound.audio.pad import Clip
from medsound.features.extractor import Extractor
from medsound.features.spectra import db_below_peak, frames, power_spectra

FFT = 1024
FRAMES = 250
WINDOW_S = 0.01
FLOOR_DB = 100


class StftExtractor(Extractor):
    """The clip's middle 250 Hamming windows of 10 ms, half overlapping, in dB below its peak."""

    kind = "stft"

    def __call__(self, clips: list[Clip]) -> np.ndarray:
        return np.array([self._spectrogram(clip.samples) for clip in clips], np.float16)

    def _spectrogram(self, samples: np.ndarray) -> np.ndarray:
        window = round(WINDOW_S * self.rate)
        hop = window // 2
        samples = np.pad(samples, max(0, FRAMES * hop - len(samples) + 1) // 2)
        framed = frames(samples, window, hop)
        middle = framed[(len(framed) - FRAMES) // 2 :][:FRAMES]
        return db_below_peak(power_spectra(middle, np.hamming(window + 1)[:-1], FFT).T, FLOOR_DB)
