"""Numbers as people type them: with decimal commas, units, and codes for a missing value."""

import math
import re
from collections.abc import Iterable
from typing import NamedTuple

from medsound.corpus import words
from medsound.corpus.values import tidy

OLDEST_YEARS = 125
ADULT_YEARS = 15

_QUANTITY = re.compile(
    r"([+-]?(?:\d+[.,]?\d*|[.,]\d+)(?:e[+-]?\d+)?) ?((?:[^\W\d]|[%°])[^\d]*|kg/m2)?"
)
_CODE = re.compile(r"-[1-9]|-(77|88|98)|-?99|-?(7{3,}|8{3,}|9{2,}[6-9])|-?9{2,}\.9+")


class Quantity(NamedTuple):
    value: float
    unit: str  # It is empty for a bare number.


def quantity(cell: str) -> Quantity | None:
    """The number in a cell and its unit, or None if the cell holds anything else."""
    found = _QUANTITY.fullmatch(tidy(cell).casefold().replace("\u2212", "-"))
    if not found or not math.isfinite(value := float(found[1].replace(",", "."))):
        return None
    return Quantity(value, (found[2] or "").removesuffix("."))


def number_text(value: float) -> str:
    """The one spelling that medsound stores a number in."""
    return repr(float(value) + 0.0).removesuffix(".0")


def doubtful_comma(cells: Iterable[str]) -> str | None:
    """A cell such as `1,234`, unless another one shows that the commas mark decimals."""
    with_comma = [cell for cell in cells if "," in cell]
    grouped = [c for c in with_comma if re.fullmatch(r"[+-]?[1-9]\d{0,2},\d{3}\D*", tidy(c))]
    return grouped[0] if grouped and grouped == with_comma else None


def years(age: Quantity) -> Quantity | None:
    """An age in years, or None if its unit is not one of time."""
    factor = words.YEARS_PER_UNIT.get(age.unit or "years")
    return None if factor is None else Quantity(round(age.value * factor, 4), "")


def are_years(ages: Iterable[float]) -> bool:
    """Whether ages without a unit are low enough to be years, and not months or days."""
    real = [age for age in ages if not _CODE.fullmatch(number_text(age))]
    return sum(age > OLDEST_YEARS for age in real) <= max(1, len(real) / 10)


def missing_codes(values: set[float], *, ages: bool) -> tuple[set[float], set[float]]:
    """The values that are surely codes for a missing value, and those that may be.

    A code looks like one (999, -1) and lies outside the range of the other values.
    """
    codes = {value for value in values if _CODE.fullmatch(number_text(value))}
    if not ages and {0, -1, -2, -3} <= values:  # The scale itself runs below zero.
        codes = {code for code in codes if abs(code) > 9}
    others = values - codes
    sure = {code for code in codes if ages and not 0 <= code <= OLDEST_YEARS}
    if not others:
        return sure, set()
    low, high = min(others), max(others)
    far_above = {code for code in codes if code > max(2 * high - low, 1.5 * high, 0)}
    far_below = {code for code in codes if code < min(2 * low - high, 0)}
    sure |= {code for code in far_above if code > 99}
    sure |= {code for code in far_below if low >= 0 or code <= -99}
    doubtful = far_above | {code for code in codes if code < 0 <= low}
    if ages:
        doubtful |= {age for age in others if not 0 <= age <= OLDEST_YEARS}
        if low == 0 and min(others - {0}, default=ADULT_YEARS) >= ADULT_YEARS:
            doubtful.add(0)
    return sure, doubtful - sure
