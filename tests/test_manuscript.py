import contextlib
import csv
import json
import re
import shutil
import sys
from dataclasses import replace

import docx
import pandas as pd
import pytest
from helpers import DEFAULTS, artifact, changed, command, metrics, new_study, run_stages
from PIL import Image

from medsound.config.loading import load_params
from medsound.corpus.synthesis import RESONANCE_HZ
from medsound.protocol.plan import Plan
from medsound.report.methods import methods
from medsound.report.model_methods import describe_models
from medsound.report.stored import load_metrics

ILL = "=1+1 <b>$x^$\x07 & ill"
FIGURES = {"flow", "roc", "calibration", "forest", "backgrounds", "cues"}


@pytest.fixture(scope="module")
def agedr(tmp_path_factory, study):
    return run_stages(
        shutil.copytree(study, tmp_path_factory.mktemp("agedr") / "study"), "measures"
    )


@pytest.fixture(scope="module")
def ensemble(tmp_path_factory, corpus):
    """Of a model on measures and a model on log-mels, at two sites, with awkward names."""
    folder, rows = tmp_path_factory.mktemp("ensemble"), pd.read_csv(corpus)
    rows = rows.assign(
        path=[corpus.parent / path for path in rows["path"]],
        label=rows["label"].replace("COVID-19", ILL),
        site=["@north"] * 24 + ["south"] * 24,
    )
    rows.loc[48] = rows.loc[0].to_dict() | {"path": "absent.wav", "subject": "x"}
    rows.to_csv(folder / "t.csv", index=False)
    overrides = [
        *("train.enabled=false", "evaluate.primary=ensemble", "jobs=1"),
        "baselines.models=[svm, linear, ensemble]",
        "baselines.linear={model: 'sklearn.linear_model:LogisticRegression', features: logmel}",
    ]
    study = new_study(folder / "study", "cough", folder / "t.csv", *overrides)
    return run_stages(study, last="manuscript")


def cues(study):
    return json.loads((study / "artifacts/cues/cues.json").read_text())


def document(study):
    """Its paragraphs as one text, and its tables' cells."""
    opened = docx.Document(study / "artifacts/manuscript/manuscript.docx")
    tables = [[[cell.text for cell in row.cells] for row in table.rows] for table in opened.tables]
    return "\n".join(paragraph.text for paragraph in opened.paragraphs), tables


def test_each_figure_is_a_pdf_and_a_png_of_a_journals_width(agedr):
    files = list((agedr / "artifacts/manuscript").glob("*.png"))
    assert {file.stem for file in files} == {*FIGURES, "tsne", "swaps", "reconstructions"}
    for file in files:
        with Image.open(file) as image:
            assert round(image.info["dpi"][0]) == 300
            assert round(image.width / 300 * 25.4) in (85, 175)
        assert b"/FontFile2" in file.with_suffix(".pdf").read_bytes()


def test_another_process_writes_the_same_bytes(ensemble, tmp_path):
    copy = shutil.copytree(ensemble, tmp_path / "copy")
    shutil.rmtree(copy / "artifacts/manuscript")
    command(sys.executable, "-m", "medsound.pipeline", "manuscript", cwd=copy)
    for file in (ensemble / "artifacts/manuscript").iterdir():
        assert (copy / file.relative_to(ensemble)).read_bytes() == file.read_bytes(), file.name


def test_the_tables_give_the_studys_figures(ensemble):
    figures, (_, tables) = metrics(ensemble, "classification"), document(ensemble)
    results = artifact(ensemble, "manuscript/results.csv").set_index("model")
    assert results["auc_low"].to_dict() == {name: row["auc_low"] for name, row in figures.items()}
    cohort, written, *_, checklist = tables
    assert cohort[1] == ["Subjects", "24", "24", "48"]
    assert written[2][0] == "ensemble"
    assert written[2][1].startswith(f"{figures['ensemble']['auc']:.2f}")
    assert "12d" in [row[0] for row in checklist]
    audit = artifact(ensemble, "manuscript/audit.csv").set_index("input")["auc"]
    assert audit["age"] == metrics(ensemble, "audit")["alone"]["age"]["auc"]
    sites = artifact(ensemble, "manuscript/sites.csv")
    assert sites["auc"].iloc[-1] == figures["ensemble"]["unseen_site_auc"]


def test_the_users_text_stays_text_and_only_the_measures_name_anyone(ensemble):
    text, tables = document(ensemble)
    assert ILL.replace("\x07", "\ufffd") in tables[0][0]
    shared = [text, str(tables)]
    for file in (ensemble / "artifacts/manuscript").glob("*.csv"):
        with file.open() as lines:
            assert not any(cell.startswith(("=", "@")) for row in csv.reader(lines) for cell in row)
        shared += [] if file.name == "measures.csv" else [file.read_text()]
    assert not re.search(r"person-\d|\d\.wav", " ".join(shared))


