"""The params.yaml of a new study: a preset and overrides, fitted to the user's table."""

import io
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML, YAMLError

from medsound.errors import UserError
from medsound.params import parse_params
from medsound.pipeline import paths

PRESETS = paths.PACKAGE / "presets"


def params_text(
    folder: Path, preset: str, data: Path | None, overrides: list[str]
) -> tuple[str, list[str]]:
    """The text, with the template's comments, and notes for the user."""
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
    return _dump(document, yaml), notes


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
