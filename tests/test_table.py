import csv
import io
import tempfile
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from medsound.corpus import spreadsheet, table
from medsound.corpus.layout import audio_paths
from medsound.corpus.recordings import column, order_classes
from medsound.corpus.values import is_numeric, numbers
from medsound.errors import UserError
from medsound.settings import Columns
from medsound.tables import read_csv, to_csv, write_csv

COLUMNS = Columns("path", "label", None, None)
ROWS = [
    ["path", "label", "subject", "age", "site"],
    ["a.wav", "healthy", "007", "31.5", "Zürich"],
    ["b b.wav", "ill", "7", "40", "Bern, west"],
    ["c.wav", "healthy", "8", "", "Zürich"],
    ["d.wav", "healthy", "9", "7", "Zürich"],
]


def text_of(rows, separator=",", newline="\n", quoting=csv.QUOTE_MINIMAL):
    text = io.StringIO()
    csv.writer(text, delimiter=separator, lineterminator=newline, quoting=quoting).writerows(rows)
    return text.getvalue()


def select(folder, content, columns=COLUMNS):
    path = Path(folder, "table.csv")
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return table.select(path, columns, [])


def workbook(*sheets, formats=None):
    book = openpyxl.Workbook()
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    for cell, shown in (formats or {}).items():
        sheet[cell].number_format = shown
    content = io.BytesIO()
    book.save(content)
    return content.getvalue()


def assert_clean(selection):
    found = selection.recordings
    assert found["recording"].tolist() == ["a.wav", "b b.wav", "c.wav", "d.wav"]
    assert found["label"].tolist() == ["healthy", "ill", "healthy", "healthy"]
    assert found["subject"].tolist() == ["007", "7", "8", "9"]
    assert found["site"].tolist() == ["Zürich", "Bern, west", "Zürich", "Zürich"]
    np.testing.assert_array_equal(numbers(found["age"]), [31.5, 40, np.nan, 7])


@given(
    separator=st.sampled_from(",;\t|"),
    newline=st.sampled_from(["\n", "\r\n", "\r"]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    title=st.sampled_from([[], [["Cough study, 2026"], []], [["path"]]]),
    case=st.sampled_from([str, str.upper, str.title]),
    space=st.sampled_from(["", " ", "\u00a0"]),
    decimal=st.sampled_from(".,"),
    blank=st.sampled_from([[], [[]], [[""] * 5]]),
    order=st.permutations(range(5)),
)
def test_ordinary_variants_give_the_clean_result(
    separator, newline, encoding, quoting, title, case, space, decimal, blank, order
):
    rows = [list(map(case, ROWS[0])), *map(list, ROWS[1:])]
    rows[1][3] = rows[1][3].replace(".", decimal)
    rows[3][1] = case(rows[3][1])
    rows = [[space + row[index] + space for index in order] for row in rows]
    text = text_of([*title, *rows[:2], *blank, *rows[2:], *blank], separator, newline, quoting)
    with tempfile.TemporaryDirectory() as folder:
        assert_clean(select(folder, text.encode(encoding)))


def test_a_workbook_with_a_title_numbers_and_notes(tmp_path):
    rows = [["Cough study"], [], *map(list, ROWS)]
    rows[3][2:4], rows[4][2:4] = [7, 31.5], [7.0, 40]
    assert_clean(select(tmp_path, workbook([["Notes"]], rows, formats={"C4": "000"})))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        ("path,label\n", "no rows"),
        ("file,label\na.wav,ill\n", "no header row has a 'path' column.*file, label"),
        ("path,status\na.wav,ill\n", "data.columns.label.*path, status"),
        ("path,label,Label\na.wav,ill,ill\n", "two columns are called 'label'"),
        ("path,label,age\na.wav,ill,31,5\n", "row 2 has more cells"),
        ('path,label\na.wav,"ill\nb.wav,ill\n', "row 2 has a stray or unclosed quote"),
        ("path,label,speaker,patient\na.wav,ill,1,2\n", "Set data.columns.subject"),
        (b"\xd0\xcf\x11\xe0" + bytes(100), "xlsx or CSV"),
        (workbook(ROWS, ROWS), "sheets"),
    ],
    ids=range(10),
)
def test_ambiguous_tables_name_the_cause(tmp_path, content, message):
    with pytest.raises(UserError, match=message):
        select(tmp_path, content)


def test_the_row_limit(tmp_path, monkeypatch):
    monkeypatch.setattr(spreadsheet, "MAX_ROWS", 3)
    with pytest.raises(UserError, match="limit of 3 rows"):
        select(tmp_path, text_of(ROWS))


def test_every_row_is_kept_or_excluded(tmp_path):
    text = "path,label,Patient ID\na.wav,ill,p1\n,ill,p2\nb.wav,N/A,p3\nc.wav,ill,\na.wav,ill,P1\n"
    selection = select(tmp_path, text)
    assert selection.recordings["recording"].tolist() == ["a.wav", "a.wav (row 6)"]
    assert selection.recordings["subject"].nunique() == 1
    reasons = selection.excluded().set_index("recording")["reason"].to_dict()
    assert reasons == {"(row 3)": "no path", "b.wav": "no label", "c.wav": "no subject"}


def test_columns_named_like_ours_stay_the_users(tmp_path):
    text = "path,diagnosis,label,file\na.wav,ill,sticker,x\n"
    found = select(tmp_path, text, Columns("path", "Diagnosis", None, None)).recordings
    assert found[["label", "file"]].to_numpy().tolist() == [["ill", "a.wav"]]
    assert column(found, "label", "").tolist() == ["sticker"]


def test_paths_are_relative_to_the_table_even_from_windows(corpus):
    assert audio_paths(corpus, "table", ["audio\\1.wav"]) == [str(corpus.parent / "audio/1.wav")]


@pytest.mark.parametrize(
    ("cells", "message"), [(["1,234", "12"], "thousands"), (["4", ">89"], ">89")]
)
def test_doubtful_numbers_are_refused(cells, message):
    with pytest.raises(UserError, match=message):
        numbers(pd.Series(cells, name="age"))


def test_a_few_numeric_codes_are_categories():
    assert not is_numeric(pd.Series(["1", "2", "3", ""]))
    assert is_numeric(pd.Series([*map(str, range(20, 40)), "NA"]))


def test_the_positive_class():
    assert order_classes(pd.Series(["TRUE", "FALSE"]), None) == ["FALSE", "TRUE"]
    assert order_classes(pd.Series(["asthma", "Healthy"]), None) == ["Healthy", "asthma"]
    assert order_classes(pd.Series(["a", "b", "c"]), "B") == ["a", "c", "b"]
    with pytest.raises(UserError, match=r"Set data\.positive"):
        order_classes(pd.Series(["a", "b"]), None)
    with pytest.raises(UserError, match="the labels are: 'a', 'b'"):
        order_classes(pd.Series(["a", "b"]), "c")


@given(st.lists(st.text("=+-@'\t\n,\" a07", max_size=5), min_size=1, max_size=5))
def test_written_text_is_never_a_formula_and_reads_back(cells):
    written = pd.DataFrame({"=name": cells, "other": "NA"})
    for row in csv.reader(io.StringIO(to_csv(written))):
        assert not row[0].startswith(tuple("=+-@\t")) or row[0][1:].isdigit()
    with tempfile.TemporaryDirectory() as folder:
        write_csv(Path(folder, "t.csv"), written)
        assert read_csv(Path(folder, "t.csv")).to_dict("list") == written.to_dict("list")
