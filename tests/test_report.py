import contextlib
import csv
import re
from html.parser import HTMLParser

import numpy as np
import pandas as pd
import pytest
from helpers import ROOT, SVM_ONLY, artifact, metrics, new_study, run_stages
from matplotlib.figure import Figure
from matplotlib.text import Text

from medsound.config.loading import load_params
from medsound.protocol.plan import Plan
from medsound.report.findings import _unequal_exclusions
from medsound.report.segment_plots import WAVEFORM_RATE, sample_waveforms

ATTACK = "<script>alert(1)</script>$x^$"


class Page(HTMLParser):
    def __init__(self, study):
        super().__init__()
        self.tags, self.links, self.text = set(), [], ""
        self.feed((study / "artifacts/report/index.html").read_text())

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.links += [value for name, value in attributes if name in ("src", "href")]

    def handle_data(self, data):
        self.text += data


def test_the_page_is_self_contained_and_names_nobody(study):
    page = Page(study)
    assert all(link.startswith(("#", "data:image/png")) for link in page.links)
    assert sum(link.startswith("data:") for link in page.links) == 7
    for phrase in ("not a medical device", "TRIPOD+AI", "Flow of recordings", "torch"):
        assert phrase in page.text
    assert f"Its AUC is {metrics(study, 'classification')['agedr_nn']['auc']:.2f}" in page.text
    assert not re.search(r"person-\d|\d\.wav", page.text)


def test_a_confounder_is_reported_and_the_users_text_stays_text(tmp_path, corpus):
    rows = pd.read_csv(corpus).drop(columns="subject")
    ill = (
        rows.index // 2 % 2 == rows.index // 24
    )  # a label that the site tells, and the audio hardly
    rows = rows.assign(
        path=[corpus.parent / path for path in rows["path"]],
        label=pd.Series(ill).map({True: "=1+1" + ATTACK, False: "healthy"}),
        site=pd.Series(ill).map({True: "@ward", False: ATTACK}),
        cough_type=["_" + ATTACK, "dry"] * 24,
    )
    rows.loc[48] = rows.loc[0].to_dict() | {"path": "absent.wav"}
    rows.to_csv(tmp_path / "t.csv", index=False)
    overrides = ["data.covariates=[site]", "evaluate.match=[site]", "jobs=1"]
    overrides.append("data.columns.subject=none")
    study = run_stages(new_study(tmp_path / "study", "cough", tmp_path / "t.csv", *overrides))

    page = Page(study)
    assert "script" not in page.tags
    assert ATTACK in page.text
    opening = page.text[: page.text.index("Model comparison")]
    assert "split by recording" in opening
    assert "better than the primary model" in opening
    assert "\u201csite\u201d predicts the label" in opening
    assert "Too few recordings match" in opening
    assert "matched_auc" not in metrics(study, "classification")["agedr_nn"]
    assert (
        len(artifact(study, "split/folds.csv")) + len(artifact(study, "split/exclusions.csv")) == 49
    )
    for file in study.rglob("*.csv"):
        with file.open() as lines:
            assert not any(cell.startswith(("=", "@")) for row in csv.reader(lines) for cell in row)


