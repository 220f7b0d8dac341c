"""The files of a new study: params.yaml from a preset and overrides, and its .gitignore."""

import os
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from medsound.config import paths
from medsound.config.catalogue import CHANNEL_GROUP, GIVEN
from medsound.config.editing import assign, load_document
from medsound.errors import UserError

PRESETS = Path(__file__).with_name("presets")
AUDIT_ONLY = {"train.enabled": False, "baselines.models": [], "evaluate.primary": GIVEN}
OWN_CODE = "!/*.py\n!/models/\n/models/*\n!/models/*.py\n"
# A list of what git may see, so that recordings or a table kept in the study stay out of it.
GITIGNORE = f"""\
# Git gets the pipeline and aggregate results only. Add a line to track another file.
/*
!/.dvc/
!/.dvcignore
!/.gitignore
!/dvc.lock
!/dvc.yaml
!/params.yaml
!/metrics/
!/stages/
!/README.md
{OWN_CODE}"""


def preset_params(
    folder: Path, preset: str, data: Path | None, overrides: Mapping[str, Any]
) -> Any:
    """The params of a study in `folder`, as a document with the template's comments."""
    known = sorted(path.stem for path in PRESETS.glob("*.yaml"))
    if preset not in known:
        raise UserError(f"Unknown preset '{preset}'. Expected one of: {', '.join(known)}.")
    document = load_document(paths.template() / "params.yaml")
    assign(document, load_document(PRESETS / f"{preset}.yaml") or {})
    assign(document, {"data.path": _data_path(data, folder)} if data else {})
    if overrides.get("data.columns.score"):
        assign(document, AUDIT_ONLY)
    if "baselines.models" in overrides:  # The preset's members may no longer be among them.
        assign(document, {"baselines.ensemble": None})
    assign(document, overrides)
    if data:
        _anchor_paths(document["data"], data.expanduser())
    if document["data"]["source"] == "table" and not document["data"]["path"]:
        raise UserError(f"The preset '{preset}' needs your table or folder: add --data.")
    if document["data"]["source"] == "demo" and data:
        raise UserError("The demo takes no --data. Add --preset cough, voice or heart.")
    return document


def drop_absent(
    document: Any, columns: list[str], chosen: set[str], site: str | None
) -> Iterator[str]:
    """Leave out the preset's columns that the table lacks, and say which. `chosen` keys stay.

    `site` is the table's column of sites, whatever it is called.
    """

    def found(name: str) -> str | None:
        other = {"sex": "gender", "gender": "sex", "site": site}.get(name)
        return next((c for c in (name, other) if c in columns), None)

    covariates = document["data"]["covariates"]
    if "data.covariates" not in chosen:
        document["data"]["covariates"] = [c for c in map(found, covariates) if c]
        if absent := [name for name in covariates if not found(name)]:
            yield f"The table lacks these covariates, so they are left out: {', '.join(absent)}."
    attributes, absent = document["train"]["attributes"] or {}, []
    for name, attribute in list(attributes.items()):
        if chosen & {
            "train.attributes",
            f"train.attributes.{name}",
            f"train.attributes.{name}.column",
        }:
            continue
        instead = CHANNEL_GROUP if attribute["column"] == "site" else None
        attribute["column"] = found(attribute["column"]) or instead
        if not attribute["column"]:
            absent.append(name)
            del attributes[name]
    if absent:
        yield f"The table lacks these attributes, so they are left out: {', '.join(absent)}."
    sensitive = document["baselines"]["ibd_sr"]
    if "baselines.ibd_sr.attribute" not in chosen:
        sensitive["attribute"] = found(sensitive["attribute"])


def _anchor_paths(section: Any, data: Path) -> None:
    """Paths start from the data's folder, but one typed from the current folder is understood."""
    top = data if data.is_dir() else data.parent

    def anchored(name: Any) -> Any:
        if isinstance(name, list):
            return list(map(anchored, name))
        typed_here = isinstance(name, str) and os.path.exists(name) and not (top / name).exists()
        return os.path.relpath(Path(name).resolve(), top.resolve()) if typed_here else name

    for key in ("audio", "tables", "join"):
        if (found := anchored(section[key])) != section[key]:
            section[key] = found


def _data_path(data: Path, folder: Path) -> str:
    """Relative to the study if it lies inside, so that the two can move together."""
    path, study = (Path(os.path.abspath(p.expanduser())) for p in (data, folder))
    if not path.exists():
        raise UserError(f"There is nothing at {data}.")
    return str(path.relative_to(study) if path.is_relative_to(study) else path)
