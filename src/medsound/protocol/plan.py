"""The fits of a study. Every model is fitted once for each of them."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import numpy as np

from medsound.corpus.cohort import Cohort
from medsound.files import read_json

# One model's margins by the name of the fit, shaped (units, margins), with NaN where not scored.
Margins = dict[str, np.ndarray]


@dataclass(frozen=True)
class Fit:
    """One training run. `train`, `tuning` and `test` are positions among the cohort's units.

    A `fold` is tested on subjects that it never saw, and a `final` fit is exported.
    """

    name: str
    purpose: Literal["fold", "final"]
    group: str  # the value of `split.separate_by`, if any
    train: np.ndarray
    tuning: np.ndarray
    test: np.ndarray

    @property
    def scored(self) -> np.ndarray:
        """The units that get margins. A final fit scores its own too, to check its export."""
        own = [self.train] if self.purpose == "final" else []
        return np.sort(np.concatenate([self.tuning, self.test, *own]))


@dataclass(frozen=True)
class Plan:
    cohort: Cohort
    fits: list[Fit]

    @classmethod
    def load(cls, folder: Path) -> "Plan":
        roles = ("train", "tuning", "test")
        fits = [
            Fit(**fit | {role: np.array(fit[role], int) for role in roles})
            for fit in read_json(folder / "plan.json")
        ]
        return cls(Cohort.load(folder), fits)

    @property
    def folds(self) -> list[Fit]:
        """The fits that the results come from. A small group may have nobody in some fold."""
        return [fit for fit in self.fits if fit.purpose == "fold" and len(fit.test)]

    @property
    def finals(self) -> list[Fit]:
        return [fit for fit in self.fits if fit.purpose == "final"]
