"""`medsound upgrade`: a study of an earlier format, brought to the present one."""

from pathlib import Path
from typing import Any

from medsound.config import paths
from medsound.config.editing import document_text, load_document
from medsound.config.pipeline_file import STUDY_FORMAT, study_format
from medsound.config.presetting import OWN_CODE
from medsound.errors import UserError
from medsound.files import write_text

# What format 2 added to params.yaml. They may be left out, but `dvc exp run -S` needs them.
NEW_PARAMS = [
    "data.encoding",
    "data.columns.start",
    "data.columns.end",
    "data.columns.site",
    "data.columns.sound",
    "data.columns.score",
    "data.types",
    "data.missing",
    "data.audio",
    "data.pattern",
    "data.tables",
    "data.header",
    "data.wide",
    "data.join",
    "data.labels",
    "source.demo_shortcut",
    "segment.channel",
    "segment.window_s",
    "segment.expect",
    "pad.min_hz",
    "pad.max_hz",
    "split.repeats",
    "split.balance_sites",
    "baselines.classical.damping",
    "baselines.encoder.damping",
    "baselines.dacnn.rotate",
    "evaluate.sensitivity",
    "evaluate.prevalence",
    "evaluate.width",
    "evaluate.threshold",
    "compute.tuned_gpu",
]
# The report now draws every figure.
FIGURES = [f"artifacts/figures/{name}.png" for name in ("losses", "reconstructions", "tsne")]
RETIRED = {
    ("pad", "deps"): ["artifacts/segment/segments.csv"],
    ("pad", "params"): ["segment.sample_rate"],
    ("features", "deps"): ["artifacts/segment/samples.f32"],
    ("baseline", "deps"): ["artifacts/segment/samples.f32"],
    ("split", "deps"): ["artifacts/segment/segments.csv", "artifacts/segment/quality.csv"],
    ("pretrain", "outs"): FIGURES,
    ("analyze", "outs"): FIGURES,
    ("report", "deps"): [*FIGURES, "metrics/audit.json"],
    ("classify", "params"): ["compute"],
    ("export", "params"): ["pad"],
}


def upgrade_study(folder: Path) -> str:
    """Edit the study's files in place, and say what was done.

    Only our own entries change, so the user's values, comments and stages stay.
    """
    if not (folder / "dvc.yaml").is_file():
        raise UserError("There is no dvc.yaml here. Run this in the study's folder.")
    pipeline, params = (load_document(folder / name) for name in ("dvc.yaml", "params.yaml"))
    if study_format(pipeline) == STUDY_FORMAT:
        return f"This study already has format {STUDY_FORMAT}."
    _upgrade_params(params, load_document(paths.template() / "params.yaml"))
    _upgrade_pipeline(pipeline, load_document(paths.template() / "dvc.yaml"))
    _upgrade_gitignore(folder / ".gitignore")
    # dvc.yaml holds the format, so it comes last: an upgrade that is cut short can be run again.
    write_text(folder / "params.yaml", document_text(params))
    write_text(folder / "dvc.yaml", document_text(pipeline))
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


def _upgrade_gitignore(file: Path) -> None:
    """Let git see the user's own models, if the file is a study's list of what git may see."""
    text = file.read_text("utf-8") if file.is_file() else ""
    if "/*" in text.splitlines() and OWN_CODE not in text:
        write_text(file, f"{text.rstrip()}\n{OWN_CODE}")


def _upgrade_pipeline(pipeline: Any, template: Any) -> None:
    for entry in pipeline["vars"]:
        if isinstance(entry, dict) and "study_format" in entry:
            entry["study_format"] = STUDY_FORMAT
    stages = pipeline["stages"]
    for place, (name, entry) in enumerate(template["stages"].items()):
        if name not in stages:
            stages.insert(min(place, len(stages) - 1), name, entry)
        theirs = stages[name]
        theirs, ours = theirs.get("do", theirs), entry.get("do", entry)
        for key in (key for key in ours if isinstance(ours[key], list)):
            present = theirs.setdefault(key, [])
            for item in RETIRED.get((name, key), []):
                if item in present:
                    present.remove(item)
            present.extend([item for item in ours[key] if item not in present])
