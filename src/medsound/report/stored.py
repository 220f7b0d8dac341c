"""What the page and the manuscript both read of the other stages' results."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from medsound.config import paths
from medsound.config.catalogue import CONTROLS
from medsound.config.schema import Params
from medsound.corpus.cohort import Cohort
from medsound.evaluation.bootstrap import subject_counts
from medsound.evaluation.metrics import Truth
from medsound.evaluation.roc_band import roc_band
from medsound.evaluation.stored_scores import scores_in
from medsound.files import read_json
from medsound.report.result_plots import Curves
from medsound.tables import read_csv

BAND_RESAMPLES = 200


def load_metrics(deps: list[Path], primary: str) -> dict[str, Any]:
    """The content of each JSON file in `deps` by its name, with `audit`, `verdict` and `cues`."""
    metrics = {path.stem: read_json(path) for path in deps if path.suffix == ".json"}
    cues = paths.CUES / "cues.json"
    return metrics | {
        "audit": read_json(paths.EVALUATE / "confounding.json"),
        "verdict": read_json(paths.EVALUATE / "verdicts.json")[primary],
        "cues": read_json(cues) if cues.is_file() else {},
    }


def ordered_models(classification: dict[str, Any], primary: str) -> list[str]:
    """The primary model first, and the controls last."""
    return sorted(classification, key=lambda name: (name != primary, name in CONTROLS))


def load_curves(params: Params, cohort: Cohort, metrics: dict[str, Any]) -> Curves:
    tables = {
        name: pd.read_csv(paths.EVALUATE / f"{name}.csv", converters={"model": str})
        for name in ("roc", "calibration", "decision")
    }
    people = read_csv(paths.EVALUATE / "subjects.csv")
    people = people[people["model"] == params.evaluate.primary]
    truth = Truth(
        pd.Index(cohort.classes).get_indexer(people["label"]),
        len(cohort.classes),
        pd.factorize(people["group"])[0] if "group" in people else np.zeros(len(people), int),
        subject_counts(people["subject"].to_numpy(dtype=str), BAND_RESAMPLES, params.seed),
    )
    models = ordered_models(metrics["classification"], params.evaluate.primary)
    scores = scores_in(people, cohort.classes)
    return Curves(tables, roc_band(truth, scores), models, scores.size)
