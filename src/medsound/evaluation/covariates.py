"""Models that hear no audio: how much of the label the table and the file headers give away."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from medsound.corpus.cohort import Cohort, Fit
from medsound.corpus.recordings import column
from medsound.corpus.values import categories, is_numeric, numbers
from medsound.settings import Attribute
from medsound.training.examples import against_the_rest, subject_weights

FILE_PROPERTIES = ["sample rate", "recording length"]
MAX_CATEGORIES = 100

Scores = dict[str, np.ndarray]  # by fit: margins shaped (units, margins), NaN where not scored


@dataclass(frozen=True)
class Variable:
    """A column as measurements (NaN where missing) or as categories (empty where missing)."""

    values: np.ndarray

    @classmethod
    def read(cls, cells: pd.Series, *, numeric: bool | None = None) -> "Variable":
        numeric = is_numeric(cells) if numeric is None else numeric
        return cls(numbers(cells) if numeric else categories(cells).to_numpy(dtype=str))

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


def read_covariates(cohort: Cohort, names: list[str]) -> dict[str, Variable]:
    return {name: Variable.read(column(cohort.units, name, "data.covariates")) for name in names}


def read_attributes(cohort: Cohort, attributes: dict[str, Attribute]) -> dict[str, Variable]:
    return {
        name: Variable.read(
            column(cohort.units, attribute.column, f"train.attributes.{name}"),
            numeric=attribute.kind == "continuous",
        )
        for name, attribute in attributes.items()
    }


def file_properties(cohort: Cohort) -> dict[str, Variable]:
    rates = Variable(cohort.quality["sample_rate"].to_numpy(dtype=str))
    lengths = Variable(np.log(cohort.quality["duration_s"].to_numpy(dtype=float)))
    return dict(zip(FILE_PROPERTIES, (rates, lengths), strict=True))


def fit_covariates(cohort: Cohort, variables: list[Variable]) -> Scores:
    """The margins of a logistic regression on `variables`, in every fit."""
    return {fit.name: _margins(cohort, variables, fit) for fit in cohort.fits}


def _margins(cohort: Cohort, variables: list[Variable], fit: Fit) -> np.ndarray:
    from sklearn.linear_model import LogisticRegression

    design = np.hstack([variable.design(fit.train) for variable in variables])
    weights = subject_weights(cohort.subjects[fit.train])
    truths = against_the_rest(cohort.labels[fit.train], len(cohort.classes))
    models = [
        LogisticRegression(max_iter=1000).fit(design[fit.train], t, weights) for t in truths.T
    ]
    # Summed row by row, so that equal covariates give exactly equal scores.
    return np.column_stack([(design * model.coef_).sum(axis=1) for model in models])