def test_the_measures_have_a_row_a_recording_and_a_dictionary(ensemble):
    measures = artifact(ensemble, "manuscript/measures.csv")
    assert list(measures) == list(
        artifact(ensemble, "manuscript/measures_dictionary.csv")["column"]
    )
    assert list(measures["recording"]) == list(artifact(ensemble, "split/folds.csv")["recording"])
    assert measures["segments_n"].sum() == metrics(ensemble, "segment")["segments"]
    well, by_class = measures["label"] == "healthy", measures["octave_4000hz_db"].groupby
    assert by_class(well).mean().diff().iloc[-1] < -3
    assert measures["age"].between(20, 42).all()


def test_the_planted_resonances_are_what_the_model_listens_to(ensemble):
    found = cues(ensemble)
    leading = sorted(found["bands"], key=lambda band: band["shift"])[-2:]
    for hz in RESONANCE_HZ.values():
        assert any(band["hz"][0] < hz < band["hz"][1] and band["shift_low"] > 0 for band in leading)
    assert found["pairs"] == 12
    assert next(iter(found["measures"])) in ("octave_2000hz_db", "octave_4000hz_db")


def test_the_report_shows_what_agedr_listens_to(agedr):
    assert cues(agedr)["pairs"] == 24
    page = (agedr / "artifacts/report/index.html").read_text()
    assert '<img alt="What the primary model listens to' in page.partition('id="cues"')[2]


def test_a_model_without_a_graph_gets_a_sentence(ensemble, tmp_path):
    copy = shutil.copytree(ensemble, tmp_path / "copy")
    graph = copy / "artifacts/baselines/linear/fold0.onnx"
    graph.rename(graph.with_suffix(".txt")).write_text("No converter knows it.")
    run_stages(copy, "cues")
    assert "bands" not in cues(copy)
    for text in (document(copy)[0], (copy / "artifacts/report/index.html").read_text()):
        assert "listens to cannot be shown. No converter knows it." in text


def test_given_scores_get_a_manuscript_too(tmp_path, corpus):
    rows = pd.read_csv(corpus)
    rows = rows.assign(
        path=[corpus.parent / path for path in rows["path"]],
        chance=0.2 + 0.3 * (rows["label"] != "healthy") + rows["age"] / 100,
        fold=rows.index // 16,
    )
    rows.to_csv(table := tmp_path / "t.csv", index=False)
    overrides = ["data.columns.score=chance", "evaluate.threshold=0.6", "jobs=1"]
    study = run_stages(new_study(tmp_path / "study", "cough", table, *overrides), last="manuscript")
    text = document(study)[0]
    for phrase in ("trained elsewhere", "as the table gave them", "threshold of 0.6", "no graph"):
        assert phrase in text
    assert not re.search("AGEDR|Platt|own training data", text)
    assert cues(study)["measures"]


def test_the_methods_follow_the_study(agedr, ensemble):
    first, second = document(agedr)[0], document(ensemble)[0]
    for phrase in ("48 recordings from 48 subjects", "22,050 Hz", "1.47 s", "into 2 folds"):
        assert phrase in first
        assert phrase in second
    for phrase in ("trained for 4 epochs", "cough_type (6)"):
        assert phrase in first
        assert phrase not in second
    for phrase in ("without each site in turn", "svm and linear were averaged over 2", "own Logis"):
        assert phrase not in first
        assert phrase in second


def test_the_methods_follow_the_params(agedr):
    with contextlib.chdir(agedr):
        params, plan = load_params(agedr / "params.yaml"), Plan.load(agedr / "artifacts/split")
        stored = load_metrics(list((agedr / "metrics").glob("*.json")), "agedr_nn")
        other = replace(
            params,
            segment=changed("segment", method="windows", window_s=3, require_cough=False),
            evaluate=changed("evaluate", sensitivity=0.9),
            train=changed("train", epochs=None),
        )
        text = " ".join(methods(other, plan, stored))
    for phrase in ("windows of 3 s", "sensitivity of 0.9", "a fixed number of steps"):
        assert phrase in text
    assert not re.search("for a cough|None", text)
    networks = replace(DEFAULTS, baselines=changed("baselines", models=["dacnn_none", "encoder"]))
    for phrase in ("up to 20 epochs, with the classes left unbalanced", "encoder whisper-tiny"):
        assert phrase in describe_models(networks)
