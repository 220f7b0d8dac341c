import csv
import re
from html.parser import HTMLParser

import pandas as pd
from helpers import artifact, metrics, new_study, run_stages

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
    assert sum(link.startswith("data:") for link in page.links) == 6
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
    study = run_stages(new_study(tmp_path / "study", "cough", tmp_path / "t.csv", *overrides))

    page = Page(study)
    assert "script" not in page.tags
    assert ATTACK in page.text
    opening = page.text[: page.text.index("Flow of recordings")]
    assert "split by recording" in opening
    assert "Site alone does better than the best audio model" in opening
    assert "\u201csite\u201d predicts the label" in opening
    assert "Too few subjects match" in opening
    assert "matched_auc" not in metrics(study, "classification")["agedr_nn"]
    assert (
        len(artifact(study, "split/folds.csv")) + len(artifact(study, "split/exclusions.csv")) == 49
    )
    for file in study.rglob("*.csv"):
        with file.open() as lines:
            assert not any(cell.startswith(("=", "@")) for row in csv.reader(lines) for cell in row)
