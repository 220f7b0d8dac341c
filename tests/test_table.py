import csv
import io
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sheets import plain_rows, read, select, text_of, variable, workbook

from medsound.corpus import spreadsheet
from medsound.corpus.columns import column
from medsound.errors import UserError
from medsound.tables import read_csv, to_csv, write_csv

ROWS = [
    ["path", "label", "subject", "age", "site"],
    ["a.wav", "healthy", "007", "31.5", "Zürich"],
    ["b b.wav", "ill", "7", "40", "Bern, west"],
    ["c.wav", "healthy", "8", "", "Zürich"],
    ["d.wav", "healthy", "9", "7", "Zürich"],
]


def assert_clean(selection):
    found = selection.recordings
    assert found["recording"].tolist() == ["a.wav", "b b.wav", "c.wav", "d.wav"]
    assert found["label"].tolist() == ["healthy", "ill", "healthy", "healthy"]
    assert found["subject"].tolist() == ["007", "7", "8", "9"]
    assert found["site"].tolist() == ["Zürich", "Bern, west", "Zürich", "Zürich"]
    np.testing.assert_array_equal(variable(selection, "age").values, [31.5, 40, np.nan, 7])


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
    rows[3][2:4], rows[4][2:4] = ["007", 31.5], [7.0, 40]
    assert_clean(select(tmp_path, workbook([["Notes"]], rows)))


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
    assert selection.recordings["recording"].tolist() == ["a.wav", "a.wav (2)"]
    assert selection.recordings["subject"].nunique() == 1
    reasons = selection.excluded().set_index("recording")["reason"].to_dict()
    assert reasons == {"(row 3)": "no path", "b.wav": "no label", "c.wav": "no subject"}


def test_columns_named_like_ours_stay_the_users(tmp_path):
    text = "path,diagnosis,label,file\na.wav,ill,sticker,x\n"
    found = select(tmp_path, text, label="Diagnosis").recordings
    assert found[["label", "file"]].to_numpy().tolist() == [["ill", "a.wav"]]
    assert column(found, "label", "").tolist() == ["sticker"]


@pytest.mark.parametrize(
    ("encoding", "well", "ill"),
    [
        ("cp1251", "здоров", "болен"),
        ("gbk", "健康", "声带息肉"),
        ("cp1253", "υγιής", "ασθενής"),
    ],
)
def test_other_code_pages_are_refused_until_they_are_named(tmp_path, encoding, well, ill):
    content = text_of(plain_rows(label=[well, well, ill, ill] * 6)).encode(encoding)
    with pytest.raises(UserError, match=r"known encoding\. Set data\.encoding"):
        select(tmp_path, content)
    assert set(select(tmp_path, content, encoding=encoding).recordings["label"]) == {well, ill}
    for wrong, message in [("utf-8", "not utf-8 text"), ("cyrilic", "no known encoding")]:
        with pytest.raises(UserError, match=message):
            select(tmp_path, content, encoding=wrong)


def test_western_letters_need_no_encoding(tmp_path):
    content = text_of(plain_rows(label=["niño", "niño", "fièvre", "fièvre"] * 6)).encode("cp1252")
    assert set(select(tmp_path, content).recordings["label"]) == {"niño", "fièvre"}


@given(st.lists(st.text("°µ±€éü♂ab1-", min_size=1, max_size=6), min_size=1, max_size=3))
def test_utf_8_is_read_as_such_however_odd_its_text(notes):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "t.csv")
        path.write_bytes(text_of([["path", "note"], *(["a", note] for note in notes)]).encode())
        assert spreadsheet.read_spreadsheet(path, ["path"])["note"].tolist() == notes


def test_a_second_header_and_a_total_are_left_out_with_a_reason(tmp_path):
    header, *body = plain_rows()
    questions = ["Your file", "Diagnosis?", "Number?", "Age?", "Sex?"]
    selection = read(tmp_path, [header, questions, *body, ["Total", "24", "12", "", ""]])
    assert len(selection.recordings) == 24
    assert selection.excluded()["recording"].tolist() == ["Your file", "Total"]
    assert variable(selection, "age").values.max() == 53


def test_a_repeated_column_matters_only_if_it_is_used(tmp_path):
    selection = read(tmp_path, plain_rows(done=["y"] * 24, Done=["n"] * 24))
    assert len(selection.recordings) == 24
    with pytest.raises(UserError, match="two columns are called 'done'"):
        variable(selection, "done")


@given(st.permutations(range(26)))
def test_any_order_of_rows_gives_the_same_recordings(order):
    header, *body = plain_rows(sex=["M", "male", "Male", "m", "F", "f", "female", "FEMALE"] * 3)
    body += [[body[0][0], "ill", "P1", 23, "M"], [body[0][0], "healthy", "q", 70, "F"]]
    with tempfile.TemporaryDirectory() as folder:
        first, second = (read(folder, [header, *rows]) for rows in (body, [body[n] for n in order]))
    assert to_csv(first.recordings) == to_csv(second.recordings)
    assert first.recordings["recording"].is_unique


@given(st.lists(st.text("=+-@'\t\n\r,\" a07", max_size=5), min_size=1, max_size=5))
def test_written_text_is_never_a_formula_and_reads_back(cells):
    written = pd.DataFrame({"=name": cells, "other": "NA"})
    for row in csv.reader(io.StringIO(to_csv(written), newline="")):
        assert not row[0].startswith(tuple("=+-@\t\r")) or row[0][1:].isdigit()
    with tempfile.TemporaryDirectory() as folder:
        write_csv(Path(folder, "t.csv"), written)
        assert read_csv(Path(folder, "t.csv")).to_dict("list") == written.to_dict("list")


def test_a_carriage_return_stays_in_its_cell(tmp_path):
    written = pd.DataFrame({"note": ["one\rtwo", "three\r\nfour"], "n": ["1", "2"]})
    write_csv(tmp_path / "t.csv", written)
    assert (tmp_path / "t.csv").read_bytes() == b'note,n\n"one\rtwo",1\n"three\r\nfour",2\n'
    assert read_csv(tmp_path / "t.csv").to_dict("list") == written.to_dict("list")
