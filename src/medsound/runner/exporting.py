"""A final fit's stored graphs, joined into the members of an exported model, and its guard."""

from collections.abc import Iterable
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from medsound.files import read_json
from medsound.graphs.building import NotExportable, attempt, chain, described, load_graph
from medsound.inference.bundle import StoredMember
from medsound.inference.guard import Guard

Steps = dict[str, Path]  # from `steps_of`


def joined(steps: Steps) -> StoredMember:
    """One graph for all the steps. Raises `NotExportable` with the reason if one has none."""
    extractor = steps["features"].parent
    given = read_json(extractor / "input.json")
    graphs = {name: load_graph(file) for name, file in steps.items()}
    if isinstance(whole := attempt(lambda: described(chain(**graphs), **given)), str):
        raise NotExportable(whole)
    return StoredMember(whole, given["name"], extractor / "saved")


def fitted_guard(
    traits: np.ndarray, subjects: np.ndarray, members: Iterable[Steps]
) -> dict[str, Any]:
    """The guard of a model that learned on these recordings, as its card holds it."""
    heard_hz = max(read_json(steps["features"].parent / "top_hz.json") for steps in members)
    return asdict(Guard.fit(traits, subjects, heard_hz))
