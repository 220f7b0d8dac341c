"""What a table's rows stand for, followed through to the results."""

import numpy as np
import pandas as pd
import pytest
from helpers import SVM_ONLY, artifact, cough, encode, metrics, new_study, run_stages

from medsound import load_model


def test_the_order_of_the_rows_changes_no_figure(tmp_path, corpus, study):
    rows = pd.read_csv(corpus)
    (tmp_path / "audio").symlink_to(corpus.parent / "audio")
    rows.sample(frac=1, random_state=0).to_csv(tmp_path / "t.csv", index=False)
    other = new_study(tmp_path / "study", "cough", tmp_path / "t.csv", "train.epochs=4")
    run_stages(other, last="evaluate")
    for name in ("pretrain", "classification", "audit"):
        assert metrics(other, name) == metrics(study, name)


def test_stretches_of_one_file_are_recordings_of_their_own(tmp_path):
    rows, sounds = [], []
    for index in range(20):
        label = ("healthy", "COVID-19")[index % 2]
        start = sum(map(len, sounds)) / 48000
        sounds.append(cough(index, label))
        rows.append(("ward.wav", label, f"p{index}", start, start + len(sounds[-1]) / 48000))
    encode(tmp_path / "ward.wav", np.concatenate(sounds))
    table = pd.DataFrame(rows, columns=["path", "label", "subject", "start", "end"])
    table.to_csv(tmp_path / "t.csv", index=False)
    study = run_stages(new_study(tmp_path / "study", "cough", tmp_path / "t.csv", *SVM_ONLY))

    durations = artifact(study, "split/quality.csv")["duration_s"]
    assert sorted(durations) == pytest.approx(sorted(len(s) / 48000 for s in sounds), abs=0.002)
    assert metrics(study, "classification")["svm"]["subjects"] == 20
    model = load_model(study / "artifacts/export/svm")
    assert len(model.validate(tmp_path / "t.csv").trained_on) == 20
    encode(tmp_path / "ward.wav", np.concatenate(sounds) / 2)
    assert len(model.validate(tmp_path / "t.csv").trained_on) == 20
    others = [np.resize(cough(100 + n, row[1]), len(sounds[n])) for n, row in enumerate(rows)]
    encode(tmp_path / "ward.wav", np.concatenate(others))
    assert model.validate(tmp_path / "t.csv").predictions["score"].nunique() == 20


def test_without_ids_nothing_is_called_a_subject(tmp_path, corpus):
    rows = pd.read_csv(corpus).drop(columns="subject")
    rows.assign(path=[corpus.parent / p for p in rows["path"]]).to_csv(tmp_path / "t.csv")
    overrides = [*SVM_ONLY, "data.columns.subject=none"]
    study = run_stages(new_study(tmp_path / "study", "cough", tmp_path / "t.csv", *overrides))
    card = study / "artifacts/export/svm/model.json"
    for file in [card, *(study / "metrics").glob("*.json")]:
        assert 'subjects"' not in file.read_text(), file
    assert load_model(card.parent).card["split_by"] == "recording"
    page = (study / "artifacts/report/index.html").read_text()
    assert "48 held-out recordings." in page
    assert "48 subjects" not in page


def test_an_offset_changes_no_score_and_a_channel_can_be_chosen(tmp_path, study):
    folder, sound = study / "artifacts/export/agedr_nn", cough(999)
    buzz = 0.3 * np.sign(np.sin(np.arange(len(sound)) / 50))
    variants = {"plain": sound, "offset": sound + 0.16, "two": [buzz, sound]}
    files = [encode(tmp_path / f"{name}.wav", samples) for name, samples in variants.items()]
    found = load_model(folder).predict(files)
    assert found["score"][1] == pytest.approx(found["score"][0], abs=1e-3)
    assert "--channel" in found["problem"][2]
    chosen = load_model(folder, channel=2).predict(files[2])
    assert chosen["score"][0] == pytest.approx(found["score"][0], abs=1e-6)
