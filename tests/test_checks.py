"""`medsound init` stops where a run would, and the filter stage's files."""

import json

import helpers
import pytest
from helpers import command, metrics, run_stages, set_param
from sheets import AGES, plain_rows, text_of, twice, workbook

from medsound.config import catalogue
from medsound.errors import UserError


def init(folder, rows, *overrides):
    (folder / "clips").mkdir(exist_ok=True)
    for n in range(60):
        (folder / f"clips/r{n:03d}.wav").touch()
    (folder / "t.csv").write_bytes(rows if isinstance(rows, bytes) else text_of(rows).encode())
    return helpers.init(folder / "study", "cough", folder / "t.csv", *overrides)


@pytest.mark.parametrize(
    ("rows", "overrides", "message"),
    [
        (plain_rows(subject=None), [], "no subject column"),
        (plain_rows(path=[f"x{n}.wav" for n in range(24)]), [], "No listed file exists"),
        (plain_rows(path=[f"r{n:03d}.wav" for n in range(24)]), [], "there is 'clips/r000.wav'"),
        (plain_rows(path=[f"clips/r{n:03d}.wav" for n in range(52, 76)]), [], "16 of 24 listed"),
        (plain_rows(label=[age / 10 for age in AGES]), [], "predicts no measurement"),
        (plain_rows(), ["evaluate.match=[ward]"], "evaluate.match names the column 'ward'"),
        (plain_rows(), ["data.covariates=[agee]"], "data.covariates names the column 'agee'"),
        (plain_rows(), ["data.covariates=[label]"], "the label itself"),
        (plain_rows(), ["data.columns.site=ward"], "data.columns.site names the column 'ward'"),
        (plain_rows(), ["data.columns.sound=label"], "--set 'data.columns.sound=none'"),
        (plain_rows(), ["split.folds=7"], "Too few subjects for split.folds"),
        (plain_rows(fold=[1, 2] * 12), [], "puts the subject 'p0' in the folds"),
        (plain_rows(age=[*AGES[:22], ">89", ">89"]), [], "holds '>89'"),
        (plain_rows(site=["a", ""] * 12), [], "no value for 12 of 24"),
        (workbook(plain_rows(age=[f"=1*{age}" for age in AGES])), [], "formulas without stored"),
    ],
    ids=range(15),
)
def test_init_stops_and_writes_nothing(tmp_path, rows, overrides, message):
    with pytest.raises(UserError, match=message):
        init(tmp_path, rows, *overrides)
    assert not (tmp_path / "study").exists()


def test_a_refusal_has_exit_status_1(tmp_path):
    (table := tmp_path / "t.csv").write_text(text_of(plain_rows()))
    done = command(
        "medsound", "init", tmp_path / "s", "--preset=cough", "--data", table, check=False
    )
    assert (done.returncode, done.stdout) == (1, "")
    assert "No listed file exists" in done.stderr


def test_init_stops_at_a_missing_extra_without_a_table(tmp_path, monkeypatch):
    monkeypatch.setitem(catalogue.EXTRAS, "voice", "a_package_that_is_absent")
    with pytest.raises(UserError, match="voice"):
        helpers.init(tmp_path / "study", "demo", None, "baselines.models=[svm_noise]")


def test_init_says_what_it_understood(tmp_path):
    weights = [*range(60, 71), "heavy"]  # This column is unreadable, but no param names it.
    rows = plain_rows(age=[999, 999, *AGES[2:]], site=twice([1, 2] * 6), weight=twice(weights))
    notes = init(tmp_path, rows)
    assert notes[:6] == [
        "The table lists 24 recordings of 12 people (by the column 'subject').",
        "Classes: healthy (12), ill (12). The positive one is 'ill'.",
        "Sites (by the column 'site'): 1 (12), 2 (12).",
        "  age: a number, 23 to 53; 2 missing",
        "  sex: a category, F (12), M (12); 0 missing",
        "  site: a category, 1 (12), 2 (12); 0 missing",
    ]
    assert any(note.startswith("Unused columns: weight.") for note in notes)

    study = run_stages(tmp_path / "study", last="filter")
    kinds = json.loads((study / "artifacts/filter/study.json").read_text())["kinds"]
    assert (kinds["age"], kinds["site"]) == ("number", "category")
    set_param(study, "data.covariates", ["weight"])
    with pytest.raises(UserError, match="holds 'heavy'"):
        run_stages(study, last="scan")


@pytest.mark.parametrize(
    ("name", "overrides"), [("site", []), ("level", ["data.columns.site=level"])]
)
def test_numbered_sites_are_categories(tmp_path, name, overrides):
    init(tmp_path, plain_rows(32, **{name: twice([*range(1, 9)] * 2)}), *overrides)
    study = run_stages(tmp_path / "study", last="filter")
    found = json.loads((study / "artifacts/filter/study.json").read_text())
    assert (found["roles"], found["kinds"][name]) == ({"site": name}, "category")
    set_param(study, "data.columns.sound", "vowell")
    with pytest.raises(UserError, match="names the column 'vowell'"):
        run_stages(study, last="scan")


def test_a_sparse_covariate_is_used_once_its_kind_is_stated(tmp_path):
    notes = init(tmp_path, plain_rows(site=["a"] * 4 + [""] * 20), "data.types={site: category}")
    assert "  site: a category, a (4); 20 missing" in notes


def test_the_metrics_name_no_rare_label(tmp_path):
    labels = [
        *twice(["healthy", "ill"] * 6),
        *twice(["asthma"] * 10),
        *twice(["Kabuki syndrome"] * 8),
    ]
    init(tmp_path, plain_rows(60, label=labels), "data.classes=[healthy, ill]")
    found = metrics(run_stages(tmp_path / "study", last="filter"), "filter")
    assert "Kabuki" not in json.dumps(found)
    counts = {"(other)": 16, "asthma": 20, "healthy": 12, "ill": 12}
    assert found["steps"]["labelled"]["per_class"] == counts
