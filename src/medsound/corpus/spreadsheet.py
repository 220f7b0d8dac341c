"""A CSV or TSV file or a workbook, as people save it, to a table of text."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator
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
ENCODINGS = ["ascii", "utf_8", "utf_16", "cp1252"]
SEPARATORS = ",;\t|"

Row = list[str]


def read_spreadsheet(path: Path, key_column: str, encoding: str | None = None) -> pd.DataFrame:
    """The rows under the header that names `key_column`, indexed by their row in the file.

    Every cell is stripped text, and columns go by `column_key`. The second column with one name
    is called `name (2)`.
    """
    if path.stat().st_size > MAX_BYTES:
        raise UserError(f"{path.name} is over the limit of {MAX_BYTES // 2**20} MB for a table.")
    try:
        if is_workbook(path):
            return _table(_sheet_rows(path, key_column), key_column)
        return _table(_text_rows(_decode(path.read_bytes(), encoding), key_column), key_column)
    except UserError as error:
        raise UserError(f"{path.name}: {error}") from None


def _decode(content: bytes, encoding: str | None) -> str:
    if encoding:
        try:
            return content.decode(encoding).removeprefix("\ufeff")
        except LookupError:
            raise UserError(f"data.encoding is '{encoding}', which is no known encoding.") from None
        except UnicodeError:
            raise UserError(f"this is not {encoding} text. Check data.encoding.") from None
    decoded = charset_normalizer.from_bytes(content, cp_isolation=ENCODINGS).best()
    if decoded is None:
        raise UserError(
            "this is not text in a known encoding. Set data.encoding (such as cp1252 for Western "
            "Europe, cp1251 for Cyrillic, cp1253 for Greek or gbk for Chinese), "
            "or save it as CSV UTF-8 or xlsx."
        )
    return str(decoded)


def _text_rows(text: str, key_column: str) -> Iterator[Row]:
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


def _sheet_rows(path: Path, key_column: str) -> list[Row]:
    sheets = read_sheets(path, MAX_ROWS)
    chosen = _choose({name: rows[:HEADER_WITHIN_ROWS] for name, rows in sheets.items()}, key_column)
    if len(chosen) > 1:
        raise UserError(f"the sheets {chosen} all have a '{key_column}' column. Keep one.")
    return sheets[chosen[0]]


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