def test_no_value_of_fewer_than_ten_people_leaves_the_artifacts(tmp_path, corpus, monkeypatch):
    drawn, save = [], Figure.savefig

    def noting(figure, *arguments, **options):
        save(figure, *arguments, **options)
        drawn.extend(text.get_text() for text in figure.findobj(Text))

    monkeypatch.setattr(Figure, "savefig", noting)
    rows = pd.read_csv(corpus)
    rows = rows.assign(
        path=[corpus.parent / path for path in rows["path"]],
        dose=70001 + 1237 * np.random.default_rng(0).permutation(48) ** 2,
        ward=["rareward"] * 9 + ["main"] * 39,
        cough_type=["raretype"] * 9 + ["dry"] * 39,
    )
    rows.loc[48] = rows.loc[0].to_dict() | {"path": "x.wav", "subject": "x", "label": "rarelabel"}
    (tmp_path / "rarefolder").mkdir()
    rows.to_csv(table := tmp_path / "rarefolder/raretable.csv", index=False)
    overrides = ["data.covariates=[dose, ward]", "data.classes=[healthy, COVID-19]", "jobs=1"]
    overrides += ["train.attributes.dose={column: dose, kind: continuous, width: 2}"]
    study = run_stages(new_study(tmp_path / "study", "cough", table, *overrides), last="manuscript")
    run_stages(study, "report")

    files = [file.read_text() for file in (study / "metrics").rglob("*.*")]
    tables = (study / "artifacts/manuscript").glob("*.csv")
    files += [file.read_text() for file in tables if file.name != "measures.csv"]
    shared = " ".join([Page(study).text, *files, *drawn])
    assert not re.search("rare(ward|type|label|folder|table)", shared)
    numbers = {
        float(text) for text in re.findall(r"\d[\d.]*\d(?:e\+\d+)?", shared) if text.count(".") < 2
    }
    assert not numbers & set(rows["dose"])
    assert any(text.startswith("dose: ") for text in drawn)
    assert len(metrics(study, "subgroups")["agedr_nn"]["dose"]["groups"]) == 3


def test_the_headline_is_recomputed_from_the_table_of_subjects(study):
    (snippet,) = re.findall(r"```python\n(.*?)```", (ROOT / "docs/report.md").read_text(), re.S)
    with contextlib.chdir(study):
        exec(snippet, found := {})
    figures = metrics(study, "classification")["agedr_nn"]
    for name in ("auc", "sensitivity"):
        assert found[name] == pytest.approx(figures[name], abs=1e-4)
    curve = pd.read_csv(study / "metrics/plots/roc.csv")
    area = np.trapezoid(curve["true_positive_rate"], curve["false_positive_rate"])
    assert area == pytest.approx(figures["auc"], abs=2e-4)


def test_the_report_gives_what_the_papers_and_the_checklist_ask_for(study):
    women = metrics(study, "subgroups")["agedr_nn"]["sex"]["groups"]["F"]
    assert {"accuracy", "precision", "recall", "f1"} < set(women)
    text = Page(study).text
    for phrase in ("12d", "18d", "23b", "Classes weighted equally for AGEDR", "24 (12)"):
        assert phrase in text


def test_only_the_verdict_and_what_it_rests_on_lie_open(study):
    page = (study / "artifacts/report/index.html").read_text()
    opening, _, rest = page.partition('<div class="rest">')
    assert re.findall("<h2.*?>(.*?)</h2>", opening) == ["Model comparison", "Confounding"]
    assert rest.count("<h2") == rest.count("<summary><h2") > 5
    assert "<details open" not in page


def test_the_figure_of_segments_shades_what_the_clips_keep(tmp_path, corpus):
    overrides = [*SVM_ONLY, "segment.method=whole", "pad.samples=11025", "jobs=1"]
    study = run_stages(new_study(tmp_path / "study", "cough", corpus, *overrides), last="split")
    with contextlib.chdir(study):
        params = load_params(study / "params.yaml")
        waveforms = sample_waveforms(params, Plan.load(study / "artifacts/split").cohort)
    segments = artifact(study, "segment/segments.csv")
    middles_s = (segments["start_s"] + segments["end_s"]) / 2
    for waveform in waveforms:
        ((start_s, end_s),) = np.array(waveform.clips) / WAVEFORM_RATE
        assert end_s - start_s == pytest.approx(0.5, abs=1e-3)
        assert abs(middles_s - (start_s + end_s) / 2).min() < 1e-3


@pytest.mark.parametrize(("ill", "share", "said"), [(80, 0.2, 1), (8, 0.2, 1), (98, 0.02, 0)])
def test_a_class_that_loses_more_recordings_is_named(ill, share, said):
    segment = {"per_class": {"ill": ill, "well": 99}}
    segment["excluded_share_per_class"] = {"ill": share, "well": 0.01}
    found = dict(_unequal_exclusions(segment))
    assert len(found) == said
    assert all("ill" in one.headline and "20%, against 1%" in one.detail for one in found.values())
