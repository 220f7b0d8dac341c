"""A final fit's stored graphs, joined into the members of an exported model."""

from pathlib import Path

from medsound.files import read_json
from medsound.graphs.building import NotExportable, attempt, chain, described, load_graph
from medsound.inference.bundle import StoredMember


def joined(steps: dict[str, Path]) -> StoredMember:
    """One graph for all the steps. Raises `NotExportable` with the reason if one has none."""
    extractor = steps["features"].parent
    given = read_json(extractor / "input.json")
    graphs = {name: load_graph(file) for name, file in steps.items()}
    if isinstance(whole := attempt(lambda: described(chain(**graphs), **given)), str):
        raise NotExportable(whole)
    return StoredMember(whole, given["name"], extractor / "saved")
