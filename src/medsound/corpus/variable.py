"""A typed column, in the form that models and figures use."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from medsound.corpus.kinds import Kind

MAX_CATEGORIES = 100


@dataclass(frozen=True)
class Variable:
    """A column as measurements (NaN where missing) or as categories (empty where missing)."""

    values: np.ndarray

    @classmethod
    def of(cls, cells: pd.Series, kind: Kind) -> "Variable":
        """From cells in the spelling that the filter stage stores."""
        if kind == "category":
            return cls(cells.to_numpy(dtype=str))
        return cls(np.array([float(cell or "nan") for cell in cells.tolist()]))

    @property
    def numeric(self) -> bool:
        return self.values.dtype.kind == "f"

    @property
    def known(self) -> np.ndarray:
        return ~np.isnan(self.values) if self.numeric else self.values != ""

    def take(self, rows: np.ndarray) -> "Variable":
        return Variable(self.values[rows])

    def levels(self, rows: np.ndarray | slice = slice(None)) -> list[str]:
        """The categories among `rows`, in an order that their spelling does not affect."""
        return sorted(map(str, set(self.values[rows]) - {""}), key=str.casefold)

    def codes(self, rows: np.ndarray | slice = slice(None)) -> np.ndarray:
        """Category numbers among those of `rows`, and -1 for any other."""
        return pd.Index(self.levels(rows), dtype=str).get_indexer(self.values)

    def standardised(self, rows: np.ndarray) -> np.ndarray:
        """Measurements scaled by those of `rows`."""
        seen = self.values[rows][self.known[rows]]
        if not seen.size:
            return np.full(len(self.values), np.nan)
        return (self.values - seen.mean()) / (seen.std() or 1)

    def design(self, rows: np.ndarray) -> np.ndarray:
        """Columns for a regression, learned from `rows`: a parabola, or one for each category."""
        if self.numeric:
            scaled = np.nan_to_num(self.standardised(rows)).clip(-4, 4)
            return np.column_stack([scaled, scaled**2 / 2, ~self.known])
        seen, counts = np.unique(np.char.lower(self.values[rows]), return_counts=True)
        commonest = seen[np.argsort(-counts, kind="stable")[:MAX_CATEGORIES]]
        return (np.char.lower(self.values)[:, None] == commonest).astype(float)
