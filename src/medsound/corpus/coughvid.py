"""COUGHVID's metadata, releases 1 and 3, and the paper's filter."""

from pathlib import Path

import pandas as pd

from medsound.config.schema import Data, Filter
from medsound.corpus.columns import column
from medsound.corpus.kinds import type_column
from medsound.corpus.layout import coughvid_table
from medsound.corpus.recordings import Selection, in_fixed_order
from medsound.corpus.spreadsheet import read_spreadsheet
from medsound.corpus.values import categories, column_key
from medsound.corpus.variable import Variable
from medsound.errors import UserError

ATTRIBUTES = ["cough_type", "severity", "dyspnea", "wheezing", "stridor", "choking", "congestion"]
EXPERT_FIELDS = [*ATTRIBUTES, "nothing", "diagnosis", "quality"]
# The columns of release 3, apart from the experts' ratings.
COLUMNS = [
    *("uuid", "datetime", "cough_detected", "latitude", "longitude", "age", "gender"),
    *("respiratory_condition", "fever_muscle_pain", "status", "status_ssl"),
]
NOT_IN_THE_DEMO = ("datetime", "latitude", "longitude")


def select(location: Path, data: Data, settings: Filter) -> Selection:
    """One row a recording. The published table has no subject ids, but a copy may add them."""
    label = data.columns.label
    table = read_spreadsheet(coughvid_table(location), ["uuid"], data.encoding)
    table = in_fixed_order(table, "uuid")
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

    selection = Selection.of(table, data, column(table, "uuid", "COUGHVID's layout"))
    selection.keep_classes(data.classes)
    detected = _cough_detected(selection.recordings)
    if detected.isna().any():
        selection.keep("with_cough_detected", detected.notna(), "no value for cough_detected")
    selection.keep(
        "cough_detected",
        detected >= settings.min_cough_detected,
        f"cough_detected under {settings.min_cough_detected}",
    )
    if settings.expert_quality:
        rated = selection.recordings.index.to_series().isin(opinions.index)
        selection.keep("quality", rated, f"no expert rated its quality {settings.expert_quality}")
    # An expert's `unknown` is an answer of its own, which the paper counts as a category.
    selection.finish(data, as_written=["uuid", *EXPERT_FIELDS])
    selection.expert_rows = selection.recordings[["recording", "label"]].join(opinions, how="inner")
    return selection


def _cough_detected(recordings: pd.DataFrame) -> pd.Series:
    cells = column(recordings, "cough_detected", "filter.min_cough_detected")
    typed = type_column(cells, recordings["subject"], "number")
    if typed.problem:
        raise UserError(f"The column 'cough_detected' {typed.problem}")
    return pd.Series(Variable.of(typed.cells, "number").values, recordings.index)


def _opinions(table: pd.DataFrame) -> pd.DataFrame:
    """One row for each expert who rated a recording, under that recording's index."""
    experts = [name.removeprefix("quality_") for name in table.filter(regex=r"^quality_\d+$")]
    blocks = [
        pd.DataFrame({name: table.get(f"{name}_{expert}", "") for name in EXPERT_FIELDS}).assign(
            expert=expert
        )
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
