"""Scores from a model that was trained elsewhere, through whole studies."""

import io
import re

import numpy as np
import pandas as pd
import pytest
from helpers import artifact, command, init, metrics, new_study, run_stages, write_corpus
from sklearn.metrics import roc_auc_score

from medsound.errors import UserError

GIVEN = ["data.columns.score=Their Score", "jobs=1"]


@pytest.fixture
def rows(corpus):
    """The scores follow the label, which is audible in the coughs."""
    rows = pd.read_csv(corpus)
    ill, noise = rows["label"] == "COVID-19", np.random.default_rng(0).normal(size=len(rows))
    scores = {"Their Score": 1 / (1 + np.exp(1.5 - 3 * ill - noise))}
    return rows.assign(path=[corpus.parent / path for path in rows["path"]], ill=ill, **scores)


def audited(folder, rows, *overrides, **saving):
    rows.drop(columns="ill").to_csv(folder / "t.csv", index=False, **saving)
    return run_stages(new_study(folder / "study", "cough", folder / "t.csv", *GIVEN, *overrides))


def test_scores_that_follow_the_person_hold_and_nothing_is_trained(tmp_path, rows):
    rows.loc[5, "Their Score"] = np.nan
    study = audited(tmp_path, rows, sep=";", decimal=",")
    figures, kept = metrics(study, "classification"), rows.drop(5)
    assert list(figures) == ["given", "covariates", "channel"]
    expected = roc_auc_score(kept["ill"], kept["Their Score"])
    assert figures["given"]["auc"] == pytest.approx(expected, abs=1e-4)
    found = metrics(study, "findings")
    assert (found["verdict"], found["checks"]["new_people"]) == ("holds", "not possible")
    assert artifact(study, "split/exclusions.csv")["reason"].tolist() == ["no score is given"]
    assert not list((study / "artifacts/export").glob("*/*"))


def test_scores_from_a_model_that_was_given_the_site_are_explained(tmp_path, rows):
    rows["site"] = np.where(rows["ill"] ^ (rows.index < 4), "north", "south")
    rows["Their Score"] = -999 * (rows["site"] == "south") + np.arange(48) % 5
    found = metrics(audited(tmp_path, rows), "findings")
    assert (found["verdict"], found["explained_by"]) == ("explained", ["covariates", "site"])


def test_given_folds_that_divide_a_subject_are_reported(tmp_path, rows):
    rows = rows.drop(columns=["age", "sex"]).assign(fold=rows.index // 2 % 3)
    rows.loc[2, "subject"] = rows["subject"][0]
    found = metrics(audited(tmp_path, rows), "findings")
    assert (found["verdict"], found["checks"]["new_people"]) == ("inconclusive", "failed")
    assert "divide 1 " in found["findings"]["divided_subjects"]["headline"]


def test_with_a_threshold_the_probabilities_are_judged_as_they_are(tmp_path, rows):
    study = audited(tmp_path, rows.assign(fold=rows.index // 2 % 3), "evaluate.threshold=0.8")
    people = artifact(study, "evaluate/subjects.csv").query("model == 'given'")
    assert people["score"].tolist() == pytest.approx(
        rows.set_index("subject")["Their Score"][people["subject"]].tolist(), abs=1e-5
    )
    expected = (rows["Their Score"][rows["ill"]] >= 0.8).mean()
    figures = metrics(study, "classification")["given"]
    assert figures["sensitivity"] == pytest.approx(expected, abs=1e-4)
    assert metrics(study, "findings")["checks"]["new_people"] == "passed"


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"Their Score": ["high", "low"] * 24}, "needs numbers.*holds 'high'"),
        ({"Their Score": ""}, "which is empty"),
        ({"label": ["healthy", "a", "b"] * 16}, "a column for each, such as 'Their Score_"),
    ],
)
def test_unusable_scores_are_refused_at_once(tmp_path, rows, change, message):
    rows.assign(**change).to_csv(tmp_path / "t.csv", index=False)
    positive = ["data.positive=a"] * ("label" in change)
    with pytest.raises(UserError, match=message):
        init(tmp_path / "study", "cough", tmp_path / "t.csv", *GIVEN, *positive)


def test_validate_writes_the_same_report_for_another_table(tmp_path, study):
    rows = write_corpus(tmp_path / "new", 24, first_seed=2000)
    rows = rows.assign(label=rows["label"].map({"healthy": "no", "COVID-19": "yes"}), score="x")
    rows.assign(age=np.where(rows["label"] == "yes", 60, 20) + rows.index).to_csv(
        table := tmp_path / "new/t.csv", index=False
    )
    model, folder = study / "artifacts/export/agedr_nn", tmp_path / "report"
    done = command("medsound", "validate", "--model", model, table, "--report", folder)
    printed = pd.read_csv(io.StringIO(done.stdout)).iloc[0]
    figures = metrics(folder, "classification")["given"]
    for name in ("auc", "sensitivity", "specificity", "subjects"):
        assert figures[name] == pytest.approx(printed[name], abs=1e-4)
    page = (folder / "index.html").read_text()
    assert "\u201cage\u201d predicts the label" in page
    assert "No model of the condition was trained" in page
    assert not re.search("cross-validation|out-of-fold|parts of one cohort|became a clip", page)
    again = command(
        "medsound", "validate", "--model", model, table, "--report", folder, check=False
    )
    assert "not an empty folder" in again.stderr
