"""Linear prediction and what is derived from it, for many frames at once."""

import numpy as np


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
    """The `order` line spectral frequencies of each filter, ascending, in radians."""
    extended = np.pad(filters, ((0, 0), (0, 1)))
    polynomials = np.stack([extended + extended[:, ::-1], extended - extended[:, ::-1]], axis=1)
    size = filters.shape[1]
    companions = np.tile(np.eye(size, k=-1), (len(filters), 2, 1, 1))
    companions[:, :, 0] = -polynomials[:, :, 1:]
    angles = np.sort(abs(np.angle(np.linalg.eigvals(companions))).reshape(len(filters), -1))
    return angles[:, 1:-1:2]  # roots come in conjugate pairs, beside one each at 0 and pi
