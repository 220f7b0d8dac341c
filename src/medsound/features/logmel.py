"""Log-mel spectrograms."""

from pathlib import Path
from typing import Any

import numpy as np

from medsound.audio.pad import Clip
from medsound.features.extractor import Extractor
from medsound.features.spectra import (
    FILTERS_FILE,
    db_below_peak,
    frames,
    mel_filters,
    power_spectra,
)
from medsound.settings import LogMel


class LogMelExtractor(Extractor):
    """dB below the clip's peak, shaped (bands, frames); within 0.05 dB of librosa's as float16."""

    kind = "logmel"

    def __init__(self, rate: int, settings: dict[str, Any], folder: Path | None = None) -> None:
        super().__init__(rate, settings)
        self.mel = LogMel(**settings)
        self.filters = mel_filters(rate, self.mel.fft, self.mel.bands, self.mel.max_hz, folder)
        self.taper = np.hanning(self.mel.window + 1)[:-1]

    def __call__(self, clips: list[Clip]) -> np.ndarray:
        return np.array([self._log_mel(clip.samples) for clip in clips], np.float16)

    def save(self, folder: Path) -> None:
        super().save(folder)
        np.save(folder / FILTERS_FILE, self.filters)

    def _log_mel(self, samples: np.ndarray) -> np.ndarray:
        framed = frames(samples, self.mel.window, self.mel.hop)
        sounding = framed.any(axis=1)  # most of a padded cough is zeros
        power = np.zeros((self.mel.bands, len(framed)), np.float32)
        power[:, sounding] = (
            self.filters @ power_spectra(framed[sounding], self.taper, self.mel.fft).T
        )
        return db_below_peak(power, self.mel.floor_db)
