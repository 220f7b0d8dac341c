"""The recordings of a study, their subjects and their clips, as the split leaves them.

A *unit* is what gets a score: a recording or, under `split.by: segment`, a segment.
"""

from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from medsound.corpus.columns import read_variable
from medsound.corpus.kinds import Kind
from medsound.corpus.variable import Variable
from medsound.files import read_json
from medsound.tables import read_csv


@dataclass(frozen=True)
class Cohort:
    units: pd.DataFrame  # recording, subject, label, fold, and the columns of the user's table
    quality: pd.DataFrame  # the quality figures and digests of each unit's recording
    classes: list[str]  # the positive one last
    clip_units: np.ndarray  # the unit of every clip, or -1 for a clip that is left out
    synthetic: bool
    has_subjects: bool
    kinds: dict[str, Kind] = field(default_factory=dict)  # of each column of the user's table
    problems: dict[str, str] = field(default_factory=dict)  # why a column cannot be used
    roles: dict[str, str] = field(default_factory=dict)  # the columns of `site` and `sound`, if any
    scores: list[str] = field(default_factory=list)  # the columns of the model `given`, if any
    # The subjects whom that model's own folds divide; None if the table does not give its folds.
    divided: int | None = None
    balance_sites: bool = False

    @classmethod
    def load(cls, folder: Path) -> "Cohort":
        units, quality = read_csv(folder / "units.csv"), read_csv(folder / "quality.csv")
        clip_units = np.load(folder / "clip_units.npy")
        return cls(units, quality, clip_units=clip_units, **read_json(folder / "study.json"))

    def variable(self, name: str, param: str, kind: Kind | None = None) -> Variable:
        """The column that `param` names, with a value for each unit.

        It has the kind that the filter stage found, unless the param states a `kind` of its own.
        """
        return read_variable(self.units, self.kinds, self.problems, name, param, kind)

    @cached_property
    def labels(self) -> np.ndarray:
        return pd.Index(self.classes).get_indexer(self.units["label"])

    @cached_property
    def subjects(self) -> np.ndarray:
        return pd.factorize(self.units["subject"])[0]

    @cached_property
    def recordings(self) -> np.ndarray:
        return pd.factorize(self.units["recording"])[0]

    @cached_property
    def sites(self) -> np.ndarray:
        """Each unit's site, which is empty where it is not known."""
        return self._role("site")

    @cached_property
    def sounds(self) -> np.ndarray:
        """Each unit's kind of recording, which is empty where it is not known."""
        return self._role("sound")

    @cached_property
    def training_sites(self) -> np.ndarray:
        """Numbers for the sites that a model must not learn. They are all 0 if there are none."""
        return pd.factorize(self.sites, sort=True)[0] * self.balance_sites

    def _role(self, role: str) -> np.ndarray:
        if role not in self.roles:
            return np.full(len(self.units), "")
        return self.variable(self.roles[role], f"data.columns.{role}", "category").values

    @property
    def leaky(self) -> bool:
        """Whether the study is split by segment, so that it tests on people whom it trained on."""
        return "segment" in self.units

    @property
    def people(self) -> str:
        """The word for those who are counted. Without ids, they are only recordings."""
        return "subjects" if self.has_subjects else "recordings"

    @property
    def identity(self) -> list[str]:
        """The columns that say which unit a row of results is about."""
        return ["recording", *(["segment"] if self.leaky else []), "subject", "fold"]

    @property
    def marks(self) -> dict[str, Any]:
        """Whether the data are synthetic and how they are split, which every result must state."""
        by = "segment" if self.leaky else "subject" if self.has_subjects else "recording"
        return {"synthetic": self.synthetic, "split_by": by, "leaky": self.leaky}


def count_reasons(exclusions: pd.DataFrame) -> dict[str, int]:
    return dict(Counter(exclusions["reason"]).most_common())
