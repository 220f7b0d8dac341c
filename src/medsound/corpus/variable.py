"""A typed column, in the form that models and figures use."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np
import pandas as pd

from medsound.corpus.kinds import Kind

MAX_CATEGORIES = 100
INTERACTING_CATEGORIES = 3
KNOTS = np.array([0, -1, 1])  # in standard deviations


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

    def standardised(self, rows: np.ndarray | slice) -> np.ndarray:
        """Measurements scaled by those of `rows`."""
        seen = self.values[rows][self.known[rows]]
        if not seen.size:
            return np.full(len(self.values), np.nan)
        return (self.values - seen.mean()) / (seen.std() or 1)

    def design(self, rows: np.ndarray) -> np.ndarray:
        """Columns for a regression, learned from `rows`: a spline, or one for each category.

        The straight line, or the commonest category, comes first.
        """
        if self.numeric:
            scaled = np.nan_to_num(self.standardised(rows)).clip(-4, 4)
            bends = np.sqrt((scaled[:, None] - KNOTS) ** 2 + 0.25)
            return np.column_stack([scaled, bends, ~self.known])
        codes = np.unique(np.char.lower(self.values), return_inverse=True)[1]
        seen, counts = np.unique(codes[rows], return_counts=True)
        commonest = seen[np.argsort(-counts, kind="stable")[:MAX_CATEGORIES]]
        # The factor sets two categories about as far apart as a high and a low z-score.
        return 2.0 * (codes[:, None] == commonest)


def joint_design(variables: Sequence[Variable], rows: np.ndarray) -> np.ndarray:
    """Each variable's columns, and products that let one's effect depend on another."""
    designs = [variable.design(rows) for variable in variables]
    leading = [
        design[:, : 2 if variable.numeric else min(design.shape[1] - 1, INTERACTING_CATEGORIES)]
        for variable, design in zip(variables, designs, strict=True)
    ]
    centred = [design - design[rows].mean(axis=0) for design in leading]
    products = [
        (first[:, :, None] * second[:, None]).reshape(len(first), -1) / 2
        for first, second in combinations(centred, 2)
    ]
    return np.hstack([*designs, *products])
