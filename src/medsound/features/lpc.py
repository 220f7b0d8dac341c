"""Linear prediction and what is derived from it, for many frames at once."""

from functools import cache

import numpy as np
from numpy.polynomial.chebyshev import cheb2poly


def lpc(power: np.ndarray, order: int) -> np.ndarray:
    """The all-pole filters 1 + a1/z + ... of (frames, bins) power spectra: (frames, order + 1)."""
    correlation = np.fft.irfft(power.astype(float))[:, : order + 1]
    correlation[:, 0] = correlation[:, 0] * (1 + 1e-7) + 1e-20  # keeps a pure tone solvable
    lags = abs(np.arange(order)[:, None] - np.arange(order))
    predictors = np.linalg.solve(correlation[:, lags], correlation[:, 1:, None])[..., 0]
    return np.hstack([np.ones((len(power), 1)), -predictors])


def cepstra(filters: np.ndarray) -> np.ndarray:
    """The LPCCs c1 to c_order of each filter."""
    result = np.zeros_like(filters)
    for n in range(1, filters.shape[1]):
        k = np.arange(1, n)
        result[:, n] = -filters[:, n] - (k / n * result[:, k] * filters[:, n - k]).sum(axis=1)
    return result[:, 1:]


def line_spectral_pairs(filters: np.ndarray) -> np.ndarray:
    """The line spectral frequencies of each filter of even order, ascending, in radians."""
    extended = np.pad(filters, ((0, 0), (0, 1)))
    half = (filters.shape[1] - 1) // 2
    signs = (-1) ** np.arange(extended.shape[1])
    # Without their roots at 0 and pi, the sum and the difference are Chebyshev series in cos(w).
    total = signs * np.cumsum(signs * (extended + extended[:, ::-1]), axis=1)
    difference = np.cumsum(extended - extended[:, ::-1], axis=1)
    series = np.stack([total, difference], axis=1)[..., half::-1] * np.r_[1, [2] * half]
    powers = series @ _chebyshev_to_powers(half)
    companions = np.tile(np.eye(half, k=-1), (len(filters), 2, 1, 1))
    companions[:, :, 0] = -powers[..., -2::-1] / powers[..., -1:]
    cosines = np.linalg.eigvals(companions).real.clip(-1, 1)
    return np.sort(np.arccos(cosines).reshape(len(filters), -1))


@cache
def _chebyshev_to_powers(degree: int) -> np.ndarray:
    rows = [cheb2poly(row) for row in np.eye(degree + 1)]
    return np.array([np.pad(row, (0, degree + 1 - len(row))) for row in rows])
