"""Reading and checking params.yaml."""

import contextlib
import difflib
import json
import re
from dataclasses import fields
from pathlib import Path
from typing import Any, TypeVar

import pydantic
import yaml

from medsound.config.catalogue import (
    BASELINES,
    CONTROLS,
    ENSEMBLE,
    FEATURES,
    GIVEN,
    HEADS,
    audio_models,
    baselines_of,
    ensemble_members,
    listed_baselines,
)
from medsound.config.pipeline_file import params_of_own_stages
from medsound.config.schema import Baselines, Params
from medsound.errors import UserError

Checked = TypeVar("Checked")

TABLE_PARAMS = ["audio", "pattern", "tables", "header", "wide", "join"]
_NUMBER = re.compile(r"[-+]?\d+(\.\d*)?|true|false", re.IGNORECASE)


class _TextLoader(yaml.SafeLoader):
    """Leaves every scalar but null as text for pydantic, so `007`, `no` and `1e-05` survive."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        keys = [key.value for key, _ in node.value]
        if repeated := [key for key in keys if keys.count(key) > 1]:
            raise UserError(f"params.yaml: '{repeated[0]}' is given twice.")
        # DVC sorts the keys of a param, and fails where it takes only some of them for numbers.
        numbers = [
            k.value for k, _ in node.value if not k.style and _NUMBER.fullmatch(str(k.value))
        ]
        if 0 < len(numbers) < len(keys):
            raise UserError(
                f"params.yaml: the key {numbers[0]} stands beside keys that are text, which DVC "
                f'cannot compare. Put every number among them in quotes, as in "{numbers[0]}".'
            )
        return super().construct_mapping(node, deep)


_TextLoader.yaml_implicit_resolvers = {
    first: [(tag, pattern) for tag, pattern in resolvers if tag.endswith(":null")]
    for first, resolvers in yaml.SafeLoader.yaml_implicit_resolvers.items()
}


def load_params(path: Path) -> Params:
    return parse_params(path.read_bytes(), path.with_name("dvc.yaml"))


def parse_params(text: str | bytes, pipeline: Path | None = None) -> Params:
    """A section for the user's own stages, in the dvc.yaml at `pipeline`, is passed over."""
    try:
        document = yaml.load(text, _TextLoader)
    except yaml.YAMLError as error:
        hint = "\nPut a pattern in quotes." if re.search(r": [{*].*[/.]", str(error)) else ""
        raise UserError(f"params.yaml is not valid YAML: {error}{hint}") from None
    if isinstance(document, dict):
        unknown = set(document) - _names(Params)
        theirs = unknown & params_of_own_stages(pipeline) if unknown and pipeline else set()
        document = {key: value for key, value in document.items() if key not in theirs}
        if isinstance(baselines := document.get("baselines"), dict):
            sections = sorted(set(baselines) - (_names(Baselines) - {"sections"}), key=str)
            baselines["sections"] = {key: _typed(baselines.pop(key)) for key in sections}
    params = checked(Params, document)
    _check_sections(params.baselines)
    _check_together(params)
    return params


def checked(kind: type[Checked], given: Any, where: str = "") -> Checked:
    """The dataclass `kind` with the `given` params, which stand at the dotted key `where`."""
    try:
        return pydantic.TypeAdapter(kind).validate_python(given)
    except pydantic.ValidationError as error:
        problems = error.errors()
    known = {*_names(kind), *(str(p["loc"][-1]) for p in problems if p["type"] == "missing")}
    raise UserError("\n".join(_describe(problem, where, known) for problem in problems))


def _names(kind: Any) -> set[str]:
    return {field.name for field in fields(kind)}


def _typed(value: Any) -> Any:
    """No schema says what a model's arguments are, so they are read as Python would read them."""
    if isinstance(value, dict):
        return {_typed(key): _typed(inner) for key, inner in value.items()}
    if isinstance(value, list):
        return list(map(_typed, value))
    if isinstance(value, str) and re.fullmatch(r"true|false|none|-?[\d.][\d.e+-]*", value, re.I):
        with contextlib.suppress(ValueError):
            return json.loads(value.lower().replace("none", "null")) if value != "none" else value
    return value


