"""Spectrograms as models of format 1 computed them.

Today's graphs round differently in the quietest cells, which would move a score's fourth digit.
"""

from pathlib import Path
from typing import Any

import numpy as np

from medsound.audio.pad import Clip
from medsound.config.schema import LogMel
from medsound.features.extractor import Extractor
from medsound.features.spectra import FILTERS_FILE, db_below_peak, frames, power_spectra


class LogMelByFft(Extractor):
    def __init__(self, rate: int, settings: dict[str, Any], folder: Path) -> None:
        super().__init__(rate, settings)
        self.mel, self.filters = LogMel(**settings), np.load(folder / FILTERS_FILE)

    def __call__(self, clips: list[Clip]) -> np.ndarray:
        mel, taper = self.mel, np.hanning(self.mel.window + 1)[:-1]
        framed = (frames(clip.samples, mel.window, mel.hop) for clip in clips)
        powers = (self.filters @ power_spectra(rows, taper, mel.fft).T for rows in framed)
        return np.array([db_below_peak(power, mel.floor_db) for power in powers], np.float16)


class StftByFft(Extractor):
    def __call__(self, clips: list[Clip]) -> np.ndarray:
        return np.array([self._spectrogram(clip.samples) for clip in clips], np.float16)

    def _spectrogram(self, samples: np.ndarray) -> np.ndarray:
        window, count = round(0.01 * self.rate), 250
        padded = np.pad(samples, max(0, count * (window // 2) - len(samples) + 1) // 2)
        framed = frames(padded, window, window // 2)
        middle = framed[(len(framed) - count) // 2 :][:count]
        return db_below_peak(power_spectra(middle, np.hamming(window + 1)[:-1], 1024).T, 100)
