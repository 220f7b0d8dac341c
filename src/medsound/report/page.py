"""The study on one self-contained HTML page."""

import base64
from contextlib import suppress
from dataclasses import asdict
from importlib import metadata
from pathlib import Path
from platform import python_version
from typing import Any

import jinja2
import yaml

from medsound.config.schema import WORKER_PARAMS, Params
from medsound.protocol.plan import Plan
from medsound.report import tripod
from medsound.report.cohort_table import COHORT_NOTE, cohort_rows, fit_rows
from medsound.report.conclusion import CHECKS, UNSEEN
from medsound.report.cue_plots import cues_summary
from medsound.report.legends import legends, study_title
from medsound.report.methods import methods
from medsound.report.stored import ordered_models
from medsound.report.wording import Finding, fixed
from medsound.runner.margins import hardware_of, members_of
from medsound.version import __version__

LEADING_PARTS = 2  # of the channel; the findings on the others are folded away
HIDDEN = "(a local path)"
LIBRARIES = [
    *("dvc", "torch", "numpy", "scikit-learn", "librosa", "av", "pydub", "pandas", "onnxruntime"),
    *("transformers", "praat-parselmouth"),
]


def render(
    params: Params,
    plan: Plan,
    metrics: dict[str, Any],
    findings: dict[str, Finding],
    figures: dict[str, Path],
) -> str:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["fixed"] = fixed
    environment.filters["count"] = "{:,}".format
    primary, covariates, cohort = params.evaluate.primary, params.data.covariates, plan.cohort
    used = [hardware_of(m) for members in members_of(params).values() for m in members]
    return environment.get_template("page.html").render(
        params=params,
        cohort=cohort,
        plan=plan,
        metrics=metrics,
        primary=primary,
        models=ordered_models(metrics["classification"], primary),
        findings=findings,
        checks=[(CHECKS[name][0], result) for name, result in metrics["verdict"]["checks"].items()],
        lesser_parts=[name for name in findings if name.startswith("channel:")][LEADING_PARTS:],
        unseen=UNSEEN,
        title=study_title(params, cohort),
        legends=legends(params, metrics),
        cues=metrics["cues"] and cues_summary(metrics["cues"]),
        methods=methods(params, plan, metrics),
        cohort_note=COHORT_NOTE.format(people=cohort.people),
        cohort_rows=cohort_rows(cohort, covariates),
        figures={
            name: base64.b64encode(path.read_bytes()).decode() for name, path in figures.items()
        },
        params_text=_params_text(params),
        versions=_versions(),
        tripod=tripod,
        people=cohort.people,
        fit_rows=fit_rows(plan),
        hardware=sorted({"{device} in {precision}".format(**one) for one in used}),
        style=Path(__file__).with_name("page.css").read_text(encoding="utf-8"),
    )


def _params_text(params: Params) -> str:
    """The params as YAML, less local paths and the workers' params, which change no result."""
    sections = {key: value for key, value in asdict(params).items() if key not in WORKER_PARAMS}
    sections["baselines"] |= sections["baselines"].pop("sections")
    sections["data"]["path"] = sections["data"]["path"] and HIDDEN
    return yaml.safe_dump(
        _without_paths(sections), sort_keys=False, allow_unicode=True, default_flow_style=None
    )


def _without_paths(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _without_paths(inner) for key, inner in value.items()}
    if isinstance(value, list):
        return list(map(_without_paths, value))
    return HIDDEN if isinstance(value, str) and value.startswith(("/", "~", "..")) else value


def _versions() -> dict[str, str]:
    versions = {"medsound": __version__, "Python": python_version()}
    for name in LIBRARIES:
        with suppress(metadata.PackageNotFoundError):
            versions[name] = metadata.version(name)
    return versions
