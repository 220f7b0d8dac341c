"""`medsound upgrade`: a study of an earlier format, brought to the present one."""

import io
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML, YAMLError

from medsound.errors import UserError
from medsound.files import write_text
from medsound.pipeline import paths
from medsound.pipeline.declarations import STUDY_FORMAT, study_format

# What format 2 added to params.yaml. They may be left out, but `dvc exp run -S` needs them.
NEW_PARAMS = [
    "data.encoding",
    "data.columns.start",
    "data.columns.end",
    "data.types",
    "data.missing",
    "segment.channel",
    "baselines.dacnn.rotate",
    "compute.tuned_gpu",
]


def upgrade_study(folder: Path) -> str:
    """Edit the study's files in place, and say what was done.

    Only our own entries change, so the user's values, comments and stages stay.
    """
    if not (folder / "dvc.yaml").is_file():
        raise UserError("There is no dvc.yaml here. Run this in the study's folder.")
    pipeline, params = (_load(folder / name) for name in ("dvc.yaml", "params.yaml"))
    if study_format(pipeline) == STUDY_FORMAT:
        return f"This study already has format {STUDY_FORMAT}."
    _upgrade_params(params, _load(paths.template() / "params.yaml"))
    _upgrade_pipeline(pipeline, _load(paths.template() / "dvc.yaml"))
    # dvc.yaml holds the format, so it comes last: an upgrade that is cut short can be run again.
    write_text(folder / "params.yaml", _dump(params))
    write_text(folder / "dvc.yaml", _dump(pipeline))
    return f"The study now has format {STUDY_FORMAT}. See `git diff`, and then run `dvc repro`."


def _upgrade_params(params: Any, template: Any) -> None:
    for key in NEW_PARAMS:
        *parents, last = key.split(".")
        theirs, ours = params, template
        for name in parents:
            theirs, ours = theirs.setdefault(name, {}), ours[name]
        theirs.setdefault(last, ours[last])
    data = params["data"]
    if data.get("source") == "coughvid" and data["columns"].get("subject") is None:
        data["columns"]["subject"] = "none"


def _upgrade_pipeline(pipeline: Any, template: Any) -> None:
    for entry in pipeline["vars"]:
        if isinstance(entry, dict) and "study_format" in entry:
            entry["study_format"] = STUDY_FORMAT
    for name, entry in template["stages"].items():
        theirs = pipeline["stages"].setdefault(name, entry)
        theirs, ours = theirs.get("do", theirs), entry.get("do", entry)
        for key in (key for key in ours if isinstance(ours[key], list)):
            present = theirs.setdefault(key, [])
            present.extend([item for item in ours[key] if item not in present])


def _round_trip() -> YAML:
    yaml = YAML()
    yaml.width, yaml.preserve_quotes = 4096, True
    yaml.indent(mapping=2, sequence=4, offset=2)
    yaml.representer.add_representer(
        type(None), lambda dumper, _: dumper.represent_scalar("tag:yaml.org,2002:null", "null")
    )
    return yaml


def _load(path: Path) -> Any:
    try:
        return _round_trip().load(path)
    except YAMLError as error:
        raise UserError(f"{path.name} is not valid YAML: {error}") from None


def _dump(document: Any) -> str:
    text = io.StringIO()
    _round_trip().dump(document, text)
    return text.getvalue()
