"""Whether a column holds numbers or categories. This is decided once, here, for every stage."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

import pandas as pd

from medsound.corpus import measurements, words
from medsound.corpus.measurements import Quantity, number_text
from medsound.corpus.values import (
    categories,
    category_key,
    is_about,
    name_words,
    sexes,
    some,
    without_missing,
)

Kind = Literal["number", "category"]

FEW_CODES = 5  # So few different numbers are categories, whatever their column is called.
SOME_CODES = 12
MANY_CODES = 60


class Typed(NamedTuple):
    """A column with one spelling for each value, and empty cells where the value is missing."""

    cells: pd.Series
    kind: Kind
    problem: str = ""  # It says why the column cannot be used as it stands.


def type_column(
    cells: pd.Series, people: pd.Series, stated: Kind | None = None, missing: Sequence[str] = ()
) -> Typed:
    """Read a column. `people` has each row's subject, and `stated` is a param's own kind."""
    name = str(cells.name)
    cells = without_missing(cells, [*missing, *words.UNKNOWN])
    filled = without_missing(cells, words.NOTHING)
    read = {cell: measurements.quantity(cell) for cell in sorted(set(filled.tolist()) - {""})}
    if (stated or _kind(name, read, people[filled != ""].nunique())) == "number":
        return _numbers(filled, read, stated=stated is not None)
    if is_about(name, words.SEX_NAMES):
        cells = categories(cells, ["u", "none"])
        return Typed(cells, "category", "" if stated else _unclear_sexes(cells))
    return Typed(categories(cells), "category")


def _kind(name: str, read: dict[str, Quantity | None], people: int) -> Kind:
    found = [quantity for quantity in read.values() if quantity]
    if not found or len(found) < len(read) / 2:
        return "category"
    if is_about(name, words.AGE_NAMES):
        return "number"
    values, units = {quantity.value for quantity in found}, _units(found)
    if len(values) <= FEW_CODES or (len(units) > 1 and not units & words.UNITS):
        return "category"
    if units & words.UNITS or not all(value.is_integer() for value in values):
        return "number"
    parts = set(name_words(name))
    named = bool(parts & words.GROUP_NAMES)
    measures = parts & words.MEASURE_NAMES - (words.NUMBERING_NAMES if named else set())
    if measures or {"number", "of"} <= parts:
        return "number"
    padded = any(cell[0] == "0" and cell[1:].isdigit() for cell in read)
    return "category" if named or padded or _are_numbered_groups(values, people) else "number"


def _are_numbered_groups(values: set[float], people: int) -> bool:
    """Whether whole numbers look like the numbers of sites: they are few, and people share them."""
    values = values - set.union(*measurements.missing_codes(values, ages=False))
    count, low, high = len(values), min(values), max(values)
    if low < 0 or people < 1.5 * count:
        return False
    if count <= SOME_CODES:
        counted_from_the_start = low % 100 <= 1 and high - low < 1.5 * count
        return counted_from_the_start or people >= 4 * count
    return count <= MANY_CODES and (low, high) == (1, count)


def _units(quantities: list[Quantity]) -> set[str]:
    """The units that occur, without the endings of plurals."""
    return {unit.removesuffix("s") if len(unit) > 2 else unit for _, unit in quantities if unit}


def _numbers(cells: pd.Series, read: dict[str, Quantity | None], *, stated: bool) -> Typed:
    name = str(cells.name)
    if ages := is_about(name, words.AGE_NAMES):
        read = {cell: found and measurements.years(found) for cell, found in read.items()}
    found = {cell: quantity for cell, quantity in read.items() if quantity}
    values = {quantity.value for quantity in found.values()}
    sure, doubtful = measurements.missing_codes(
        values, ages=ages and measurements.are_years(values)
    )

    problem = ""
    if unreadable := [cell for cell in read if cell not in found]:
        problem = (
            f"should hold numbers but holds '{unreadable[0]}'. Write it as a plain number, list it "
            f"in data.missing, or set data.types to {{{name}: category}}."
        )
    elif cell := measurements.doubtful_comma(found):
        problem = (
            f"holds '{cell}', where the comma may mark decimals or thousands. "
            "Use a decimal point and no thousands separator."
        )
    elif len(units := _units(list(found.values()))) > 1:
        problem = f"mixes the units {some(sorted(units))}. Write every value in one unit."
    elif doubtful and not stated:
        problem = (
            f"holds {number_text(min(doubtful))}, which may be a code for a missing value. If so, "
            f"list it in data.missing. If it is real, set data.types to {{{name}: number}}."
        )
    texts = {cell: number_text(q.value) for cell, q in found.items() if q.value not in sure}
    return Typed(cells.map(lambda cell: texts.get(cell, "")).astype(str), "number", problem)


def _unclear_sexes(cells: pd.Series) -> str:
    """The problem with a column of sexes in which a code or a slip would count as another sex."""
    keys = set(map(category_key, cells.unique())) - {""} - words.OTHER_SEXES
    known = sexes(keys, str(cells.name))
    if len(keys) <= 2 or len(known) == len(keys) or all(key.isdigit() for key in keys):
        return ""
    return (
        f"holds {some(sorted(keys))}, of which {some(sorted(keys - set(known)))} names no known "
        "sex. Spell each sex in one way, list the rest in data.missing, or set data.types "
        f"to {{{cells.name}: category}} if they all differ."
    )
