import io
import zipfile

import pytest
from sheets import AGES, SEXES, plain_rows, select, variable, workbook


def zipped(files):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return content.getvalue()


@pytest.mark.parametrize("letters", ["DE", "BCDE"])
def test_a_merged_cell_holds_for_each_of_its_rows(tmp_path, letters):
    merged = [f"{letter}{top}:{letter}{top + 1}" for letter in letters for top in range(4, 28, 2)]
    selection = select(tmp_path, workbook([[], ["Title"], *plain_rows()], merged=merged))
    assert selection.recordings["subject"].value_counts().tolist() == [2] * 12
    assert variable(selection, "age").values.tolist() == AGES
    assert variable(selection, "sex").values.tolist() == SEXES


def test_an_empty_fill_does_no_harm(tmp_path):
    with zipfile.ZipFile(io.BytesIO(workbook(plain_rows()))) as archive:
        files = {name: archive.read(name) for name in archive.namelist()}
    assert b"</fills>" in files["xl/styles.xml"]
    files["xl/styles.xml"] = files["xl/styles.xml"].replace(b"</fills>", b"<fill/></fills>")
    assert variable(select(tmp_path, zipped(files)), "age").values.tolist() == AGES


def test_an_ods_workbook(tmp_path):
    cell = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'
    rows = "".join(
        f"<table:table-row>{''.join(map(cell.format, row))}</table:table-row>"
        for row in plain_rows()
    )
    sheet = f'<table:table table:name="A">{rows}</table:table>'
    files = {
        "mimetype": "application/vnd.oasis.opendocument.spreadsheet",
        "META-INF/manifest.xml": "<manifest:manifest></manifest:manifest>",
        "content.xml": f"<office:document-content>{sheet}</office:document-content>",
    }
    assert variable(select(tmp_path, zipped(files)), "age").values.tolist() == AGES
