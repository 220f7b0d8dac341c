"""What may be said of a column in metrics and reports: nothing that rests on under ten people."""

import numpy as np
import pandas as pd

MIN_SUBJECTS = 10


def common_levels(values: np.ndarray, subjects: np.ndarray) -> list[str]:
    """The categories that enough subjects have to be named, the commonest first."""
    sizes = pd.Series(subjects).groupby(values).nunique().drop("", errors="ignore")
    return list(sizes[sizes >= MIN_SUBJECTS].sort_values(ascending=False, kind="stable").index)


def blurred_quantiles(values: np.ndarray, subjects: np.ndarray, shares: list[float]) -> list[float]:
    """Each quantile as the mean of the ten subjects nearest to it, so that it is no one's value.

    There are none for fewer subjects. NaN is left out.
    """
    ordered = np.sort(pd.Series(values).groupby(subjects).mean().dropna())
    if (spare := len(ordered) - MIN_SUBJECTS) < 0:
        return []
    firsts = np.clip(np.array(shares) * len(ordered) - MIN_SUBJECTS / 2, 0, spare).astype(int)
    return [coarse(ordered[first:][:MIN_SUBJECTS].mean(), ordered.std()) for first in firsts]


def coarse(value: float, spread: float) -> float:
    """Rounded to the digits that matter beside the column's spread."""
    return round(float(value), 2 - int(np.floor(np.log10(spread)))) if spread else float(value)
