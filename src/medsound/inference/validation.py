"""A frozen model on other labelled recordings, in a table or in a folder of classes."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from medsound.audio.descriptions import NO_DESCRIPTION, unpack
from medsound.audio.fingerprint import FINGERPRINT, fingerprint
from medsound.audio.ranges import distance
from medsound.audio.recording import Recording
from medsound.audio.traits import TRAITS
from medsound.config.schema import Columns, Data
from medsound.corpus import words
from medsound.corpus.columns import column, own_name
from medsound.corpus.copies import joined_subjects, usable_recordings
from medsound.corpus.kinds import type_column
from medsound.corpus.labels import find_class, means_well
from medsound.corpus.layout import TABLE_NAME, audio_paths, coughvid_tables
from medsound.corpus.recordings import Selection
from medsound.corpus.stretches import spans
from medsound.corpus.values import category_key, column_key, some
from medsound.errors import UserError
from medsound.evaluation.bootstrap import subject_counts
from medsound.evaluation.clinical import calibration_line, decision_worth
from medsound.evaluation.metrics import Predictions, Truth
from medsound.evaluation.people import People
from medsound.files import file_digest
from medsound.inference.scoring import Scorer
from medsound.inference.tables import by_person, scores_towards_people, select_rows
from medsound.protocol.near_copies import find_near_copies

TRAINED_ON = "the model was trained on it"
SUBJECT_TRAINED_ON = "the model was trained on its subject"
RESAMPLES = 1000
IN_SECONDS = {"start": "start_s", "end": "end_s"}  # Bare names would leave the unit in doubt.


@dataclass(frozen=True)
class Validation:
    """What `validate` found. Tables of recordings keep the order of the user's rows."""

    metrics: dict[str, float]  # empty unless two classes are left to score
    subjects: pd.DataFrame  # subject, label, score, prediction
    predictions: pd.DataFrame  # recording, subject, label, score, prediction
    exclusions: pd.DataFrame  # recording, reason, detail
    per_recording: pd.DataFrame  # the predictions and the exclusions together, with `distance`
    # Every row with the table's own columns, the model's class, and its scores for an audit.
    scored_table: pd.DataFrame

    @property
    def trained_on(self) -> list[str]:
        return self.exclusions["recording"][self.exclusions["reason"] == TRAINED_ON].tolist()


def described(
    location: Path,
    model: Scorer,
    label: str | None,
    positive: str | None,
    classes: Sequence[str],
    path: str,
    subject: str | None,
    encoding: str | None,
    pattern: str | None = None,
) -> Data:
    """The options of `Model.validate`, as the params of a study would state them."""
    is_coughvid = location.name == TABLE_NAME or bool(coughvid_tables(location))
    return Data(
        source="coughvid" if is_coughvid else "table",
        path=str(location),
        columns=Columns(path, label or ("status" if is_coughvid else "label"), subject, "none"),
        classes=list(classes or (model.classes if is_coughvid else [])),
        positive=positive,
        covariates=[],
        encoding=encoding,
        pattern=pattern,
    )


def validate(model: Scorer, data: Data) -> Validation:
    """Score those of the recordings that `data` describes which the model has never met."""
    location = Path(str(data.path))
    selection, source = select_rows(location, data), data.source
    _keep_group(selection, model.card.get("separate_by"), model.card["group"])
    row_numbers = selection.recordings.index
    rows = selection.recordings.reset_index(drop=True)
    class_numbers = _class_numbers(sorted(rows["label"].unique()), model.classes, data.positive)

    files = audio_paths(location, source, rows["file"])
    recordings, margins = model.score(files, spans(rows), {FINGERPRINT: fingerprint})
    quality = _quality(recordings, files)
    near_copies, copies_training = find_near_copies(
        quality.assign(recording=rows["recording"]),
        [found.descriptions.get(FINGERPRINT, NO_DESCRIPTION) for found in recordings],
        known=unpack(model.packed_fingerprints) if model.packed_fingerprints else [],
    )
    usable, unusable = usable_recordings(rows, quality, near_copies)

    # One recording that the model was trained on rules out all others of its subject.
    seen = quality[["audio_digest", "file_digest"]].isin(model.training_digests).any(axis=1)
    seen |= copies_training
    tainted = seen.groupby(joined_subjects(rows, quality, near_copies)).transform("any")
    reasons = np.where(seen, TRAINED_ON, SUBJECT_TRAINED_ON)
    familiar = rows[["recording"]].assign(reason=reasons, detail="")[tainted]
    dropped = pd.concat([unusable.drop(familiar.index, errors="ignore"), familiar])

    new = usable[~tainted[usable.index]]
    margins = margins[rows.index[quality["problem"] == ""].get_indexer(new.index)]
    scored = Predictions.of(model.calibration, margins)
    people, answers = by_person(model, new, margins)
    subjects = new.iloc[people.first][["subject", "label"]]
    labels = subjects["label"].map(class_numbers).to_numpy(dtype=int)
    distances = _distances(model, recordings)
    metrics: dict[str, float] = {}
    if len(set(labels)) > 1:
        metrics = {"recordings": len(new)}
        if selection.has_subjects:
            metrics["subjects"] = new["subject"].nunique()
        metrics |= _figures(people, subjects["subject"].to_numpy(), labels, answers, scored)
        if model.guard:
            metrics["distance"] = round(float(distances["distance"][~tainted].mean()), 4)
            metrics["training_distance"] = model.guard.training_distance

    subjects = subjects.assign(**answers.columns(model.classes))
    table = new[["recording", "subject", "label"]].assign(**scored.columns(model.classes))
    table = table.set_axis(row_numbers[table.index]).sort_index()
    dropped = dropped.set_axis(row_numbers[dropped.index])
    exclusions = pd.concat([selection.excluded(), dropped]).sort_index()
    everything = pd.concat([table, exclusions]).join(distances.set_axis(row_numbers))
    labels_of_model = rows["label"].map(class_numbers).map(dict(enumerate(model.classes)))
    whole = _as_table(selection, rows.assign(file=files, label=labels_of_model))
    whole = whole.join(scores_towards_people(model, new, margins))
    parts = (subjects, table, exclusions, everything.sort_index(), whole)
    return Validation(metrics, *(part.reset_index(drop=True) for part in parts))


