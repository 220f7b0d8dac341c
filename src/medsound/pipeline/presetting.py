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
from medsound.pipeline.scanning import check_extras, named_columns
from medsound.settings import Params

PRESETS = paths.PACKAGE / "presets"


def params_text(
    folder: Path, preset: str, data: Path | None, overrides: list[str]
) -> tuple[str, list[str]]:
    """The text, with the template's comments, and notes for the user on what the table holds."""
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
    params = parse_params(_dump(document, yaml))
    check_extras(params)
    if params.data.path:
        notes = list(_fit_to_table(document, yaml, folder, set(chosen)))
    else:
        notes = []
        _check_without_table(params, set(chosen))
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
    """Leave out the preset's columns that the table lacks, and stop where a run would."""
    from medsound.corpus.checks import check_columns, check_files
    from medsound.corpus.columns import own_name
    from medsound.corpus.sources import select
    from medsound.corpus.summary import describe

    location = folder / Path(document["data"]["path"]).expanduser()
    selection = select(location, parse_params(_dump(document, yaml)))
    left_out = list(_drop_absent(document, list(map(own_name, selection.kinds)), chosen))
    params = parse_params(_dump(document, yaml))
    columns = named_columns(params)
    check_columns(selection, params, columns)
    yield from describe(selection, params, columns)
    yield from check_files(selection, params, location)
    yield from left_out


def _check_without_table(params: Params, chosen: set[str]) -> None:
    """The demo's table and COUGHVID's come with the first run, but their columns are known."""
    from medsound.corpus import coughvid
    from medsound.corpus.columns import says_none, stored_name
    from medsound.corpus.sources import NO_SUBJECTS

    data = params.data
    if not data.synthetic and "source.archive_url" in chosen:
        return
    if not data.synthetic and not says_none(data.columns.subject):
        raise UserError(NO_SUBJECTS)
    known = [*coughvid.COLUMNS, *coughvid.EXPERT_FIELDS]
    if data.synthetic:
        known = ["subject", *(name for name in known if name not in coughvid.NOT_IN_THE_DEMO)]
    stored_name(known, data.columns.label, "data.columns.label")
    for name, param, _ in named_columns(params):
        stored_name(known, name, param)


def _drop_absent(document: Any, columns: list[str], chosen: set[str]) -> Iterator[str]:
    def found(name: str) -> str | None:
        other = {"sex": "gender", "gender": "sex"}.get(name)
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
        attribute["column"] = found(attribute["column"])
        if not attribute["column"]:
            absent.append(name)
            del attributes[name]
    if absent:
        yield f"The table lacks these attributes, so they are left out: {', '.join(absent)}."
    sensitive = document["baselines"]["ibd_sr"]
    if "baselines.ibd_sr.attribute" not in chosen:
        sensitive["attribute"] = found(sensitive["attribute"])
