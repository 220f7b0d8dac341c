"""Finding the column that a param names."""

from collections.abc import Collection

import pandas as pd

from medsound.corpus.kinds import Kind, type_column
from medsound.corpus.values import column_key
from medsound.corpus.variable import Variable
from medsound.errors import UserError

# A user's column with one of these names is kept as `table_<name>`.
RESERVED = ("recording", "file", "subject", "label", "fold", "start", "end", "segment")
ATTRIBUTE_KINDS: dict[str, Kind] = {"continuous": "number", "categorical": "category"}

# A column's name, the param that names it, and `continuous`, `categorical` or `either`.
NamedColumn = tuple[str, str, str]


def says_none(name: str | None) -> bool:
    """Whether a param of `data.columns` states that the table has no such column."""
    return name is not None and name.strip().casefold() == "none"


def own_name(stored: str) -> str:
    """The name that a stored column has in the user's table."""
    name = stored.removeprefix("table_")
    return name if name in RESERVED else stored


def stored_name(columns: Collection[str], name: str, param: str) -> str:
    """The name under which the column that `param` names is found among `columns`."""
    key = column_key(name)
    if f"{key} (2)" in columns:
        raise UserError(f"{param} names '{name}', but two columns are called '{key}'. Rename one.")
    for candidate in (f"table_{key}", key) if key in RESERVED else (key,):
        if candidate in columns:
            return candidate
    known = ", ".join(dict.fromkeys(map(own_name, columns)))
    raise UserError(f"{param} names the column '{name}', which the table lacks. It has: {known}.")


def column(table: pd.DataFrame, name: str, param: str) -> pd.Series:
    """The cells of the column that `param` names."""
    return table[stored_name(table.columns, name, param)].rename(name)


def holds_numbers(cells: pd.Series) -> bool:
    """Whether stored categories are plain numbers, such as grades 1 to 4, and can serve as such."""
    typed = type_column(cells, cells, "number")
    return not typed.problem and typed.cells.tolist() == cells.tolist()


def read_variable(
    table: pd.DataFrame,
    kinds: dict[str, Kind],
    problems: dict[str, str],
    name: str,
    param: str,
    kind: Kind | None = None,
) -> Variable:
    """A column of the filter stage's table, with the kind found there or the `kind` given."""
    stored = stored_name(table.columns, name, param)
    if stored in problems:
        raise UserError(f"{param} names the column '{name}', which {problems[stored]}")
    cells, found = table[stored], kinds.get(stored, "category")
    if (kind, found) == ("number", "category") and not holds_numbers(cells):
        raise UserError(
            f"{param} needs numbers, but the column '{name}' holds categories. Change the param, "
            f"or set data.types to {{{name}: number}}."
        )
    return Variable.of(cells, kind or found)


def matched_by_default(table: pd.DataFrame, problems: dict[str, str]) -> list[str]:
    """The columns of sex and age that the table has in a usable state."""
    return [
        name
        for name in ("sex", "gender", "age")
        if name in table and f"{name} (2)" not in table
        if name not in problems and (table[name] != "").any()
    ]
