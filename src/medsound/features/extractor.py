"""What every kind of feature has in common."""

import math
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from medsound.audio.pad import Clip
from medsound.config.catalogue import FEATURES, resolve
from medsound.files import read_json, write_json

if TYPE_CHECKING:
    from medsound.graphs.building import Graph


class Extractor:
    """Turns clips at `rate` into one array, with a row for each.

    An exported model begins with the extractor's `graph`. Where no graph can do the work, the model
    has the saved extractor beside it, and `folder` is where such a one is opened from.
    """

    kind: str
    clips_worth_workers = math.inf  # This many take as long as it takes to start the workers.
    has_graph = False  # whether its graph takes samples, and not the finished features
    device = "cpu"

    def __init__(self, rate: int, settings: dict[str, Any], folder: Path | None = None) -> None:
        self.rate = rate
        self.settings = settings
        self.top_hz = rate / 2  # Nothing above this reaches the features.

    def __call__(self, clips: list[Clip]) -> np.ndarray:
        raise NotImplementedError

    def graph(self, length: int) -> "Graph":
        """From clips of this length, as the exported model is given them, to their features."""
        from medsound.graphs.building import parse

        return parse("y = Identity(x)")

    def move_to(self, device: str) -> None:
        """Compute on this device from now on, if the extractor can."""

    def identity(self) -> object:
        """All that the features depend on, besides the clips and the code."""
        return self.kind, self.rate, self.settings, self.device

    def save(self, folder: Path) -> None:
        description = {"kind": self.kind, "rate": self.rate, "settings": self.settings}
        write_json(folder / "extractor.json", description)


def make_extractor(
    kind: str, rate: int, settings: dict[str, Any], folder: Path | None = None
) -> Extractor:
    return resolve(FEATURES[kind].code)(rate, settings, folder)


def load_extractor(folder: Path) -> Extractor:
    return make_extractor(**read_json(folder / "extractor.json"), folder=folder)
