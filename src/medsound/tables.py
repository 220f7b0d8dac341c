"""The CSV files that medsound writes. A spreadsheet never takes their text for a formula."""

import re
from pathlib import Path

import pandas as pd

from medsound.files import write_text

_FORMULA_START = re.compile(r"^(?![+-]?\d+(?:\.\d+)?$)(?='*[=+\-@\t\r])")
_QUOTED_OR_RETURN = re.compile(r'("[^"]*")|\r')
_GUARD = re.compile(r"^'(?='*[=+\-@\t\r])")


def to_csv(table: pd.DataFrame) -> str:
    """CSV text, with an apostrophe before any cell that starts like a formula."""
    # The writer quotes a cell that holds a carriage return only if its own lines end in one.
    text = _substitute(table, _FORMULA_START, "'").to_csv(index=False, lineterminator="\r\n")
    return _QUOTED_OR_RETURN.sub(r"\1", text)


def write_csv(path: Path, table: pd.DataFrame) -> None:
    write_text(path, to_csv(table))


def read_csv(path: Path) -> pd.DataFrame:
    """A file from `write_csv` as it was before, with every cell as text."""
    table = pd.read_csv(path, dtype=str, keep_default_na=False, skip_blank_lines=False)
    return _substitute(table, _GUARD, "")


def _substitute(table: pd.DataFrame, pattern: re.Pattern[str], text: str) -> pd.DataFrame:
    result = table.copy()
    for name in table.select_dtypes(exclude=["number", "bool"]):
        values = table[name].unique()
        changes = {
            v: pattern.sub(text, v) for v in values if isinstance(v, str) and pattern.match(v)
        }
        if changes:
            result[name] = table[name].map(changes).fillna(table[name])
    return result.rename(columns=lambda name: pattern.sub(text, name))
