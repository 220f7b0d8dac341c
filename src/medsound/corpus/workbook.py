"""The sheets of an xlsx, xls or ods workbook as rows of text."""

from pathlib import Path

import python_calamine as calamine

from medsound.errors import UserError

SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
EXACT_DIGITS = 15  # A spreadsheet keeps no more digits of a number.


def is_workbook(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(4) in SIGNATURES


def read_sheets(path: Path, max_rows: int) -> dict[str, list[list[str]]]:
    """Each visible sheet by its name. A cell that is merged over several rows stands in each."""
    try:
        with path.open("rb") as file, calamine.CalamineWorkbook.from_filelike(file) as book:
            return {
                sheet.name: _rows(_sheet(book, sheet.name), max_rows)
                for sheet in book.sheets_metadata
                if sheet.visible == calamine.SheetVisibleEnum.Visible
                and sheet.typ == calamine.SheetTypeEnum.WorkSheet
            }
    except calamine.CalamineError as error:
        raise UserError(
            f"this workbook is damaged or has a password ({error}). Save it as xlsx or CSV."
        ) from None


def _sheet(book: calamine.CalamineWorkbook, name: str) -> calamine.CalamineSheet:
    try:
        return book.get_sheet_by_name(name, load_merged_cells=True)
    except calamine.MergedCellsNotSupported:
        return book.get_sheet_by_name(name, load_merged_cells=False)


def _rows(sheet: calamine.CalamineSheet, max_rows: int) -> list[list[str]]:
    if sheet.height > 2 * max_rows:
        raise UserError(f"the sheet '{sheet.name}' is over the limit of {max_rows:,} rows.")
    cells = sheet.to_python(skip_empty_area=False, preserve_errors=True)
    rows = [[_text(cell) for cell in row] for row in cells]
    try:
        merged = sheet.merged_cell_ranges
    except (calamine.MergedCellsNotSupported, calamine.MergedCellsNotLoaded):
        merged = []
    for (top, left), (bottom, _) in merged:
        for row in rows[top + 1 : bottom + 1]:
            row[left : left + 1] = rows[top][left : left + 1]
    return rows


def _text(cell: object) -> str:
    if isinstance(cell, calamine.CellError):
        return cell.value
    if isinstance(cell, bool) or not isinstance(cell, int | float):
        return str(cell)
    if abs(cell) >= 10**EXACT_DIGITS:
        return f"{cell:.{EXACT_DIGITS - 1}E}"  # The text shows that the last digits are lost.
    return f"{cell:.{EXACT_DIGITS}g}"
