"""An exported model on a table of recordings, with one answer for each person."""

from pathlib import Path

import numpy as np
import pandas as pd

from medsound.config.schema import Columns, Data, Filter
from medsound.corpus import coughvid
from medsound.corpus import table as own_table
from medsound.corpus.columns import column
from medsound.corpus.layout import audio_paths, table_path
from medsound.corpus.recordings import Selection
from medsound.corpus.roles import USUAL_NAMES
from medsound.corpus.stretches import spans
from medsound.corpus.values import category_key
from medsound.errors import UserError
from medsound.evaluation.metrics import Predictions
from medsound.evaluation.people import People
from medsound.inference.scoring import Scorer, problem_of

COUGHVID_FILTER = Filter(min_cough_detected=0.8, expert_quality=None)
OPTIONS = {
    "data.columns.label": "--label",
    "data.columns.path": "--path",
    "data.columns.subject": "--subject",
    "data.classes": "--class",
    "data.encoding": "--encoding",
    "data.pattern": "--pattern",
    " Check data.path.": "",
    "name them in data.tables": "give one in place of the folder",
    "set data.columns.start to none": "rename these columns",
}


def select_rows(location: Path, data: Data, *, labelled: bool = True) -> Selection:
    """Read the table as a study does, but speak of the command's options and not of params."""
    try:
        if data.source == "table":
            return own_table.select(table_path(location, data.source), data, labelled=labelled)
        return coughvid.select(location, data, COUGHVID_FILTER)
    except UserError as error:
        message = str(error)
        for param, option in OPTIONS.items():
            message = message.replace(param, option)
        raise UserError(message) from None


def by_person(model: Scorer, rows: pd.DataFrame, margins: np.ndarray) -> tuple[People, Predictions]:
    """The rows' margins, brought together for each subject and label as the study did it."""
    sounds = _sounds(model, rows)
    people = People.of([rows[key].to_numpy(dtype=str) for key in ("subject", "label")], sounds)
    means = people.mean(model.calibration.weighed(margins, sounds))
    return people, Predictions.of(model.calibration, means)


def scores_towards_people(model: Scorer, rows: pd.DataFrame, margins: np.ndarray) -> pd.DataFrame:
    """Each row's score after its kind of sound is weighed, as it is for the person's score."""
    weighed = model.calibration.weighed(margins, _sounds(model, rows))
    columns = Predictions.of(model.calibration, weighed).columns(model.classes)
    return pd.DataFrame(columns, rows.index).drop(columns="prediction")


def predict_people(
    model: Scorer, table: Path, path: str, subject: str | None, encoding: str | None
) -> pd.DataFrame:
    """A row for each person. `left_out` names those of their recordings that had a problem."""
    selection = _unlabelled(table, path, subject, encoding)
    rows = selection.recordings.reset_index(drop=True)
    recordings, margins = model.score(audio_paths(table, "table", rows["file"]), spans(rows))
    rows["problem"] = list(map(problem_of, recordings))
    rows["audio_digest"] = [found.audio_digest for found in recordings]
    keys, bad = ["subject", "label"], rows["problem"] != ""
    once = ~rows[~bad].duplicated([*keys, "audio_digest"]).to_numpy()
    people, predictions = by_person(model, scored := rows[~bad][once], margins[once])
    counts = {"recordings": np.bincount(people.owners, minlength=len(people))}
    answers = scored.iloc[people.first][keys].assign(**counts, **predictions.columns(model.classes))

    reasons = (rows["recording"] + ": " + rows["problem"])[bad]
    everybody = rows[keys].set_axis(selection.recordings.index).sort_index().drop_duplicates()
    named = reasons.groupby([rows[key][bad] for key in keys]).agg("; ".join).rename("named")
    found = everybody.merge(answers, "left", keys).join(named, keys).fillna({"named": ""})
    failed, named = found["score"].isna(), found.pop("named")
    found = found.assign(problem=named.where(failed, ""), left_out=named.mask(failed, ""))
    found = pd.concat([found, _dropped(selection)], ignore_index=True)
    found = found.fillna(dict.fromkeys([*keys, "left_out"], "") | {"recordings": 0})
    found = found.astype({"recordings": int})
    return found if (found["label"] != "").any() else found.drop(columns="label")


def predict_segments(
    model: Scorer, table: Path, path: str, subject: str | None, encoding: str | None
) -> pd.DataFrame:
    """A row for each segment of a table's recordings, in the table's order."""
    selection = _unlabelled(table, path, subject, encoding)
    rows = selection.recordings.sort_index()
    about = {"path": rows["file"].tolist(), "subject": rows["subject"].tolist()}
    found = model.by_segment(audio_paths(table, "table", rows["file"]), spans(rows), about)
    return pd.concat([pd.DataFrame(found), _dropped(selection)], ignore_index=True)


def _unlabelled(table: Path, path: str, subject: str | None, encoding: str | None) -> Selection:
    columns = Columns(path, "label", subject, "none")
    data = Data("table", str(table), columns, [], None, [], encoding)
    return select_rows(table, data, labelled=False)


def _dropped(selection: Selection) -> pd.DataFrame:
    dropped = selection.excluded()
    return pd.DataFrame({"problem": dropped["recording"] + ": " + dropped["reason"]})


def _sounds(model: Scorer, rows: pd.DataFrame) -> np.ndarray:
    """Each row's kind of sound in the study's spelling, if the study and the table have kinds."""
    known = {category_key(name): name for name in model.calibration.sounds}
    names = [model.card.get("sound_column"), *USUAL_NAMES["sound"]]
    if not known or not (name := next((name for name in names if name in rows), None)):
        return np.full(len(rows), "")
    keys = column(rows, name, "data.columns.sound").map(category_key)
    return keys.replace(known).to_numpy(dtype=str)
