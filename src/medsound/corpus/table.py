"""A user's own table of recordings."""

from pathlib import Path

import pandas as pd

from medsound.corpus.recordings import Selection, column
from medsound.corpus.spreadsheet import read_spreadsheet
from medsound.corpus.values import categories
from medsound.errors import UserError
from medsound.settings import Columns

# Missing a subject column would leak, so the usual names are all recognised.
SUBJECT_COLUMNS = [
    person + suffix
    for person in ("subject", "speaker", "patient", "participant", "person", "user")
    for suffix in ("", "_id", "id")
]


def select(path: Path, columns: Columns, classes: list[str]) -> Selection:
    """One recording a row, under its path as in the table."""
    table = read_spreadsheet(path, columns.path)
    files = column(table, columns.path, "data.columns.path")
    recordings = unique_ids(files)
    subjects = _subjects(table, columns.subject)
    ours = {
        "recording": recordings,
        "subject": recordings if subjects is None else subjects,
        "label": column(table, columns.label, "data.columns.label"),
        "file": files,
    }
    if columns.fold or "fold" in table:
        ours["fold"] = categories(column(table, columns.fold or "fold", "data.columns.fold"))

    selection = Selection.of(table, has_subjects=subjects is not None, **ours)
    selection.keep("with_path", selection.recordings["file"] != "", "no path")
    selection.keep_classes(classes)
    for name in ("subject", "fold"):
        if name in ours:
            selection.keep(f"with_{name}", selection.recordings[name] != "", f"no {name}")
    return selection


def unique_ids(names: pd.Series) -> pd.Series:
    """Empty and repeated names gain their row number, so that every row can be accounted for."""
    numbered = (names + " (row " + names.index.astype(str) + ")").str.strip()
    return names.where((names != "") & ~names.duplicated(), numbered)


def _subjects(table: pd.DataFrame, name: str | None) -> pd.Series | None:
    found = [name] if name else [c for c in SUBJECT_COLUMNS if c in table and table[c].any()]
    if len(found) > 1 and found[0] != "subject":
        raise UserError(f"The columns {found} could each be the subject. Set data.columns.subject.")
    return categories(column(table, found[0], "data.columns.subject"), ids=True) if found else None
