"""The audit and the verdict, through whole studies of generated coughs."""

import numpy as np
import pandas as pd
import pytest
from helpers import SVM_ONLY, artifact, command, cough, encode, metrics, new_study, run_stages

from medsound import Model

ILL, WELL = "COVID-19", "healthy"
QUIET = [*SVM_ONLY, "jobs=1"]


def test_the_second_demo_is_explained_by_its_hum(tmp_path, capsys):
    study = run_stages(new_study(tmp_path, "shortcut", None, *QUIET, "source.demo_recordings=90"))
    found = metrics(study, "findings")
    assert (found["verdict"], found["explained_by"][0]) == ("explained", "channel")
    assert "50 Hz hum" in found["findings"]["channel:mains hum"]["detail"]
    assert found["findings"]["beats_chance"]["tone"] == "neutral"
    assert capsys.readouterr().out.splitlines()[-1].startswith("Verdict: explained.")
    assert metrics(study, "audit")["conditions"]["channel"]["predicts_label"]
    assert metrics(study, "classification")["channel"]["auc"] > 0.85
    folder, file = study / "artifacts/export/svm", next(study.rglob("synthetic-00001.*"))
    assert (
        "is 'explained' (by: channel"
        in command("medsound", "predict", "--model", folder, file).stderr
    )


@pytest.fixture(scope="module")
def clinics(tmp_path_factory):
    """Sixty people at three sites. Each gives a dry and a wet cough, but a few lack the wet one."""
    folder, rows = tmp_path_factory.mktemp("clinics"), []
    for person in range(60):
        label, site = (WELL, ILL)[person % 2], "ABC"[person % 3]
        for take, sound in enumerate(["dry", "wet"][: 1 + (person % 7 > 0)]):
            path = f"{site}/{person}-{sound}.wav"
            encode(folder / path, cough(2 * person + take, label, sound))
            rows.append((path, label, f"p{person}", site, sound))
    table = pd.DataFrame(rows, columns=["path", "label", "subject", "hospital", "task"])
    table.to_csv(folder / "t.csv", index=False)
    return folder / "t.csv"


@pytest.fixture(scope="module")
def sites(tmp_path_factory, clinics):
    return run_stages(new_study(tmp_path_factory.mktemp("sites"), "cough", clinics, *QUIET))


def test_a_difference_in_the_person_holds_at_sites_that_were_left_out(sites):
    found, figures = metrics(sites, "findings"), metrics(sites, "classification")["svm"]
    assert (found["verdict"], found["checks"]["unseen_sites"]) == ("holds", "passed")
    each = metrics(sites, "sites")["svm"]
    assert {site: row["subjects"] for site, row in each.items()} == dict.fromkeys("ABC", 20)
    for way in ("within", "unseen"):
        mean = np.mean([row[way]["auc"] for row in each.values()])
        assert figures[f"{way}_site_auc"] == pytest.approx(mean, abs=1e-3)
    assert "hospital" in metrics(sites, "audit")["matched_on"]
    assert Model(sites / "artifacts/export/svm").notes == []


def test_everything_counts_people_and_gives_each_one_answer(sites, tmp_path):
    figures = metrics(sites, "classification")["svm"]
    assert (figures["subjects"], figures["recordings"]) == (60, 111)
    assert len(artifact(sites, "evaluate/subjects.csv").query("model == 'svm'")) == 60

    rows = []
    for person in range(12):
        label = (WELL, ILL)[person % 2]
        for take, sound in enumerate(["dry", "wet"]):
            path = encode(
                tmp_path / f"{person}{sound}.wav", cough(900 + 2 * person + take, label, sound)
            )
            rows.append((path, label, f"n{person}", sound))
    rows.append(("absent.wav", WELL, "n0", "wet"))
    table = pd.DataFrame(rows, columns=["path", "label", "subject", "task"])
    table.to_csv(tmp_path / "new.csv", index=False)
    model = Model(sites / "artifacts/export/svm")
    predicted = model.predict(tmp_path / "new.csv").set_index("subject")
    validated = model.validate(tmp_path / "new.csv").subjects.set_index("subject")
    assert predicted["score"].to_dict() == pytest.approx(validated["score"].to_dict())
    assert predicted["recordings"].tolist() == [2] * 12
    assert "absent.wav" in predicted.loc["n0", "left_out"]


def test_folders_that_go_with_the_label_are_shown_unless_they_are_the_classes(tmp_path, corpus):
    def findings(name, folder_of):
        rows = pd.read_csv(corpus)
        paths = [tmp_path / name / folder_of(n) / f"{n}.wav" for n in rows.index]
        for path, source in zip(paths, rows["path"], strict=True):
            path.parent.mkdir(parents=True, exist_ok=True)
            path.symlink_to(corpus.parent / source)
        rows.assign(path=paths).to_csv(table := tmp_path / name / "t.csv", index=False)
        study = run_stages(new_study(tmp_path / name / "study", "cough", table, *QUIET))
        return metrics(study, "findings")

    assert "conditions:folder" in findings("wards", lambda n: "NS"[n % 2 ^ (n < 4)])["findings"]
    by_class = findings("classes", lambda n: ("ill", "well")[n % 2])
    assert "conditions:folder" not in by_class["findings"]
    assert by_class["verdict"] != "explained"
