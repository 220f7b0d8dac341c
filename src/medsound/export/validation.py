"""A frozen model on another labelled table."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from medsound.corpus import coughvid
from medsound.corpus import table as own_table
from medsound.corpus.copies import merge_subjects
from medsound.corpus.enrol import usable_recordings
from medsound.corpus.layout import TABLE_NAME, audio_paths, table_path
from medsound.corpus.recordings import find_class, order_classes
from medsound.corpus.values import category_key
from medsound.errors import UserError
from medsound.evaluation.bootstrap import subject_counts, summarise_all
from medsound.evaluation.metrics import Truth
from medsound.files import read_json
from medsound.settings import Columns, Filter

if TYPE_CHECKING:
    from medsound.export.model import Model

TRAINED_ON = "the model was trained on it"
SUBJECT_TRAINED_ON = "the model was trained on its subject"
RESAMPLES = 1000
COUGHVID_FILTER = Filter(min_cough_detected=0.8, expert_quality=None)


@dataclass(frozen=True)
class Validation:
    metrics: dict[str, float]  # empty unless two classes are left to score
    predictions: pd.DataFrame  # recording, subject, label, score, prediction
    exclusions: pd.DataFrame  # recording, reason, detail

    @property
    def trained_on(self) -> list[str]:
        return self.exclusions["recording"][self.exclusions["reason"] == TRAINED_ON].tolist()


def validate(
    model: "Model",
    location: Path,
    *,
    label: str | None = None,
    positive: str | bool | int | None = None,
    classes: Sequence[str] = (),
    path: str = "path",
    subject: str | None = None,
) -> Validation:
    """Score the rows of a table, or of COUGHVID's folder, that the model has never met.

    `label`, `path` and `subject` name columns. `positive` is the table's word for the model's
    positive class, and `classes` keeps only some of its labels.
    """
    source = "coughvid" if location.is_dir() or location.name == TABLE_NAME else "table"
    if source == "table":
        columns = Columns(path, label or "label", subject, fold=None)
        selection = own_table.select(table_path(location, source), columns, list(classes))
    else:
        wanted = list(classes or model.classes)
        selection = coughvid.select(location, label or "status", wanted, COUGHVID_FILTER)
    rows = selection.recordings.reset_index(drop=True)
    class_numbers = _class_numbers(rows["label"], model.classes, positive)

    recordings, predictions = model.score(audio_paths(location, source, rows["file"]))
    fields = ["problem", "detail", "audio_digest", "file_digest"]
    quality = pd.DataFrame(
        [[getattr(r, name) for name in fields] for r in recordings], columns=fields
    )
    usable, unusable = usable_recordings(rows, quality)

    known = read_json(model.folder / "trained_on.json")
    seen = quality[["audio_digest", "file_digest"]].isin(known).any(axis=1)
    tainted = seen.groupby(merge_subjects(rows["subject"], quality["audio_digest"])).transform(
        "any"
    )
    reasons = np.where(seen, TRAINED_ON, SUBJECT_TRAINED_ON)
    familiar = rows[["recording"]].assign(reason=reasons, detail="")[tainted]
    exclusions = [selection.excluded(), unusable.drop(familiar.index, errors="ignore"), familiar]

    new = usable[~tainted[usable.index]]
    scored = predictions.take(rows.index[quality["problem"] == ""].get_indexer(new.index))
    labels = new["label"].map(class_numbers).to_numpy(dtype=int)
    metrics: dict[str, float] = {}
    if len(set(labels)) > 1:
        counts = subject_counts(new["subject"].to_numpy(), RESAMPLES, seed=0)
        truth = Truth(labels, len(model.classes), np.zeros(len(new), int), counts)
        metrics = {"recordings": len(new), "subjects": new["subject"].nunique()}
        metrics |= summarise_all(truth.score(scored))
    table = new[["recording", "subject", "label"]].assign(**scored.columns(model.classes))
    return Validation(
        metrics, table.reset_index(drop=True), pd.concat(exclusions, ignore_index=True)
    )


def _class_numbers(
    labels: pd.Series, classes: list[str], positive: str | bool | int | None
) -> dict[str, int]:
    """Which of the model's classes each of the table's labels stands for."""
    names = list(labels.unique())
    if len(classes) == 2 == len(names):
        if positive is None:
            shared = [name for name in names if category_key(name) == category_key(classes[1])]
            positive = shared[0] if shared else None
        try:
            ordered = order_classes(labels, None if positive is None else str(positive))
        except UserError as error:
            raise UserError(str(error).replace("data.positive", "--positive")) from None
        return {name: number for number, name in enumerate(ordered)}
    try:
        return {name: classes.index(find_class(name, classes, "label")) for name in names}
    except UserError:
        raise UserError(
            f"The table's labels {names[:10]} are not the model's {classes}. "
            "Rename them, or keep some with --class."
        ) from None
