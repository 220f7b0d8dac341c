"""What dvc.yaml says that each stage reads and writes."""

from dataclasses import dataclass
from functools import reduce
from pathlib import Path
from typing import Any

import yaml

from medsound import __version__
from medsound.catalogue import ENSEMBLE, FEATURES, baseline
from medsound.errors import UserError
from medsound.features.weights import weights_folder
from medsound.files import value_digest
from medsound.pipeline.code import code_digest
from medsound.pipeline.digests import file_digests
from medsound.settings import Params

STUDY_FORMAT = 2


@dataclass(frozen=True)
class Declaration:
    params: list[str]
    deps: list[Path]
    folders: list[Path]  # among its outputs


def read_declarations(model: str = "") -> dict[str, Declaration]:
    loader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
    pipeline = yaml.load(Path("dvc.yaml").read_text("utf-8").replace("${item}", model), loader)
    if (found := study_format(pipeline)) < STUDY_FORMAT:
        raise UserError(
            f"This study has format {found}, and medsound {__version__} runs format "
            f"{STUDY_FORMAT}. Run `medsound upgrade` in its folder. Your own edits are kept."
        )
    declarations = {}
    for name, entry in pipeline["stages"].items():
        stage = entry.get("do", entry)
        declarations[name] = Declaration(
            stage.get("params", []),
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


def model_params(model: str, params: Params) -> list[str]:
    """The params of one baseline. dvc.yaml cannot look them up, so `scan` fingerprints them."""
    if model == ENSEMBLE:
        return ["baselines.ensemble"]
    entry = baseline(model)
    keys = [f"baselines.{entry.section}"]
    if (entry.imbalance or lookup(params, keys[0]).imbalance) == "noise":
        keys.append("baselines.noise")
    if hasattr(params.features, entry.features):
        keys.append(f"features.{entry.features}")
    return keys


def fingerprint(stage: str, model: str, params: Params, declared: Declaration) -> str:
    """Of a stage's code and, where `is_pinned`, its params."""
    references = [FEATURES[params.features.kind]] if stage == "features" else []
    if model and model != ENSEMBLE:
        references = [baseline(model).code, FEATURES[baseline(model).features]]
    keys = (model_params(model, params) if model else declared.params) if is_pinned(stage) else []
    values = [lookup(params, key) for key in keys]
    weights = [_weights_digest(value) for value in values] if model else []
    return value_digest(code_digest(stage, references), values, weights)


def _weights_digest(section: Any) -> list[str]:
    """Of the files in the folder of pretrained weights that a section names, if it names one."""
    name = getattr(section, "pretrained", None) or getattr(section, "name", None)
    folder = weights_folder(name) if name else None
    return file_digests(sorted(map(str, folder.iterdir()))) if folder else []


def fingerprint_name(stage: str, model: str) -> str:
    return f"{stage}-{model}" if model else stage


def is_pinned(stage: str) -> bool:
    """These stages must see the params that `scan` saw, or they would mislabel a result."""
    return stage in ("baseline", "export", "report")


def lookup(params: Params, key: str) -> Any:
    return reduce(getattr, key.split("."), params)


def only(section: Any, keys: list[str]) -> Any:
    """A copy that lacks all but the dotted `keys`, so a stage cannot use an undeclared param."""
    copy = object.__new__(type(section))
    for name in {key.partition(".")[0] for key in keys}:
        inner = [key.partition(".")[2] for key in keys if key.startswith(f"{name}.")]
        value = getattr(section, name)
        object.__setattr__(copy, name, value if name in keys else only(value, inner))
    return copy
