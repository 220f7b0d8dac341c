"""Short-time spectra, shared by the kinds of feature."""

from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

FILTERS_FILE = "mel_filters.npy"
SPECTRUM_BANDS = 96  # of the long-term spectrum that opens a profile


def frames(samples: np.ndarray, window: int, hop: int) -> np.ndarray:
    """Frames centred on every `hop`-th sample, shaped (frames, window), zero past the ends."""
    return sliding_window_view(np.pad(samples, (window // 2, window - window // 2)), window)[::hop]


def power_spectra(framed: np.ndarray, taper: np.ndarray, fft: int) -> np.ndarray:
    """Shaped (frames, fft // 2 + 1)."""
    # With a norm, NumPy stays in single precision, which is faster.
    spectra = np.fft.rfft(framed * (fft * taper).astype(np.float32), fft, norm="forward")
    return np.square(spectra.real) + np.square(spectra.imag)


def fourier_basis(taper: np.ndarray, fft: int) -> np.ndarray:
    """What a frame is multiplied by for its spectrum's two parts, shaped (2, bins, window)."""
    spectra = np.fft.rfft(np.diag(taper), fft).T
    return np.array([spectra.real, spectra.imag])


def band_means(hz: np.ndarray, edges: Sequence[float] | np.ndarray) -> np.ndarray:
    """The matrix that averages frequencies within each band, shaped (frequencies, bands)."""
    means = np.zeros((len(hz), len(edges) - 1), np.float32)
    for band, (first, last) in enumerate(pairwise(np.searchsorted(hz, edges).tolist())):
        means[first:last, band] = 1 / max(last - first, 1)
    return means


def decibels(power: np.ndarray) -> np.ndarray:
    return 10 * np.log10(power + 1e-14)


def db_below_peak(power: np.ndarray, floor_db: float) -> np.ndarray:
    relative = power / (power.max() or 1)
    return 10 * np.log10(np.maximum(relative, 10 ** (-floor_db / 10)))


def mel_filters(
    rate: int, fft: int, bands: int, max_hz: float | None, folder: Path | None
) -> np.ndarray:
    """librosa's filter bank, shaped (bands, bins); the saved one when there is a `folder`."""
    if folder:
        return np.load(folder / FILTERS_FILE)
    from librosa.filters import mel  # takes a second, which prediction is spared

    return mel(sr=rate, n_fft=fft, n_mels=bands, fmax=max_hz)
