"""`medsound init`: a new study as a git and DVC project."""

import io
import os
import shutil
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML, YAMLError

from medsound.errors import UserError
from medsound.params import parse_params
from medsound.pipeline import paths

PRESETS = paths.PACKAGE / "presets"
COPIED = ["dvc.yaml", "stages/run", ".dvc/config", ".dvc/.gitignore", ".dvcignore"]
# A list of what git may see, so that recordings or a table kept in the study stay out of it.
GITIGNORE = """\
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
"""
FALLBACK_IDENTITY = {"user.name": "medsound", "user.email": "medsound@localhost"}


def create_study(folder: Path, preset: str, data: Path | None, overrides: list[str]) -> list[str]:
    """Write the study and make its first commit. Returns notes for the user."""
    if not shutil.which("git"):
        raise UserError("A study is a git project, but git is not installed.")
    ours = [*COPIED, "params.yaml", ".gitignore", ".git", "metrics", "artifacts"]
    if taken := [name for name in ours if (folder / name).exists()]:
        raise UserError(f"{folder} already has {taken[0]}. Choose a new folder.")

    yaml = YAML()
    yaml.width = 4096
    document = yaml.load(paths.template() / "params.yaml")
    chosen = dict(_parse_override(text, yaml) for text in overrides)
    given = {"data.path": _data_path(data, folder)} if data else {}
    for key, value in [*_preset(preset).items(), *given.items(), *chosen.items()]:
        _assign(document, key, value)
    if document["data"]["source"] == "table" and not document["data"]["path"]:
        raise UserError(f"The preset '{preset}' needs your table: add --data recordings.csv.")
    if document["data"]["source"] == "demo" and data:
        raise UserError("The demo takes no --data. Add --preset cough, voice, coughvid or paper.")
    parse_params(_dump(document, yaml))
    notes = list(_fit_to_table(document, yaml, folder, set(chosen)))

    for name in COPIED:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(paths.template() / name, folder / name)
    written = {"params.yaml": _dump(document, yaml), ".gitignore": GITIGNORE}
    for name, text in (written | {".interpreter": sys.executable}).items():
        (folder / name).write_text(text, encoding="utf-8")
    _first_commit(folder, [*COPIED, *written], preset)
    return notes


def _preset(name: str) -> dict[str, Any]:
    known = sorted(path.stem for path in PRESETS.glob("*.yaml"))
    if name not in known:
        raise UserError(f"Unknown preset '{name}'. Expected one of: {', '.join(known)}.")
    return YAML(typ="safe").load(PRESETS / f"{name}.yaml") or {}


def _data_path(data: Path, folder: Path) -> str:
    """Relative to the study if it lies inside, so that the two can move together."""
    path, study = (Path(os.path.abspath(p.expanduser())) for p in (data, folder))
    if not path.exists():
        raise UserError(f"There is nothing at {data}.")
    return str(path.relative_to(study) if path.is_relative_to(study) else path)


def _parse_override(text: str, yaml: YAML) -> tuple[str, Any]:
    key, equals, value = text.partition("=")
    try:
        if equals:
            return key.strip(), yaml.load(value)
    except YAMLError:
        pass
    raise UserError(f"--set expects KEY=VALUE with a YAML value, such as split.folds=3; got {text}")


def _assign(document: Any, key: str, value: Any) -> None:
    *parents, last = key.split(".")
    for name in parents:
        document = document.setdefault(name, {})
        if not isinstance(document, dict):
            raise UserError(f"{key}: unknown param.")
    document[last] = value


def _dump(document: Any, yaml: YAML) -> str:
    text = io.StringIO()
    yaml.representer.add_representer(
        type(None), lambda dumper, _: dumper.represent_scalar("tag:yaml.org,2002:null", "null")
    )
    yaml.default_flow_style = None
    yaml.dump(document, text)
    return text.getvalue()


def _fit_to_table(document: Any, yaml: YAML, folder: Path, chosen: set[str]) -> Iterator[str]:
    """Leave out the preset's columns that the table lacks, and warn of what would stop a run."""
    if not document["data"]["path"]:
        return
    from medsound.corpus.sources import check_columns, select, table_columns
    from medsound.pipeline.scanning import check_extras, named_columns

    params = parse_params(_dump(document, yaml))
    location = folder / Path(document["data"]["path"]).expanduser()
    try:
        columns = table_columns(location, params)
        yield from _drop_absent(document, columns, chosen)
        params = parse_params(_dump(document, yaml))
        selection = select(location, params)
        check_columns(selection.recordings, params, named_columns(params))
        if params.data.source == "table" and not selection.has_subjects:
            yield (
                "The table has no subject column, so the study is split by recording. "
                "If anyone gave several recordings, set data.columns.subject."
            )
        check_extras(params)
    except UserError as error:
        yield f"Mend this before you run the study: {error}"


def _drop_absent(document: Any, columns: list[str], chosen: set[str]) -> Iterator[str]:
    def found(name: str) -> str | None:
        other = {"sex": "gender", "gender": "sex"}.get(name)
        return next((c for c in (name, other) if c in columns), None)

    covariates = document["data"]["covariates"]
    if "data.covariates" not in chosen:
        document["data"]["covariates"] = [c for c in map(found, covariates) if c]
        if absent := [name for name in covariates if not found(name)]:
            yield f"The table lacks these covariates, so they are left out: {', '.join(absent)}."
    attributes, absent = document["train"]["attributes"], []
    for name, attribute in list(attributes.items()):
        if chosen & {
            "train.attributes",
            f"train.attributes.{name}",
            f"train.attributes.{name}.column",
        }:
            continue
        attribute["column"] = found(attribute["column"])
        if not attribute["column"]:
            absent.append(name)
            del attributes[name]
    if absent:
        yield f"The table lacks these attributes, so they are left out: {', '.join(absent)}."
    sensitive = document["baselines"]["ibd_sr"]
    if "baselines.ibd_sr.attribute" not in chosen:
        sensitive["attribute"] = found(sensitive["attribute"])


def _first_commit(folder: Path, files: list[str], preset: str) -> None:
    def git(*arguments: str, check: bool = True) -> str:
        done = subprocess.run(["git", *arguments], cwd=folder, capture_output=True, text=True)
        if check and done.returncode:
            raise UserError(f"git {arguments[0]} failed in {folder}: {done.stderr.strip()}")
        return done.stdout.strip()

    git("init", "--quiet")
    for key, value in FALLBACK_IDENTITY.items():
        if not git("config", key, check=False):
            git("config", key, value)  # DVC's experiments are commits too
    git("add", "--", *files)
    git("commit", "--quiet", "--message", f"Start a study from the {preset} preset")
