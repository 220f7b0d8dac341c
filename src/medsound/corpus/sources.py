"""One way in for every `data.source`. `location` is the table or COUGHVID's folder."""

from pathlib import Path

import pandas as pd

from medsound.corpus import coughvid, table
from medsound.corpus.layout import table_path
from medsound.corpus.recordings import Selection, column, order_classes
from medsound.corpus.spreadsheet import read_spreadsheet
from medsound.corpus.values import column_key, is_numeric, numbers
from medsound.errors import UserError
from medsound.settings import Params


def select(location: Path, params: Params) -> Selection:
    data = params.data
    if data.source == "table":
        return table.select(table_path(location, data.source), data.columns, data.classes)
    return coughvid.select(location, data.columns.label, data.classes, params.filter)


def check_columns(
    recordings: pd.DataFrame, params: Params, columns: list[tuple[str, str, str]]
) -> None:
    """Fail before any training on labels or columns that a later stage could not use."""
    order_classes(recordings["label"], params.data.positive)
    for name, param, kind in columns:
        cells = column(recordings, name, param)
        if column_key(name) == column_key(params.data.columns.label):
            raise UserError(f"{param} names '{name}', which is the label itself.")
        if kind == "continuous" or (kind == "either" and is_numeric(cells)):
            numbers(cells)


def table_columns(location: Path, params: Params) -> list[str]:
    """The columns that params can name, even where the label's is not yet set right."""
    if params.data.source != "table":
        return list(select(location, params).recordings.columns)
    return list(read_spreadsheet(table_path(location, "table"), params.data.columns.path).columns)
