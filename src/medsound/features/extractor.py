"""What every kind of feature has in common."""

from dataclasses import asdict, fields
from pathlib import Path
from typing import Any

import numpy as np

from medsound.audio.pad import Clip
from medsound.catalogue import FEATURES, resolve
from medsound.files import read_json, write_json
from medsound.settings import Features, Params


class Extractor:
    """Turns clips into one array. A saved extractor needs nothing from outside its folder."""

    kind: str
    per_clip = True  # so it gains from workers; a network uses all of its `device` by itself
    device = "cpu"

    def __init__(self, rate: int, settings: dict[str, Any], folder: Path | None = None) -> None:
        self.rate = rate
        self.settings = settings

    def __call__(self, clips: list[Clip]) -> np.ndarray:
        raise NotImplementedError

    def save(self, folder: Path) -> None:
        description = {"kind": self.kind, "rate": self.rate, "settings": self.settings}
        write_json(folder / "extractor.json", description)


def make_extractor(
    kind: str, rate: int, settings: dict[str, Any], folder: Path | None = None
) -> Extractor:
    return resolve(FEATURES[kind])(rate, settings, folder)


def extractor_for(kind: str, rate: int, params: Params) -> Extractor:
    """Some kinds have a section of their own under `features`."""
    has_params = kind in (field.name for field in fields(Features))
    return make_extractor(kind, rate, asdict(getattr(params.features, kind)) if has_params else {})


def load_extractor(folder: Path) -> Extractor:
    return make_extractor(**read_json(folder / "extractor.json"), folder=folder)
