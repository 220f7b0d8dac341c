"""A Word document of paragraphs, tables and figures. The same content gives the same bytes."""

import io
import re
import zipfile
from pathlib import Path
from typing import Any

import docx
from docx.enum.style import WD_STYLE_TYPE
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.oxml import OxmlElement
from docx.oxml.ns import qn
from docx.shared import Mm, Pt, RGBColor

from medsound.files import replacing
from medsound.manuscript.tables import Table

PAGE_MM, MARGIN_MM = (210, 297), 17.5  # A4, with room for a figure of two columns
TALLEST_FIGURE_MM = 225
NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")
ESTIMATE = re.compile(r"(\S+) \((\S+) to (\S+)\)")
NARROWEST, WIDEST, INDENT = 7, 40, 4  # a column's claim on the width, in characters
MANY_COLUMNS = 6  # From here on, an interval goes under its estimate.


class Document:
    def __init__(self, title: str) -> None:
        self._document = document = docx.Document()
        page = document.sections[0]
        page.page_width, page.page_height = map(Mm, PAGE_MM)
        page.left_margin = page.right_margin = page.top_margin = page.bottom_margin = Mm(MARGIN_MM)
        # The template's own author and dates would be false.
        properties = document.core_properties._element
        properties[:] = []
        document.core_properties.title = _printable(title)[:255]
        styles: Any = document.styles
        styles["Normal"].font.name, styles["Normal"].font.size = "Times New Roman", Pt(11)
        heading = styles["Heading 1"]
        heading.font.color.rgb, heading.paragraph_format.space_after = RGBColor(0, 0, 0), Pt(6)
        heading.element.rPr._remove_rFonts()  # so that it has the text's own
        small = styles.add_style("Table Text", WD_STYLE_TYPE.PARAGRAPH)
        small.base_style, small.font.size = styles["Normal"], Pt(9)
        small.paragraph_format.space_before = small.paragraph_format.space_after = Pt(1.5)
        small.paragraph_format.line_spacing = 1
        self._small = small.style_id
        self.heading(title)

    def heading(self, text: str, *, new_page: bool = False) -> None:
        self._document.add_heading(_printable(text)).paragraph_format.page_break_before = new_page

    def paragraph(self, text: str, lead: str = "") -> Any:
        """`lead` opens it, in bold."""
        paragraph = self._document.add_paragraph()
        if lead:
            paragraph.add_run(_printable(lead) + " ").bold = True
        paragraph.add_run(_printable(text))
        return paragraph

    def table(self, table: Table, *, prose: bool = False) -> None:
        """With rules above and below, as journals set them. `prose` may run over pages."""
        rows = [table.header, *([row.name, *row.cells] for row in table.rows)]
        if len(table.header) >= MANY_COLUMNS:
            rows = [
                [row[0], *(ESTIMATE.sub(r"\1\n(\2 to \3)", c) for c in row[1:])] for row in rows
            ]
        grid = self._document.add_table(0, len(table.header))
        grid.autofit = False
        for column, width in zip(grid.columns, _widths(rows), strict=True):
            column.width = width
        for number, texts in enumerate(rows):
            row, last = grid.add_row(), number == len(rows) - 1
            marks = ["w:cantSplit", *([] if number else ["w:tblHeader"])]
            row._tr.get_or_add_trPr().extend(map(OxmlElement, marks))
            for place, (cell, text) in enumerate(zip(row.cells, texts, strict=True)):
                paragraph = cell.paragraphs[0]
                paragraph._p.style = self._small  # By name, every cell would search the styles.
                paragraph.add_run(_printable(text)).bold = number == 0 or None
                paragraph.paragraph_format.keep_with_next = not prose and (
                    bool(table.note) or not last
                )
                if place and not prose:
                    paragraph.alignment = WD_ALIGN_PARAGRAPH.CENTER
                elif number and table.rows[number - 1].indented:
                    paragraph.paragraph_format.left_indent = Mm(3)
                _rule(cell, ["top", "bottom"] if number == 0 else ["bottom"] * (last or prose))
        note = self.paragraph(table.note)
        note._p.style, note.paragraph_format.space_after = self._small, Pt(16)

    def figure(self, file: Path) -> None:
        """At the size that it was drawn for, unless a page cannot hold that."""
        picture = self._document.add_picture(str(file))
        scale = min(1, Mm(TALLEST_FIGURE_MM) / picture.height)
        picture.width, picture.height = (round(scale * n) for n in (picture.width, picture.height))
        self._document.paragraphs[-1].paragraph_format.keep_with_next = True

    def save(self, path: Path) -> None:
        """python-docx dates each part of the archive, so the parts are packed again without."""
        self._document.save(dated := io.BytesIO())
        with (
            zipfile.ZipFile(dated) as parts,
            replacing(path) as partial,
            zipfile.ZipFile(partial, "w") as archive,
        ):
            for name in parts.namelist():
                packing = zipfile.ZIP_STORED if name.endswith(".png") else zipfile.ZIP_DEFLATED
                archive.writestr(zipfile.ZipInfo(name), parts.read(name), packing)


def _printable(text: str) -> str:
    return NOT_IN_XML.sub("\ufffd", text)


def _widths(rows: list[list[str]]) -> list[Mm]:
    """Each column's share of the page follows its longest line. A header may wrap."""
    rows = [[name.replace(" ", "\n") for name in rows[0]], *rows[1:]]
    longest = [
        max(len(line) for c in cells for line in c.split("\n")) for cells in zip(*rows, strict=True)
    ]
    claims = [min(max(length, NARROWEST), WIDEST) + 2 for length in longest]
    claims[0] += INDENT
    return [Mm((PAGE_MM[0] - 2 * MARGIN_MM) * claim / sum(claims)) for claim in claims]


def _rule(cell: Any, sides: list[str]) -> None:
    if sides:
        borders, line = OxmlElement("w:tcBorders"), {qn("w:val"): "single", qn("w:sz"): "4"}
        borders.extend(OxmlElement(f"w:{side}", line) for side in sides)
        cell._tc.get_or_add_tcPr().append(borders)