def _quality(recordings: list[Recording], files: list[str]) -> pd.DataFrame:
    """The problem and the digests of each recording."""
    fields = ["problem", "detail", "audio_digest", "file_digest"]
    quality = pd.DataFrame(
        [[getattr(r, name) for name in fields] for r in recordings], columns=fields
    )
    # Reading a stretch gives no digest of its file, which tells whether it was trained on.
    stretches = (quality["audio_digest"] != "") & (quality["file_digest"] == "")
    cut = pd.Series(files)[stretches]
    quality.loc[stretches, "file_digest"] = cut.map({f: file_digest(Path(f)) for f in set(cut)})
    return quality


def _figures(
    people: People,
    subjects: np.ndarray,
    labels: np.ndarray,
    answers: Predictions,
    of_recordings: Predictions,
) -> dict[str, float]:
    """The metrics of the people's `answers`, with the intervals of a model that is not refitted."""
    counts, classes = subject_counts(subjects, RESAMPLES, seed=0), answers.probabilities.shape[1]
    truth = Truth(labels, classes, np.zeros_like(labels), counts, cross_validated=False)
    return (
        truth.figures(answers)
        | truth.take(people.owners).auc(of_recordings.probabilities).interval.named("recording_auc")
        | decision_worth(truth, answers.decisions, None)
        | calibration_line(truth, answers.probabilities)
    )


def _as_table(selection: Selection, rows: pd.DataFrame) -> pd.DataFrame:
    """The rows as a table for a study, with our columns in place of those that they came from."""
    ours = ["label", *(["subject"] * selection.has_subjects), "start", "end"]
    ours = [name for name in ours if (rows[name] != "").any()]
    taken = {*map(column_key, selection.roles.values()), *IN_SECONDS.values(), "path", "prediction"}
    theirs = [
        name
        for name in selection.kinds
        if name == own_name(name) and name not in taken and name.partition("_")[0] != "score"
    ]
    table = rows[[*ours, *theirs]].assign(path=list(map(os.path.abspath, rows["file"])))
    return table.rename(columns=IN_SECONDS)


def _distances(model: Scorer, recordings: list[Recording]) -> pd.DataFrame:
    """Each recording's `distance` from the training data, if the model's guard judged it."""
    if not model.guard:
        return pd.DataFrame(index=range(len(recordings)))
    traits, ranges = [found.descriptions.get(TRAITS) for found in recordings], model.guard.ranges
    found = [np.nan if one is None else float(distance(one, ranges)) for one in traits]
    return pd.DataFrame({"distance": found}).round(4)


def _keep_group(selection: Selection, name: str | None, group: str) -> None:
    """A model of one group is scored on that group alone, if the table says who is in it."""
    if name and column_key(name) in selection.recordings:
        cells = column(selection.recordings, name, "split.separate_by")
        # Typed together, the two get one spelling: a model of `F` finds a table's `female`.
        both = pd.concat([cells, pd.Series([group], [-1])]).rename(name)
        spelled = type_column(both, both, "category").cells
        selection.keep("in_group", spelled == spelled[-1], "not in the model's group")
        if selection.recordings.empty:
            raise UserError(f"The model is for {name} = {group}, and no row has that value.")


def _class_numbers(labels: list[str], classes: list[str], positive: str | None) -> dict[str, int]:
    """Which of the model's classes each of the table's labels stands for."""
    numbers = {category_key(name): number for number, name in enumerate(classes)}
    by_name = {label: numbers[key] for label in labels if (key := category_key(label)) in numbers}
    if positive is not None:
        positive = find_class(positive, labels, "--positive")
    mismatch = f"The table's labels ({some(labels)}) are not the model's ({some(classes)})."

    if len(labels) == 2 == len(classes) and (positive or len(by_name) < 2):
        if positive:
            found = {label: int(label == positive) for label in labels}
        elif sum(map(means_well, labels)) == 1 == sum(map(means_well, classes)):
            found = {label: int(means_well(label) == means_well(classes[1])) for label in labels}
        else:
            raise UserError(
                f"{mismatch} Rename them, or set --positive to the one that stands for "
                f"'{classes[1]}'."
            )
    elif len(by_name) == len(labels):
        found = by_name | ({positive: len(classes) - 1} if positive else {})
    else:
        raise UserError(f"{mismatch} Rename them, or keep some with --class.")

    # A word that the model knows keeps its meaning. A mere code may be another in another table.
    for label, number in by_name.items():
        is_code = label.isdigit() or category_key(label) in words.YES | words.NO
        if found[label] != number and not (
            is_code and positive and len(labels) == len(classes) == 2
        ):
            raise UserError(
                f"The table's '{label}' would stand for the model's '{classes[found[label]]}', but "
                f"the model has a class '{classes[number]}' of its own. Its classes are "
                f"{some(classes)}, and the last is the positive one. Check --positive."
            )
    return found
