"""Reading and checking params.yaml."""

import difflib
from pathlib import Path
from typing import Any

import pydantic
import yaml

from medsound.catalogue import AGEDR_HEADS, ENSEMBLE, baseline
from medsound.errors import UserError
from medsound.settings import Params

SMALLEST_LOG_MEL = 54
_CHECKER = pydantic.TypeAdapter(Params)


class _TextLoader(yaml.SafeLoader):
    """Leaves every scalar but null as text for pydantic, so `007`, `no` and `1e-05` survive."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        keys = [key.value for key, _ in node.value]
        if repeated := [key for key in keys if keys.count(key) > 1]:
            raise UserError(f"params.yaml: '{repeated[0]}' is given twice.")
        return super().construct_mapping(node, deep)


_TextLoader.yaml_implicit_resolvers = {
    first: [(tag, pattern) for tag, pattern in resolvers if tag.endswith(":null")]
    for first, resolvers in yaml.SafeLoader.yaml_implicit_resolvers.items()
}


def load_params(path: Path) -> Params:
    return parse_params(path.read_bytes())


def parse_params(text: str | bytes) -> Params:
    try:
        params = _CHECKER.validate_python(yaml.load(text, _TextLoader))
    except yaml.YAMLError as error:
        raise UserError(f"params.yaml is not valid YAML: {error}") from None
    except pydantic.ValidationError as error:
        problems = [_describe(problem, error.errors()) for problem in error.errors()]
        raise UserError("\n".join(problems)) from None
    _check_together(params)
    return params


def audio_models(params: Params) -> list[str]:
    return [*(AGEDR_HEADS if params.train.enabled else []), *params.baselines.models]


def _describe(problem: Any, problems: list[Any]) -> str:
    *section, last = problem["loc"] or ["params.yaml"]
    key = ".".join(map(str, [*section, last]))
    if problem["type"] == "missing":
        return f"{key}: this param is missing."
    if problem["type"] == "unexpected_keyword_argument":
        missing = [str(p["loc"][-1]) for p in problems if p["type"] == "missing"]
        guess = difflib.get_close_matches(str(last), missing, n=1)
        return f"{key}: unknown param." + (f" Did you mean '{guess[0]}'?" if guess else "")
    expected = problem["msg"].replace("Input should be", "expected").replace("Input should", "must")
    return f"{key}: {expected}; got {problem['input']!r}."


def _check_together(params: Params) -> None:
    data, mel, listed = params.data, params.features.logmel, params.baselines.models
    for name in set(listed) - {ENSEMBLE}:
        baseline(name)
    models = audio_models(params)
    members = ensemble_members(models, params.baselines.ensemble)
    frames = params.pad.samples // mel.hop + 1
    convolves = (params.train.enabled and params.features.kind == "logmel") or any(
        name.startswith(("disenib", "ibd_sr")) for name in listed
    )
    rules = {
        "data.path: expected the path of your table, since data.source is table.": (
            data.source != "table" or data.path
        ),
        "data.path: the demo takes none. Set data.source to coughvid or table to use it.": (
            not (data.synthetic and data.path)
        ),
        "baselines.models: a model is listed twice.": len(set(listed)) == len(listed),
        "baselines.models: expected a model, since train.enabled is false.": models,
        f"evaluate.primary: expected one of this study's models: {', '.join(models)}.": (
            params.evaluate.primary in models
        ),
        "baselines.ensemble: expected two or more of this study's other audio models.": (
            ENSEMBLE not in listed
            or (len(set(members)) > 1 and set(members) <= set(models) - {ENSEMBLE})
        ),
        "train.attributes: the names 'beta' and 'label' are taken.": (
            not {"beta", "label"} & set(params.train.attributes)
        ),
        "features.logmel.window: expected no more than features.logmel.fft.": mel.window <= mel.fft,
        f"The networks need {SMALLEST_LOG_MEL} or more bands and frames, but the log-mel is "
        f"{mel.bands} x {frames}. Change features.logmel or pad.samples.": (
            min(mel.bands, frames) >= SMALLEST_LOG_MEL or not convolves
        ),
        "features.logmel.max_hz: expected no more than half of segment.sample_rate.": (
            (mel.max_hz or 0) <= params.segment.sample_rate / 2
        ),
    }
    for message, holds in rules.items():
        if not holds:
            raise UserError(message)


def ensemble_members(models: list[str], chosen: list[str] | None) -> list[str]:
    """By default `agedr_nn` and every baseline."""
    return chosen or [name for name in models if name not in (ENSEMBLE, *AGEDR_HEADS[1:])]
