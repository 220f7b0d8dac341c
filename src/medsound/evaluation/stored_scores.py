"""The scores in a table that the evaluate stage wrote."""

import numpy as np
import pandas as pd


def scores_in(table: pd.DataFrame, classes: list[str]) -> np.ndarray:
    """The probability of each class that has a margin, shaped (rows, margins)."""
    names = [f"score_{name}" for name in classes] if len(classes) > 2 else ["score"]
    return table[names].to_numpy(dtype=float)
