"""What a study's dvc.yaml says: its format, our stages, and the user's own."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from medsound.config import paths
from medsound.errors import UserError
from medsound.version import __version__

STUDY_FORMAT = 2


@dataclass(frozen=True)
class Declaration:
    """What one of our stages reads and writes."""

    params: list[str]
    deps: list[Path]
    folders: list[Path]  # among its outputs


def read_declarations(model: str = "") -> dict[str, Declaration]:
    """Those of our stages, in the current study. `model` is the item of the baseline stage."""
    pipeline = _load(Path("dvc.yaml").read_text("utf-8").replace("${item}", model))
    if (found := study_format(pipeline)) < STUDY_FORMAT:
        raise UserError(
            f"This study has format {found}, and medsound {__version__} runs format "
            f"{STUDY_FORMAT}. Run `medsound upgrade` in its folder. Your own edits are kept."
        )
    declarations = {}
    for name in filter(_is_ours, pipeline["stages"]):
        stage = pipeline["stages"][name].get("do", pipeline["stages"][name])
        declarations[name] = Declaration(
            [key for key in stage.get("params", []) if isinstance(key, str)],
            [Path(dep) for dep in stage.get("deps", [])],
            [Path(out) for out in stage["outs"] if isinstance(out, str) and not Path(out).suffix],
        )
    return declarations


def study_format(pipeline: dict[str, Any]) -> int:
    """The format that a dvc.yaml states, unless it is one that this release does not know."""
    entries = [entry for entry in pipeline.get("vars", []) if isinstance(entry, dict)]
    found = next((entry["study_format"] for entry in entries if "study_format" in entry), None)
    if not isinstance(found, int):
        raise UserError("dvc.yaml has no study_format among its vars, so this is not a study.")
    if found > STUDY_FORMAT:
        raise UserError(
            f"This study has format {found}, and medsound {__version__} runs format "
            f"{STUDY_FORMAT}. Install a later medsound."
        )
    return found


def params_of_own_stages(file: Path) -> set[str]:
    """The top-level keys of params.yaml that the user's own stages declare or interpolate."""
    stages = _load(file.read_text("utf-8"))["stages"] if file.is_file() else {}
    theirs = [stage for name, stage in stages.items() if not _is_ours(name)]
    keys = re.findall(r"\$\{ *([\w-]+)", repr(theirs))
    for stage in theirs:
        for key in stage.get("do", stage).get("params", []):
            keys += [key] if isinstance(key, str) else key.get(paths.PARAMS.name) or []
    return {key.partition(".")[0] for key in keys}


def _is_ours(stage: str) -> bool:
    return paths.stage_script(stage).is_file()


def _load(text: str) -> Any:
    return yaml.load(text, getattr(yaml, "CSafeLoader", yaml.SafeLoader))
