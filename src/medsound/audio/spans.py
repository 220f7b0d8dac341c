"""Stretches of samples."""

import numpy as np

Span = tuple[int, int]  # the first sample, and one past the last


def merged(spans: list[Span]) -> list[Span]:
    """Sorted spans, with those that overlap joined."""
    joined: list[Span] = []
    for start, end in spans:
        overlaps = joined and start < joined[-1][1]
        joined.append((joined.pop()[0] if overlaps else start, end))
    return joined


def highest_nearby(values: np.ndarray, spans: list[Span], reach: float) -> np.ndarray:
    """For each of the sorted spans, the highest value of those that start within `reach` of it."""
    starts = np.array([start for start, _ in spans])
    firsts, lasts = np.searchsorted(starts, [starts - reach, starts + reach])
    return np.array([values[first:last].max() for first, last in zip(firsts, lasts, strict=True)])
