"""The fits of a study. A model is fitted once for each, but only cheap ones for the repeats."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

import numpy as np

from medsound.corpus.cohort import Cohort
from medsound.files import read_json

# One model's margins by the name of the fit, shaped (units, margins), with NaN where not scored.
# Outside a final fit, no margin comes from a model that learned from the unit's own subject.
Margins = dict[str, np.ndarray]
Purpose = Literal["fold", "repeat", "site", "final"]


@dataclass(frozen=True)
class Fit:
    """One training run. `train`, `tuning` and `test` are positions among the cohort's units.

    A `fold` is tested on subjects that it never saw, and so is a `repeat`, which is a fold of a
    later deal. A `site` fit is tested on sites that it never saw, and a `final` one is exported.
    """

    name: str
    purpose: Purpose
    group: str  # the value of `split.separate_by`, if any
    train: np.ndarray
    tuning: np.ndarray
    test: np.ndarray

    @classmethod
    def from_dict(cls, stored: dict[str, Any]) -> "Fit":
        units = (np.array(stored[role], int) for role in ("train", "tuning", "test"))
        return cls(stored["name"], stored["purpose"], stored["group"], *units)

    @cached_property
    def known(self) -> np.ndarray:
        """The units whose labels it may use."""
        return np.sort(np.concatenate([self.train, self.tuning]))


@dataclass(frozen=True)
class Plan:
    cohort: Cohort
    fits: list[Fit]

    @classmethod
    def load(cls, folder: Path) -> "Plan":
        return cls(Cohort.load(folder), list(map(Fit.from_dict, read_json(folder / "plan.json"))))

    def only(self, *purposes: Purpose) -> "Plan":
        return Plan(self.cohort, [fit for fit in self.fits if fit.purpose in purposes])

    @property
    def once(self) -> "Plan":
        """Without the repeats, for a model that takes long to train."""
        return self.only("fold", "site", "final")

    @property
    def folds(self) -> list[Fit]:
        """Those of the first deal. A small group may have nobody in some fold."""
        return [fit for fit in self.only("fold").fits if len(fit.test)]

    @property
    def finals(self) -> list[Fit]:
        return self.only("final").fits
