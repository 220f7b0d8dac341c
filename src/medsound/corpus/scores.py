"""The table's columns of scores from a model that was trained elsewhere."""

from collections.abc import Collection

import pandas as pd

from medsound.corpus import measurements, words
from medsound.corpus.columns import stored_name
from medsound.corpus.values import column_key, some, without_missing
from medsound.errors import UserError

PARAM = "data.columns.score"


def score_columns(columns: Collection[str], name: str | None, classes: list[str]) -> list[str]:
    """The one column of two classes, or else `<name>_<class>` for each class."""
    if not name:
        return []
    if len(classes) == 2:
        return [stored_name(columns, name, PARAM)]
    each = [f"{name}_{label}" for label in classes]
    if absent := [one for one in each if column_key(one) not in columns]:
        raise UserError(
            f"With {len(classes)} classes ({some(classes)}), {PARAM} needs a column for each, such "
            f"as '{absent[0]}'. Add them, or keep two classes with data.classes."
        )
    return [stored_name(columns, one, PARAM) for one in each]


def read_scores(cells: pd.Series, missing: list[str]) -> pd.Series:
    """The cells in the stored spelling of numbers. None is taken for a missing value's code."""
    cells = without_missing(cells, [*missing, *words.UNKNOWN, *words.NOTHING])

    def spelled(cell: str) -> str:
        found = measurements.quantity(cell)
        if not found or found.unit not in ("", "%"):
            raise UserError(
                f"{PARAM} needs numbers, but the column '{cells.name}' holds '{cell}'. "
                "Write it as a plain number, or list it in data.missing."
            )
        return measurements.number_text(found.value / (100 if found.unit else 1))

    if (cells == "").all():
        raise UserError(f"{PARAM} names the column '{cells.name}', which is empty.")
    return cells.map(lambda cell: cell and spelled(cell)).astype(str)
