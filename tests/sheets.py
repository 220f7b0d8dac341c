"""Small tables as people write them, and short ways to read them."""

import csv
import io
from dataclasses import fields
from pathlib import Path

import openpyxl

from medsound.config.schema import Columns, Data
from medsound.corpus import table
from medsound.corpus.columns import read_variable

AGES = [20 + 3 * (n // 2) for n in range(24)]
SEXES = ["MF"[n // 4 % 2] for n in range(24)]


def plain_rows(count=24, **columns):
    """A header and two recordings for each person. A column given as None is left out."""
    plain = {
        "path": [f"clips/r{n:03d}.wav" for n in range(count)],
        "label": [("healthy", "ill")[n // 2 % 2] for n in range(count)],
        "subject": [f"p{n // 2}" for n in range(count)],
        "age": [20 + 3 * (n // 2 % 20) for n in range(count)],
        "sex": ["MF"[n // 4 % 2] for n in range(count)],
    }
    kept = {name: cells for name, cells in (plain | columns).items() if cells is not None}
    return [list(kept), *map(list, zip(*kept.values(), strict=True))]


def twice(values):
    """Each person's value, on both of their rows."""
    return [value for value in values for _ in range(2)]


def text_of(rows, separator=",", newline="\n", quoting=csv.QUOTE_MINIMAL):
    text = io.StringIO()
    csv.writer(text, delimiter=separator, lineterminator=newline, quoting=quoting).writerows(rows)
    return text.getvalue()


def workbook(*sheets, merged=()):
    book = openpyxl.Workbook()
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    for cells in merged:
        sheet.merge_cells(cells)
    content = io.BytesIO()
    book.save(content)
    return content.getvalue()


def data_of(**params):
    """The `data` params of a user's table. Those of `data.columns` go by their last name."""
    columns = {"path": "path", "label": "label", "subject": None, "fold": None}
    columns |= {f.name: params.pop(f.name) for f in fields(Columns) if f.name in params}
    usual = {"classes": [], "positive": None, "covariates": []}
    return Data("table", "table.csv", Columns(**columns), **usual | params)


def select(folder, content, **params):
    path = Path(folder, "table.csv")
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return table.select(path, data_of(**params))


def read(folder, rows, **params):
    return select(folder, text_of(rows), **params)


def variable(selection, name, kind=None):
    found = selection.recordings, selection.kinds, selection.problems
    return read_variable(*found, name, "data.covariates", kind)
