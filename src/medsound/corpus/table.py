"""A user's own recordings, in a table, in several tables or in a folder."""

import posixpath
from pathlib import Path

import pandas as pd

from medsound.config.schema import Data
from medsound.corpus.assembly import assemble
from medsound.corpus.columns import column, says_none
from medsound.corpus.listing import Listing
from medsound.corpus.recordings import Selection, in_fixed_order
from medsound.corpus.stretches import read_stretches
from medsound.corpus.values import categories, column_key


def select(path: Path, data: Data, *, labelled: bool = True) -> Selection:
    """One recording a row. Its `file` is what `audio_paths` needs to find it from `path`.

    Unless they must be `labelled`, rows without a label are kept, and the column may be absent.
    """
    columns, listing = data.columns, Listing(path, data)
    audio_folder, whole = listing.audio_folder, assemble(listing)
    table = in_fixed_order(whole.table, columns.path)
    if not labelled and column_key(columns.label) not in table:
        table[column_key(columns.label)] = ""
    reasons = pd.Series(whole.reasons, dtype=str).reindex(table.index, fill_value="")
    files = column(table, columns.path, "data.columns.path")
    notes = _headings_and_notes(files, column(table, columns.label, "data.columns.label"))
    listed = (files != "") & ~notes & (reasons == "")
    times = read_stretches(table[listed], files[listed], columns)

    selection = Selection.of(table, data, files, times)
    selection.roles |= dict(zip(("start", "end"), times.attrs.get("columns", []), strict=False))
    selection.notes = whole.notes
    if (count := len(listing.tables)) != 1:
        selection.origin = f"The {count} tables list" if count else "The folder holds"
    if whole.reasons:
        selection.keep("matched", reasons == "", reasons)
    selection.keep("with_path", files != "", "no path")
    if notes.any():
        selection.keep("recordings", ~notes, "a heading or a note, not a recording")
    if labelled:
        selection.keep_classes(data.classes)
    if (columns.fold or "fold" in table) and not says_none(columns.fold):
        selection.roles["fold"] = columns.fold or "fold"
        folds = categories(
            column(selection.recordings, selection.roles["fold"], "data.columns.fold")
        )
        selection.recordings = selection.recordings.assign(fold=folds)
        selection.keep("with_fold", folds != "", "no fold")
    selection.finish(data, as_written=[column_key(columns.path)])
    if audio_folder:
        found = files.map(lambda file: file and posixpath.join(audio_folder, file))
        selection.listed = selection.listed.assign(file=found)
        selection.recordings = selection.recordings.assign(file=found[selection.recordings.index])
    return selection


def _headings_and_notes(files: pd.Series, labels: pd.Series) -> pd.Series:
    """Marks rows such as a second header or a total: no file name, and a label of their own."""
    named = files.str.contains(r"\.\w{2,4}$")
    if named.sum() <= (files != "").sum() / 2:
        return pd.Series(False, files.index)
    labels = categories(labels)
    alone = ~labels.duplicated(keep=False) & (labels != "")
    return (files != "") & ~named & alone
