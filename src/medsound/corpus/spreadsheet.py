"""A CSV, TSV or xlsx file, as people save it, to a table of text."""

import csv
import io
import re
import zipfile
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import Any

import charset_normalizer
import pandas as pd

from medsound.corpus.values import column_key
from medsound.errors import UserError

MAX_ROWS = 500_000
MAX_BYTES = 200 * 2**20
HEADER_WITHIN_ROWS = 50
SEPARATORS = ",;\t|"

Row = list[str]


def read_spreadsheet(path: Path, key_column: str) -> pd.DataFrame:
    """The rows under the header that names `key_column`, indexed by their row in the file.

    Every cell is stripped text, and columns go by `column_key`.
    """
    if path.stat().st_size > MAX_BYTES:
        raise UserError(f"{path.name} is over the limit of {MAX_BYTES // 2**20} MB for a table.")
    try:
        if zipfile.is_zipfile(path):
            return _table(_sheet_rows(path, key_column), key_column)
        return _table(_text_rows(path, key_column), key_column)
    except UserError as error:
        raise UserError(f"{path.name}: {error}") from None


def _text_rows(path: Path, key_column: str) -> Iterator[Row]:
    content = path.read_bytes()
    if content.startswith(b"\xd0\xcf\x11\xe0"):
        raise UserError("this is an xls or password-protected workbook. Save it as xlsx or CSV.")
    decoded = charset_normalizer.from_bytes(
        content, cp_isolation=["ascii", "utf_8", "utf_16", "cp1252"], threshold=1
    ).best()
    if decoded is None:
        raise UserError("this is not text in a known encoding. Save it as CSV UTF-8 or xlsx.")
    text = str(decoded)

    def reader(separator: str, *, strict: bool) -> Iterator[Row]:
        lines = io.StringIO(text, newline="")
        return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)

    row_number = 0
    try:
        starts = {
            mark: list(islice(reader(mark, strict=False), HEADER_WITHIN_ROWS))
            for mark in SEPARATORS
        }
        separator = _choose(starts, key_column)[0]
        # Strict, because an unclosed quote would swallow the rows after it into one cell.
        text = re.sub(rf'" +(?=[{separator}\r\n]|$)', '"', text)
        for row in reader(separator, strict=True):
            row_number += 1
            yield row
    except csv.Error as error:
        raise UserError(f"row {row_number + 1} has a stray or unclosed quote ({error}).") from None


def _sheet_rows(path: Path, key_column: str) -> Iterator[Row]:
    import openpyxl

    with path.open("rb") as file:
        try:
            book = openpyxl.load_workbook(file, read_only=True, data_only=True)
        except (KeyError, OSError, ValueError, zipfile.BadZipFile):
            raise UserError("this is not an xlsx workbook. Save it as xlsx or CSV.") from None

        def rows(title: str) -> Iterator[Row]:
            book[title].reset_dimensions()  # some writers record a wrong size
            return ([_cell_text(cell) for cell in row] for row in book[title].iter_rows())

        titles = [sheet.title for sheet in book.worksheets if sheet.sheet_state == "visible"]
        starts = {title: list(islice(rows(title), HEADER_WITHIN_ROWS)) for title in titles}
        chosen = _choose(starts, key_column)
        if len(chosen) > 1:
            raise UserError(f"the sheets {chosen} all have a '{key_column}' column. Keep one.")
        yield from rows(chosen[0])


def _cell_text(cell: Any) -> str:
    value = cell.value
    if value is None:
        return ""
    if type(value) in (int, float) and value == int(value):
        shown_with_zeros = re.fullmatch("0+", cell.number_format or "")
        return str(int(value)).zfill(len(shown_with_zeros[0]) if shown_with_zeros else 0)
    return str(value)


def _is_header(row: Row, key_column: str) -> bool:
    return column_key(key_column) in map(column_key, row) and sum(map(bool, row)) > 1


def _choose(starts: dict[str, list[Row]], key_column: str) -> list[str]:
    """The readings of a file (separators or sheets) whose first rows hold the header."""
    found = [key for key, rows in starts.items() if any(_is_header(r, key_column) for r in rows)]
    if found:
        return found
    rows = [[cell for cell in row if cell] for rows in starts.values() for row in rows]
    widest = max(rows, key=len, default=[])
    if not widest:
        raise UserError("the table is empty.")
    raise UserError(
        f"no header row has a '{key_column}' column beside others. It seems to have: "
        f"{', '.join(widest)[:300]}. Rename the column or set data.columns."
    )


def _table(rows: Iterable[Row], key_column: str) -> pd.DataFrame:
    numbered = enumerate(rows, start=1)
    header = next(
        [column_key(c) for c in row] for _, row in numbered if _is_header(row, key_column)
    )
    if repeated := [name for name, count in Counter(header).items() if name and count > 1]:
        raise UserError(f"two columns are called '{repeated[0]}'. Rename one.")
    key_index = header.index(column_key(key_column))

    body = {}
    for number, raw in numbered:
        row = [cell.strip() for cell in raw]
        if any(row[len(header) :]):
            raise UserError(
                f"row {number} has more cells than the header. "
                "Name every column, and put quotes around any value that holds the separator."
            )
        row = (row + [""] * len(header))[: len(header)]
        repeats_header = row[key_index].casefold() == header[key_index] and (
            [column_key(cell) for cell in row] == header
        )
        if any(row) and not repeats_header:
            body[number] = row
        if len(body) > MAX_ROWS:
            raise UserError(f"the table is over the limit of {MAX_ROWS:,} rows.")
    if not body:
        raise UserError("the table has a header but no rows.")
    table = pd.DataFrame(list(body.values()), list(body), header, dtype=str)
    return table.loc[:, table.columns != ""]
