"""What would stop a study, as far as its table shows it before any audio is read."""

import os
from pathlib import Path

import pandas as pd

from medsound.config.schema import Params
from medsound.corpus.columns import ATTRIBUTE_KINDS, NamedColumn, column, read_variable
from medsound.corpus.details import given_once
from medsound.corpus.labels import order_classes
from medsound.corpus.layout import audio_paths, why_not_found
from medsound.corpus.recordings import Selection
from medsound.corpus.roles import find_roles
from medsound.corpus.values import column_key
from medsound.errors import UserError
from medsound.protocol.folds import assign_folds, assign_roles


def check_columns(selection: Selection, params: Params, columns: list[NamedColumn]) -> None:
    """Fail before any training on labels, columns or numbers of people that could not be used."""
    recordings = selection.recordings
    order_classes(recordings["label"], params.data.positive)
    find_roles(selection, params.data.columns)
    stated = set(map(column_key, params.data.types or {}))
    for name, param, kind in columns:
        if column_key(name) in selection.scores:
            raise UserError(f"{param} names '{name}', which holds the scores that are audited.")
        read_variable(
            recordings, selection.kinds, selection.problems, name, param, ATTRIBUTE_KINDS.get(kind)
        )
        if column_key(name) == column_key(params.data.columns.label):
            raise UserError(f"{param} names '{name}', which is the label itself.")
        cells = column(recordings, name, param)
        # An attribute is often rated for a few recordings only, and COUGHVID's may be for none.
        if kind == "either" and column_key(name) not in stated:
            _check_filled(cells, recordings["subject"], param)
        elif params.data.source == "table" and (cells == "").all():
            raise UserError(f"{_empty(cells, param)} Fill it in, or leave it out of {param}.")
    _check_folds(recordings, params)


def check_files(selection: Selection, params: Params, location: Path) -> list[str]:
    """Fail if too few of the listed files exist for a study. Returns a note on how many do."""
    recordings, source = selection.recordings, params.data.source
    paths = pd.Series(audio_paths(location, source, recordings["file"]), recordings.index)
    exists = paths.map(os.path.isfile)
    if exists.all():
        return [f"Files found: all {len(exists):,}."]
    cause = why_not_found(paths[~exists].iloc[0], location, params.data.audio)
    found = exists.groupby(recordings["label"]).any()
    if not found.all():
        which = f" of the class '{found.idxmin()}'" if found.any() else ""
        raise UserError(f"No listed file{which} exists. {cause}")
    note = f"{(~exists).sum():,} of {len(exists):,} listed files do not exist. {cause}"
    try:
        _check_folds(recordings[exists], params)
    except UserError as error:
        raise UserError(f"{note} {error}") from None
    return [note]


def _empty(cells: pd.Series, param: str) -> str:
    return (
        f"{param} names the column '{cells.name}', which has no value for {(cells == '').sum()} of "
        f"{len(cells)} recordings. Merged cells can do this, and so can formulas without stored "
        "results (open the workbook and save it)."
    )


def _check_filled(cells: pd.Series, subjects: pd.Series, param: str) -> None:
    """A covariate that is mostly empty would clear the audio of a confounder that it hides."""
    if (cells == "").mean() > 0.5 or given_once(cells, subjects):
        raise UserError(
            f"{_empty(cells, param)} Fill in every row, or leave the column out of {param}. "
            "To use it as it is, state its kind in data.types."
        )


def _check_folds(recordings: pd.DataFrame, params: Params) -> None:
    """Try the split. The real one has no more subjects, since reading the audio only drops some."""
    settings = params.split
    if params.data.columns.score:  # Another model's folds are audited, and may be unusable.
        recordings = recordings.drop(columns="fold", errors="ignore")
    if settings.by == "segment" and "fold" not in recordings:
        return  # The segments, which are dealt into folds then, are not known yet.
    dealt = recordings.filter(["label", "fold"]).assign(cluster=recordings["subject"], group="")
    if settings.separate_by:
        dealt["group"] = column(recordings, settings.separate_by, "split.separate_by")
        dealt = dealt[dealt["group"] != ""]
    dealt = dealt.reset_index(drop=True)
    dealt["fold"] = assign_folds(dealt, settings, params.seed)
    assign_roles(dealt, settings, params.seed)
