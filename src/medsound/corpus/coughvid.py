"""COUGHVID's metadata, releases 1 and 3, and the paper's filter."""

from pathlib import Path

import pandas as pd

from medsound.corpus.layout import coughvid_table
from medsound.corpus.recordings import Selection, column
from medsound.corpus.spreadsheet import read_spreadsheet
from medsound.corpus.table import unique_ids
from medsound.corpus.values import categories, column_key, numbers
from medsound.errors import UserError
from medsound.settings import Filter

ATTRIBUTES = ["cough_type", "severity", "dyspnea", "wheezing", "stridor", "choking", "congestion"]
EXPERT_FIELDS = [*ATTRIBUTES, "nothing", "diagnosis", "quality"]


def select(location: Path, label: str, classes: list[str], settings: Filter) -> Selection:
    """One row a recording. There are no participant ids, so each recording is its own subject."""
    table = read_spreadsheet(coughvid_table(location), "uuid")
    if column_key(label) == "status_ssl" and "status_ssl" not in table:
        raise UserError(
            "This table has no status_SSL column, which came with COUGHVID release 3. "
            "Set data.columns.label to status."
        )
    opinions = _opinions(table)
    if settings.expert_quality:
        opinions = opinions[opinions["quality"].str.casefold() == settings.expert_quality]
    per_expert = table.filter(regex=rf"^({'|'.join(EXPERT_FIELDS)})_\d+$").columns
    verdicts = {name: _majority(opinions[name], table.index) for name in EXPERT_FIELDS}
    table = table.drop(columns=per_expert).assign(**verdicts)

    ids = unique_ids(table["uuid"])
    labels = column(table, label, "data.columns.label")
    selection = Selection.of(
        table, has_subjects=False, recording=ids, subject=ids, label=labels, file=table["uuid"]
    )
    selection.keep_classes(classes)
    detected = numbers(column(selection.recordings, "cough_detected", "filter.min_cough_detected"))
    selection.keep(
        "cough_detected",
        pd.Series(detected >= settings.min_cough_detected, selection.recordings.index),
        f"cough_detected under {settings.min_cough_detected}",
    )
    if settings.expert_quality:
        rated = selection.recordings.index.to_series().isin(opinions.index)
        selection.keep("quality", rated, f"no expert rated its quality {settings.expert_quality}")
    selection.expert_rows = selection.recordings[["recording", "label"]].join(opinions, how="inner")
    return selection


def _opinions(table: pd.DataFrame) -> pd.DataFrame:
    """One row for each expert who rated a recording, under that recording's index."""
    experts = [name.removeprefix("quality_") for name in table.filter(regex=r"^quality_\d+$")]
    blocks = [
        table.reindex(columns=[f"{name}_{expert}" for name in EXPERT_FIELDS], fill_value="")
        .set_axis(EXPERT_FIELDS, axis=1)
        .assign(expert=expert)
        for expert in experts
    ]
    if not blocks:
        return pd.DataFrame(columns=[*EXPERT_FIELDS, "expert"], dtype=str)
    opinions = pd.concat(blocks)
    opinions = opinions[(opinions[EXPERT_FIELDS] != "").any(axis=1)]
    return opinions.assign(**{name: categories(opinions[name]) for name in EXPERT_FIELDS})


def _majority(votes: pd.Series, rows: pd.Index) -> pd.Series:
    """The commonest vote of each row; empty where there is none, or a tie."""
    cast = votes[votes != ""]
    counts = cast.groupby(level=0).value_counts()
    leaders = counts[counts == counts.groupby(level=0).transform("max")].reset_index(level=1)
    clear = leaders.loc[~leaders.index.duplicated(keep=False), votes.name]
    return clear.reindex(rows, fill_value="").astype(str)
