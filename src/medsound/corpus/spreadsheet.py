"""A CSV or TSV file or a workbook, as people save it, to a table of text."""

import csv
import io
import math
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path

import charset_normalizer
import pandas as pd

from medsound.corpus.values import column_key
from medsound.corpus.workbook import is_workbook, read_sheets
from medsound.errors import UserError

MAX_ROWS = 500_000
MAX_BYTES = 200 * 2**20
HEADER_WITHIN_ROWS = 50
# The detector cannot tell other code pages apart from a few words, so they need data.encoding.
CODE_PAGE = "cp1252"
ENCODINGS = ["ascii", "utf_8", "utf_16", CODE_PAGE]
GARBLED = 0.2  # by the detector's own measure
SEPARATORS = ",;\t|"
# Where two fit a table equally well, the one that is less likely to stand in a cell comes first.
SEPARATORS_WITHOUT_HEADER = "\t;|, "

Row = list[str]


def read_spreadsheet(
    path: Path,
    keys: Sequence[str],
    encoding: str | None = None,
    header: Row | None = None,
    name: str | None = None,
) -> pd.DataFrame:
    """The rows under the header that has one of the columns `keys`, indexed by their row number.

    A file without a header is given one as `header`, and `name` is what messages call the file.
    Every cell is stripped text, and columns go by `column_key`. The second column with one name
    is called `name (2)`.
    """
    name = name or path.name
    if path.stat().st_size > MAX_BYTES:
        raise UserError(f"{name} is over the limit of {MAX_BYTES // 2**20} MB for a table.")
    try:
        if header and not _is_header(header, keys):
            raise UserError(f"data.header must name the column '{keys[0]}' beside others.")
        if is_workbook(path):
            return _table(_sheet_rows(path, keys, header), keys, header)
        return _table(_text_rows(_decode(path.read_bytes(), encoding), keys, header), keys, header)
    except UserError as error:
        raise UserError(f"{name}: {error}") from None


def _decode(content: bytes, encoding: str | None) -> str:
    if encoding:
        try:
            return content.decode(encoding).removeprefix("\ufeff")
        except LookupError:
            raise UserError(f"data.encoding is '{encoding}', which is no known encoding.") from None
        except UnicodeError:
            raise UserError(f"this is not {encoding} text. Check data.encoding.") from None
    # Any bytes pass for a code page, so that alone must also look like text. Unicode need not.
    readings = charset_normalizer.from_bytes(content, threshold=math.inf, cp_isolation=ENCODINGS)
    for reading in sorted(readings, key=lambda reading: reading.encoding == CODE_PAGE):
        if reading.encoding != CODE_PAGE or reading.chaos < GARBLED:
            return str(reading)
    raise UserError(
        "this is not text in a known encoding. Set data.encoding (such as cp1252 for Western "
        "Europe, cp1251 for Cyrillic, cp1253 for Greek or gbk for Chinese), "
        "or save it as CSV UTF-8 or xlsx."
    )


def _text_rows(text: str, keys: Sequence[str], header: Row | None) -> Iterator[Row]:
    def reader(separator: str, *, strict: bool) -> Iterator[Row]:
        lines = io.StringIO(text, newline="")
        return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)

    row_number = 0
    try:
        starts = {
            mark: list(islice(reader(mark, strict=False), HEADER_WITHIN_ROWS))
            for mark in (SEPARATORS_WITHOUT_HEADER if header else SEPARATORS)
        }
        separator = _choose(starts, keys, header)[0]
        # Strict, because an unclosed quote would swallow the rows after it into one cell.
        text = re.sub(rf'" +(?=[{separator}\r\n]|$)', '"', text)
        for row in reader(separator, strict=True):
            row_number += 1
            yield row
    except csv.Error as error:
        raise UserError(f"row {row_number + 1} has a stray or unclosed quote ({error}).") from None


def _sheet_rows(path: Path, keys: Sequence[str], header: Row | None) -> list[Row]:
    sheets = read_sheets(path, MAX_ROWS)
    starts = {name: rows[:HEADER_WITHIN_ROWS] for name, rows in sheets.items()}
    chosen = _choose(starts, keys, header)
    if len(chosen) > 1:
        raise UserError(f"the sheets {chosen} all have a '{keys[0]}' column. Keep one.")
    return sheets[chosen[0]]


def _is_header(row: Row, keys: Sequence[str]) -> bool:
    return not set(map(column_key, keys)).isdisjoint(map(column_key, row)) and _filled(row) > 1


def _filled(row: Row) -> int:
    return sum(map(bool, row))


def _choose(starts: dict[str, list[Row]], keys: Sequence[str], header: Row | None) -> list[str]:
    """The readings of a file (separators or sheets) whose first rows hold or fit the header."""
    if header:
        fitting = {name: _rows_that_fit(rows, len(header)) for name, rows in starts.items()}
        found = sorted(filter(fitting.get, fitting), key=lambda name: -fitting[name])
    else:
        found = [name for name, rows in starts.items() if any(_is_header(r, keys) for r in rows)]
    if found:
        return found
    rows = [[cell for cell in row if cell] for rows in starts.values() for row in rows]
    cells = max(rows, key=len, default=[])
    if not (widest := ", ".join(cells)[:300]):
        raise UserError("the table is empty.")
    if header:
        raise UserError(f"data.header names {len(header)} columns, but a row has: {widest}.")
    raise UserError(
        f"no header row has a '{keys[0]}' column beside others. It seems to have: {widest}. "
        "Rename the column or set data.columns.path. A table without a header needs data.header, "
        "and one with several recordings in a row needs data.wide."
    )


def _rows_that_fit(rows: list[Row], width: int) -> int:
    """How many rows have `width` cells, apart from empty ones at either end."""
    margin = _margin(rows)
    return sum(
        len(row) >= margin + width and _filled(row) > 1 and not any(row[margin + width :])
        for row in rows
    )


def _margin(rows: list[Row]) -> int:
    """The number of empty columns on the left. A title, which fills one cell, may stand in them."""
    firsts = (next(n for n, cell in enumerate(row) if cell) for row in rows if _filled(row) > 1)
    return min(firsts, default=0)


def _table(rows: Iterable[Row], keys: Sequence[str], given: Row | None) -> pd.DataFrame:
    if given:
        rows = list(rows)
        given = [""] * _margin(rows) + given
    numbered = enumerate(rows, start=1)
    names = given or next(row for _, row in numbered if _is_header(row, keys))
    header = list(map(column_key, names))
    key_index = next(header.index(key) for key in map(column_key, keys) if key in header)

    body = {}
    for number, raw in numbered:
        row = [cell.strip() for cell in raw]
        if any(row[len(header) :]):
            raise UserError(
                f"row {number} has more cells than {'data.header' if given else 'the header'}. "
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
    table = table.loc[:, table.columns != ""]
    return table.set_axis(numbered_repeats(table.columns), axis=1)


def numbered_repeats(names: Iterable[str]) -> list[str]:
    """Unique names: the second `name` becomes `name (2)`, and so on."""
    result = list(names)
    taken, seen = set(result), Counter[str]()
    for position, name in enumerate(result):
        seen[name] += 1
        if seen[name] > 1:
            while (numbered := f"{name} ({seen[name]})") in taken:
                seen[name] += 1
            result[position] = numbered
    return result
