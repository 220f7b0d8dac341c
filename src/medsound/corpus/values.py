"""What the cells of a table mean: names, categories and numbers, as people type them."""

import re
import unicodedata
from collections import Counter

import numpy as np
import pandas as pd

from medsound.errors import UserError

MISSING = {"", "na", "n/a", "n.a", "n.a.", "#n/a", "nan", "null", "<na>", "?"}
MAX_NUMERIC_CODES = 5


def tidy(text: str) -> str:
    """The text without invisible characters, and with single, plain spaces."""
    return " ".join(re.sub("[\0\u200b\ufeff]", "", unicodedata.normalize("NFKC", text)).split())


def column_key(name: str) -> str:
    """`Subject ID`, `subject-id` and `subject_id` name one column."""
    return re.sub(r"[ _-]+", "_", tidy(name).casefold())


def category_key(text: str) -> str:
    """Equal for spellings of one category: `Healthy.` and `healthy`, `1.0` and `1`."""
    return re.sub(r"^(-?\d+)[.,]0{1,2}$", r"\1", tidy(text).casefold().removesuffix("."))


def categories(cells: pd.Series, *, ids: bool = False) -> pd.Series:
    """Each cell in the commonest spelling of its category; missing values become empty.

    With `ids`, digits are never read as numbers.
    """
    spelling, result = {"": ""}, {}
    for cell, _ in sorted(Counter(cells).items(), key=lambda item: item[::-1], reverse=True):
        key = tidy(cell).casefold() if ids else category_key(cell)
        text = key if key.isdigit() else tidy(cell)
        result[cell] = spelling.setdefault("" if key in MISSING else key, text)
    return cells.map(result).astype(str)


def numbers(cells: pd.Series) -> np.ndarray:
    """The cells as floats, NaN where missing. Decimal commas are read as points."""
    present = _present(cells)
    parsed = {cell: _number(cell) for cell in present}
    if unreadable := [cell for cell, value in parsed.items() if value is None]:
        raise UserError(
            f"The column '{cells.name}' should hold numbers but holds '{unreadable[0]}'. "
            "Write it as a plain number, or leave the cell empty."
        )
    with_comma = [cell for cell in present if "," in cell]
    if with_comma and all(re.fullmatch(r"[+-]?[1-9]\d{0,2},\d{3}", tidy(c)) for c in with_comma):
        raise UserError(
            f"The column '{cells.name}' holds '{with_comma[0]}', where the comma may mark "
            "decimals or thousands. Use a decimal point and no thousands separator."
        )
    return cells.map(parsed).to_numpy(dtype=float, na_value=np.nan)


def is_numeric(cells: pd.Series) -> bool:
    """Whether a column is a measurement: mostly numbers, and more than a few codes."""
    present = _present(cells)
    count = sum(_number(cell) is not None for cell in present)
    return count > MAX_NUMERIC_CODES and count >= 0.8 * len(present)


def _present(cells: pd.Series) -> list[str]:
    return [cell for cell in cells.unique() if tidy(cell).casefold() not in {*MISSING, "-"}]


def _number(cell: str) -> float | None:
    try:
        value = float(tidy(cell).replace(",", ".").replace("\u2212", "-"))
    except ValueError:
        return None
    return value if np.isfinite(value) else None
