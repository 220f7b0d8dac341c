"""The CSV files that medsound writes. A spreadsheet never takes their text for a formula."""

import csv
import io
import re
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from medsound.files import write_text

if TYPE_CHECKING:
    import pandas as pd

_FORMULA = re.compile(r"(?![+-]?\d+(?:\.\d+)?$)'*[=+\-@\t\r]")
_GUARDED = re.compile(r"'+[=+\-@\t\r]")
_QUOTED_OR_RETURN = re.compile(r'("[^"]*")|\r')


def to_csv(table: "pd.DataFrame | Mapping[str, list[Any]]") -> str:
    """CSV text of named columns, with an apostrophe before any cell that starts like a formula."""
    columns = [map(_cell, [name, *_listed(cells)]) for name, cells in table.items()]
    # The writer quotes a cell that holds a carriage return only if its own lines end in one.
    csv.writer(text := io.StringIO()).writerows(zip(*columns, strict=True))
    return _QUOTED_OR_RETURN.sub(r"\1", text.getvalue())


def write_csv(path: Path, table: "pd.DataFrame") -> None:
    write_text(path, to_csv(table))


def read_csv(path: Path) -> "pd.DataFrame":
    """A file from `write_csv` as it was before, with every cell as text."""
    import pandas as pd  # slow to import, and `predict` does without

    table = pd.read_csv(path, dtype=str, keep_default_na=False, skip_blank_lines=False)
    for name in table:
        if guarded := {cell: cell[1:] for cell in table[name].unique() if _GUARDED.match(cell)}:
            table[name] = table[name].replace(guarded)
    return table.rename(columns=lambda name: name[1:] if _GUARDED.match(name) else name)


def _listed(cells: Any) -> list[Any]:
    """A pandas column is converted at once, and not gone through cell by cell."""
    return cells if isinstance(cells, list) else cells.tolist()


def _cell(value: Any) -> Any:
    if isinstance(value, str):
        return f"'{value}" if _FORMULA.match(value) else value
    return "" if value != value else value  # Only NaN differs from itself.
