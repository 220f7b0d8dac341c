"""Intervals by resampling subjects.

A statistic is computed on all resamples at once, as *draws*: a vector whose first entry is the
figure for the data as they are. Two models' draws come from the same resamples, so their
difference is paired.
"""

import numpy as np

from medsound.protocol.ranking import ratio

DIGITS = 4


def subject_counts(subjects: np.ndarray, resamples: int, seed: int) -> np.ndarray:
    """How often each row's subject is drawn, shaped (rows, 1 + resamples)."""
    names, codes = np.unique(subjects, return_inverse=True)
    rng = np.random.default_rng(seed)
    counts = np.ones((1 + resamples, len(names)), np.uint8)
    for drawn in counts[1:]:
        drawn[:] = np.bincount(rng.integers(len(names), size=len(names)), minlength=len(names))
    return counts.T[codes]


def summarise(name: str, draws: np.ndarray) -> dict[str, float]:
    """The figure and its 95% percentile interval; nothing when it is undefined."""
    resampled = draws[1:][np.isfinite(draws[1:])]
    if not np.isfinite(draws[0]) or not resampled.size:
        return {}
    low, high = np.percentile(resampled, [2.5, 97.5])
    figures = {name: draws[0], f"{name}_low": low, f"{name}_high": high}
    return {key: round(float(value), DIGITS) for key, value in figures.items()}


def summarise_all(draws: dict[str, np.ndarray]) -> dict[str, float]:
    return {key: value for name in draws for key, value in summarise(name, draws[name]).items()}


def mean_of_defined(draws: list[np.ndarray]) -> np.ndarray:
    """The mean of several draws, such as each class's, over those that are not NaN."""
    return ratio(np.nansum(draws, axis=0), np.isfinite(draws).sum(axis=0))
