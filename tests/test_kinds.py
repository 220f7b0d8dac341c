import numpy as np
import pandas as pd
import pytest
from sheets import AGES, SEXES, plain_rows, read, twice, variable

from medsound.corpus.kinds import type_column
from medsound.errors import UserError


def typed(name, values, **options):
    cells = pd.Series(list(map(str, values)), name=name)
    return type_column(cells, cells.index.to_series(), **options)


@pytest.mark.parametrize(
    "codes",
    [
        (999, -1),
        (".", "#NULL!"),
        (-99, 888),
        ("unknown", "-"),
        ("999.0", "#DIV/0!"),
        ("none", "NA"),
    ],
)
def test_codes_for_a_missing_age_are_missing(tmp_path, codes):
    ages = variable(read(tmp_path, plain_rows(age=[*twice(codes), *AGES[4:]])), "age")
    np.testing.assert_array_equal(ages.values, [np.nan] * 4 + AGES[4:])


@pytest.mark.parametrize("form", ["{} years", "{}y", "{} Jahre", "{}岁", "{},0", "0{}Y", "{} yrs."])
def test_ages_with_a_unit_are_numbers(tmp_path, form):
    cells = [form.format(age) if n % 3 else age for n, age in enumerate(AGES)]
    assert variable(read(tmp_path, plain_rows(age=cells)), "age").values.tolist() == AGES


def test_ages_in_several_units_become_years():
    assert typed("Age", ["6 months", "2 years", "3"]).cells.tolist() == ["0.5", "2", "3"]


@pytest.mark.parametrize(
    ("name", "values", "message"),
    [
        ("age", [*range(20, 50), ">89"], "holds '>89'"),
        ("age", [*range(20, 50), 99], "holds 99, which may be a code"),
        ("age", [*range(20, 50), 0], "holds 0, which may be a code"),
        ("age", [*range(20, 50), 1975], "holds 1975"),
        ("pack_years", [*range(40), -1], "holds -1, which may be a code"),
        ("weight", [*range(60, 70), "1,234"], "thousands"),
        ("weight", [*(f"{kg} kg" for kg in range(60, 70)), "150 lbs"], "mixes the units"),
        ("sex", ["M", "F", "1", "2"], "'1', '2' names no known sex"),
        ("sex", ["male", "female", "femal"], "'femal' names no known sex"),
    ],
)
def test_what_would_need_a_guess_is_a_problem(name, values, message):
    assert message in typed(name, values).problem


def test_the_user_settles_a_doubtful_code():
    ages = [*range(20, 50), 99]
    for options, last in [({"missing": ["99"]}, ""), ({"stated": "number"}, "99")]:
        found = typed("age", ages, **options)
        assert (found.cells.iloc[-1], found.problem) == (last, "")


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("age", [*range(18, 100)]),
        ("age", [*range(0, 200, 3)]),
        ("age", [1, 2, 3] * 9),
        ("spo2", [*range(92, 101)] * 9),
        ("change", [*range(-9, 10)] * 9),
        ("crp", [*range(1, 700, 7), 999]),
        ("days_in_hospital", [*range(1, 9)] * 9),
        ("pain_score", [*range(11)] * 9),
        ("größe", [*range(160, 190)] * 9),
    ],
)
def test_real_measurements_are_kept_whole(name, values):
    found = typed(name, values)
    assert (found.kind, found.problem) == ("number", "")
    assert found.cells.tolist() == list(map(str, values))


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("site", range(1, 9)),
        ("Ward No", [11, 12, 21, 35, 47, 58, 60]),
        ("device_num", range(101, 140)),
        ("toimipiste", [*range(1, 9)] * 2),
        ("toimipiste", [*range(1, 31)] * 3),
        ("toimipiste", [3, 17, 22, 40, 41, 75, 90] * 5),
        ("toimipiste", [f"{n:02d}" for n in range(3, 30)]),
        ("grade", [1, 2, 3]),
        ("age", ["20-29", "30-39", "40-49", "50+"]),
        ("stage", ["1a", "1b", "2a", "3b", "4a", "5c", "6a"]),
    ],
)
def test_numbered_groups_are_categories(name, values):
    found = typed(name, values)
    assert (found.kind, found.cells.tolist()) == ("category", list(map(str, values)))


def test_a_stated_kind_wins(tmp_path):
    rows = plain_rows(site=twice(range(12)))
    selection = read(tmp_path, rows, types={"Site": "number", "age": "category"})
    assert (variable(selection, "site").numeric, variable(selection, "age").numeric) == (
        True,
        False,
    )
    with pytest.raises(UserError, match=r"data\.types names the column 'ward'"):
        read(tmp_path, rows, types={"ward": "number"})


@pytest.mark.parametrize(
    ("name", "ones", "others"),
    [
        ("sex", ["M", "male", "Man", "m."], ["F", "female", "Woman"]),
        ("Geschlecht", ["m", "männlich"], ["w", "weiblich", "F"]),
        ("sexo", ["H", "hombre"], ["M", "mujer"]),
        ("g", ["男", "male", "M"], ["女", "F"]),
        ("smoker", ["yes", "Y", "TRUE", "1", "ja"], ["no", "n", "False", "0.0", "nein"]),
    ],
)
def test_spellings_of_one_category_are_one(name, ones, others):
    cells = typed(name, [*ones, *others]).cells.tolist()
    assert cells == [cells[0]] * len(ones) + [cells[-1]] * len(others)
    assert cells[0] != cells[-1]


@pytest.mark.parametrize(
    "values", [["M", "H", "W", "F"], ["N", "F"], ["+", "-"], ["none", "mild"], ["yes", "no", "ex"]]
)
def test_categories_that_only_look_alike_stay_apart(values):
    assert typed("ward", values).cells.tolist() == values


def test_an_unknown_sex_is_missing(tmp_path):
    sexes = variable(read(tmp_path, plain_rows(sex=[*twice(["unknown", "-"]), *SEXES[4:]])), "sex")
    assert sexes.values.tolist() == [""] * 4 + SEXES[4:]


def test_a_param_that_needs_numbers_takes_grades_but_no_words(tmp_path):
    selection = read(tmp_path, plain_rows(grade=[1, 2, 3] * 8))
    assert variable(selection, "grade", "number").values.tolist() == [1, 2, 3] * 8
    with pytest.raises(UserError, match="needs numbers"):
        variable(selection, "sex", "number")
