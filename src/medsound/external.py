"""`validate --report`: a frozen model's scores on another table, audited as a study."""

import contextlib
import shutil
import sys
from dataclasses import asdict
from pathlib import Path
from typing import Any

from medsound.errors import UserError
from medsound.inference.scoring import Scorer
from medsound.inference.validation import IN_SECONDS, Validation
from medsound.study import Study
from medsound.tables import write_csv

TABLE, PAGE = "scored.csv", "index.html"
MOST_FOLDS, FEWEST_OF_A_CLASS = 5, 3


def check_folder(folder: Path) -> None:
    """Fail before any scoring if the report has no folder to itself."""
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise UserError(f"{folder} is not an empty folder. Choose a new one for the report.")


def write_report(model: Scorer, result: Validation, folder: Path) -> Study:
    """Run a study of the scores, as the model `given`, in `folder`, and copy its page there."""
    people = result.subjects["label"].value_counts()
    if len(people) < 2 or people.min() < FEWEST_OF_A_CLASS:
        raise UserError(f"A report needs scores of {FEWEST_OF_A_CLASS} people of each class.")
    folder.mkdir(parents=True, exist_ok=True)
    write_csv(folder / TABLE, result.scored_table)
    params = _params(model, result) | {"split.folds": min(MOST_FOLDS, int(people.min()))}
    with contextlib.redirect_stdout(sys.stderr):  # The metrics alone go to standard output.
        study = Study.create(folder, "cough", folder / TABLE, params).run(quiet=True)
    shutil.copyfile(study.report, folder / PAGE)
    return study


def _params(model: Scorer, result: Validation) -> dict[str, Any]:
    """Params under which a study reads the audio as the model does, and keeps its threshold."""
    table = result.scored_table
    classes = [name for name in model.classes if name in set(table["label"])]
    two_of_more = len(classes) == 2 < len(model.classes)
    params: dict[str, Any] = {
        "data.columns.score": f"score_{classes[-1]}" if two_of_more else "score",
        "data.columns.subject": "subject" if "subject" in table else "none",
        **{f"data.columns.{end}": name for end, name in IN_SECONDS.items() if name in table},
        "data.positive": classes[-1],
        "pad.samples": model.reader.pad.samples,
        "train.attributes": None,
        **{f"segment.{key}": value for key, value in asdict(model.reader.segment).items()},
        "segment.require_cough": model.reader.segment.require_cough
        and not model.reader.as_format_1,
    }
    if len(model.classes) == 2:
        params["evaluate.threshold"] = model.calibration.threshold
    return params
