import re

import pytest
from sheets import AGES, SEXES, plain_rows, read, select, twice, workbook

from medsound.errors import UserError


def people(selection):
    return selection.recordings["subject"].nunique()


@pytest.mark.parametrize("form", ["{}.0", "{},00", "{}.000", "{:.18e}", " {} "])
def test_an_id_written_as_a_decimal_is_the_same_person(tmp_path, form):
    ids = [text for n in range(1, 13) for text in (n, form.format(n))]
    assert people(read(tmp_path, plain_rows(subject=ids))) == 12


@pytest.mark.parametrize(
    ("damaged", "cause"),
    [
        *((text, "rounded") for text in ("4.2E+17", "4,2E+17", "4E+17", "420000000000000064.0")),
        *((text, "error") for text in ("#REF!", "#NAME?", "#BEZUG!", "Err:502", "#####")),
        *((text, "date") for text in ("01-Mar", "Mar-01", "2024-03-01 00:00:00", "1/3/2024")),
    ],
)
def test_an_id_that_a_spreadsheet_damaged_is_named(tmp_path, damaged, cause):
    with pytest.raises(UserError, match=f"row 24 is '{re.escape(damaged)}'.*{cause}"):
        read(tmp_path, plain_rows(subject=twice([*range(11), damaged])))


def test_long_ids_must_be_text_in_a_workbook(tmp_path):
    ids = twice(420000000000000001 + n for n in range(12))
    assert people(select(tmp_path, workbook(plain_rows(subject=map(str, ids))))) == 12
    with pytest.raises(UserError, match="rounded"):
        select(tmp_path, workbook(plain_rows(subject=ids)))
    with pytest.raises(UserError, match="rounded to 15 digits"):
        read(tmp_path, plain_rows(subject=twice(f"4200000000001{n:02d}000" for n in range(12))))


@pytest.mark.parametrize(
    "form", ["#{}", "{}e5", "01-02-{:02d}", "1.{}", "MAR{:02d}", "2020-{:03d}"]
)
def test_unusual_but_sound_ids_are_kept(tmp_path, form):
    ids = twice(form.format(n) for n in range(1, 13))
    assert read(tmp_path, plain_rows(subject=ids)).recordings["subject"].tolist() == ids


@pytest.mark.parametrize("placeholder", ["unknown", "-", "Anonymous", "#N/A", "-1", "withheld"])
def test_a_placeholder_is_nobody(tmp_path, placeholder):
    rows = plain_rows(subject=twice([*range(90, 100), placeholder, placeholder]))
    selection = read(tmp_path, rows, missing=["withheld", "99"])
    assert people(selection) == 10
    assert selection.excluded()["reason"].tolist() == ["no subject"] * 4


@pytest.mark.parametrize("pair", [("007", "7"), ("P-07", "p7"), ("1,007", "1007")])
def test_two_spellings_of_an_id_stop_unless_the_people_differ(tmp_path, pair):
    others = [f"q{n}" for n in range(10)]
    with pytest.raises(UserError, match="differ only in zeros or punctuation"):
        read(tmp_path, plain_rows(subject=[*pair, *twice([*others, "z"])]))
    assert people(read(tmp_path, plain_rows(subject=twice([*pair, *others])))) == 12


def test_one_id_for_two_people_is_named(tmp_path):
    with pytest.raises(UserError, match="'p0' has two sexes"):
        read(tmp_path, plain_rows(sex=None, Geschlecht=["weiblich", *SEXES[1:]]))
    with pytest.raises(UserError, match="'p0' has the ages 20 and 61"):
        read(tmp_path, plain_rows(age=["61 years", *AGES[1:]]))


def test_later_visits_and_missing_values_are_one_person(tmp_path):
    rows = plain_rows(age=[28, 20, 999, *AGES[3:]], sex=["male", "M", "unknown", *SEXES[3:]])
    assert people(read(tmp_path, rows)) == 12


def test_none_is_refused_when_the_table_shows_repeats(tmp_path):
    with pytest.raises(UserError, match="'p0' has 2 in the column 'subject'"):
        read(tmp_path, plain_rows(), subject="None")
    selection = read(tmp_path, plain_rows(subject=range(24)), subject="NONE")
    assert (selection.has_subjects, people(selection)) == (False, 24)