def _describe(problem: Any, where: str, known: set[str]) -> str:
    # Where a param may have several types, pydantic counts the type as a part of its place.
    place = [str(part) for part in problem["loc"] if part != "sections" and "[" not in str(part)]
    key = ".".join(filter(None, [where, *place])) or "params.yaml"
    if problem["type"] == "missing":
        return f"{key}: this param is missing."
    if problem["type"] == "unexpected_keyword_argument":
        guess = difflib.get_close_matches(place[-1], known, n=1)
        return f"{key}: unknown param." + (f" Did you mean '{guess[0]}'?" if guess else "")
    expected = problem["msg"].replace("Input should be", "expected").replace("Input should", "must")
    return f"{key}: {expected}; got {problem['input']!r}."


def _check_sections(settings: Baselines) -> None:
    """Each section belongs to one of our baselines, or defines a model of the user's own."""
    ours = {entry.section or name for name, entry in BASELINES.items()}
    taken = {*ours, *BASELINES, *HEADS, *CONTROLS, GIVEN}
    for name, section in settings.sections.items():
        if "model" not in section:
            if name not in ours or "features" in section:
                raise UserError(
                    f"baselines.{name}: unknown param. Ours have the sections "
                    f"{', '.join(sorted(ours))}; a model of your own needs `model` and `features`."
                )
        elif name in taken or not re.fullmatch(r"\w+", name, re.A):
            raise UserError(
                f"baselines.{name}: your own model needs a name of its own, in letters, digits "
                "and underscores."
            )
        elif not re.fullmatch(r"(.+\.py|\w+(\.\w+)*):\w+", str(section["model"])):
            raise UserError(
                f"baselines.{name}.model: expected FILE.py:NAME or MODULE:NAME, such as "
                f"sklearn.linear_model:LogisticRegression; got {section['model']!r}."
            )
        elif baselines_of(settings)[name].features not in list(FEATURES):
            raise UserError(f"baselines.{name}.features: expected one of: {', '.join(FEATURES)}.")


def _check_together(params: Params) -> None:
    data, mel, listed = params.data, params.features.logmel, params.baselines.models
    entries = listed_baselines(params.baselines).values()
    sizes = [entry.smallest_log_mel for entry in entries]
    if params.train.enabled and params.features.kind == "logmel":
        sizes += [entry.smallest_log_mel for entry in HEADS.values()]
    models = audio_models(params)
    members = ensemble_members(models, params.baselines.ensemble)
    judged = [*models, *([GIVEN] if data.columns.score else [])]
    frames = params.pad.samples // mel.hop + 1
    smallest = max(sizes, default=1)
    shaping = [name for name in TABLE_PARAMS if getattr(data, name)]
    rules = {
        "data.path: expected the path of your table or folder, since data.source is table.": (
            data.source != "table" or data.path
        ),
        "data.path: the demo takes none. Set data.source to coughvid or table to use it.": (
            not (data.synthetic and data.path)
        ),
        f"data.{next(iter(shaping), '')}: expected null, unless data.source is table.": (
            data.source == "table" or not shaping
        ),
        "baselines.models: a model is listed twice.": len(set(listed)) == len(listed),
        "baselines.models: expected a model, since train.enabled is false.": judged,
        f"evaluate.primary: expected one of this study's models: {', '.join(judged)}.": (
            params.evaluate.primary in judged
        ),
        "evaluate.threshold: expected null, unless data.columns.score names a column.": (
            data.columns.score or not params.evaluate.threshold
        ),
        "baselines.ensemble: expected two or more of this study's other audio models.": (
            ENSEMBLE not in listed
            or (len(set(members)) > 1 and set(members) <= set(models) - {ENSEMBLE})
        ),
        "train.attributes: the names 'beta' and 'label' are taken.": (
            not {"beta", "label"} & set(params.train.attributes)
        ),
        "segment.require_cough: the cough detector needs a segment.sample_rate of 8000 or more.": (
            params.segment.sample_rate >= 8000 or not params.segment.require_cough
        ),
        "pad.min_hz: expected less than pad.max_hz, and than half of segment.sample_rate.": (
            params.pad.min_hz < min(params.pad.max_hz or 1e9, params.segment.sample_rate / 2)
        ),
        "features.logmel.window: expected no more than features.logmel.fft.": mel.window <= mel.fft,
        f"The networks need {smallest} or more bands and frames, but the log-mel is "
        f"{mel.bands} x {frames}. Change features.logmel or pad.samples.": (
            min(mel.bands, frames) >= smallest
        ),
        "features.logmel.max_hz: expected no more than half of segment.sample_rate.": (
            (mel.max_hz or 0) <= params.segment.sample_rate / 2
        ),
    }
    for message, holds in rules.items():
        if not holds:
            raise UserError(message)
