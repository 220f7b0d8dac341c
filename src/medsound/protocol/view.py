"""What a model is shown of the cohort."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from medsound.corpus.variable import Variable, joint_design
from medsound.protocol.plan import Fit, Plan

ECHOED_CLIPS = 400


def echoed_rows(clips: int) -> np.ndarray:
    """Which clips are heard again through a random channel. A sample shows what it changes."""
    return np.linspace(0, clips - 1, min(clips, ECHOED_CLIPS)).astype(int)


class View(ABC):
    """Rows of features, each of which belongs to one unit. Workers open the arrays themselves."""

    @abstractmethod
    def inputs(self, fit: Fit) -> np.ndarray:
        """Every row, as this fit sees it. What is learned for that uses its training units only."""

    def owners(self, plan: Plan) -> np.ndarray:
        """The unit of each row, or -1. A row is a clip, unless a view says otherwise."""
        return plan.cohort.clip_units

    def noisy_copies(self) -> list[np.ndarray]:
        """Arrays like `inputs`, from the same clips with noise added."""
        return []

    def echoes(self) -> list[np.ndarray]:
        """Arrays like `inputs` for the `echoed_rows` alone, each through other random channels."""
        return []

    def steps(self, fit: Fit) -> dict[str, Path] | None:
        """The stored graphs that lead from a new recording to such rows; None if nothing does."""
        return None


@dataclass(frozen=True)
class ClipFeatures(View):
    """One kind of feature of every clip. `extractor` is the folder of what computed it."""

    files: Sequence[Path]  # the clean features, and then any noisy copies
    extractor: Path
    echo_files: Sequence[Path] = ()

    def inputs(self, fit: Fit) -> np.ndarray:
        return np.load(self.files[0], mmap_mode="r")

    def noisy_copies(self) -> list[np.ndarray]:
        return [np.load(file, mmap_mode="r") for file in self.files[1:]]

    def echoes(self) -> list[np.ndarray]:
        return [np.load(file) for file in self.echo_files]

    def steps(self, fit: Fit) -> dict[str, Path]:
        return {"features": self.extractor / "graph.onnx"}


@dataclass(frozen=True)
class TableColumns(View):
    """No audio: columns of the table or properties of the files, with a row for each unit."""

    variables: Sequence[Variable]

    def inputs(self, fit: Fit) -> np.ndarray:
        return joint_design(self.variables, fit.known)

    def owners(self, plan: Plan) -> np.ndarray:
        return np.arange(len(plan.cohort.units))


@dataclass(frozen=True)
class Measures(View):
    """Numbers with a row for each unit, as z-scores. Further columns mark the missing ones."""

    values: np.ndarray

    def inputs(self, fit: Fit) -> np.ndarray:
        missing = np.isnan(self.values)
        known = np.ma.masked_invalid(self.values[fit.known])
        centre, spread = known.mean(axis=0).filled(0), known.std(axis=0).filled(0)
        scaled = np.where(missing, 0, self.values - centre) / np.where(spread > 0, spread, np.inf)
        marks = missing.T[missing[fit.known].any(axis=0)]
        patterns = {mark[fit.known].tobytes(): mark for mark in marks}
        return np.column_stack([scaled.clip(-4, 4), *(2.0 * each for each in patterns.values())])

    def owners(self, plan: Plan) -> np.ndarray:
        return np.arange(len(self.values))
