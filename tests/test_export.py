import io
import json
import shutil

import numpy as np
import pandas as pd
import pytest
from helpers import artifact, command, encode, metrics, write_corpus

import medsound
from medsound import load_model
from medsound.errors import UserError


@pytest.fixture(scope="module")
def folder(study):
    return study / "artifacts/export/agedr_svm"


def printed(*arguments, **options):
    return pd.read_csv(io.StringIO(command("medsound", *arguments, **options).stdout))


def test_prediction_uses_the_pipelines_own_features(study, corpus, folder):
    clips = artifact(study, "segment/segments.csv")["recording"] == "audio/3.wav"
    stored = np.load(study / "artifacts/features/features.npy")[clips]
    assert np.array_equal(load_model(folder).features(corpus.parent / "audio/3.wav"), stored)


def test_predict_gives_bad_files_a_problem_and_no_score(tmp_path, corpus, folder):
    encode(tmp_path / "in/deep/silent.wav", np.zeros(48000))
    encode(tmp_path / "in/noise.wav", np.random.default_rng(0).normal(0, 0.1, 96000))
    for name in ("broken.wav", "notes.txt", ".hidden"):
        (tmp_path / "in" / name).write_text("no audio")
    shutil.copy(corpus.parent / "audio/0.wav", tmp_path / "=cough.wav")
    found = printed("predict", "--model", folder, "./in", "absent.wav", "=cough.wav", cwd=tmp_path)
    assert list(found) == ["path", "score", "prediction", "problem"]
    assert dict(
        zip(found["path"], found["problem"].fillna("").str.split(":").str[0], strict=True)
    ) == {
        "./in/broken.wav": "unreadable audio",
        "./in/deep/silent.wav": "silent",
        "./in/noise.wav": "no cough found",
        "absent.wav": "file not found",
        "'=cough.wav": "",
    }
    assert (
        found["score"].notna().tolist()
        == found["prediction"].notna().tolist()
        == [False] * 4 + [True]
    )


def test_nothing_usable_is_still_a_table(folder):
    model = load_model(folder)
    for found in (model.predict("absent.wav"), model.embed("absent.wav")):
        assert found["problem"].tolist() == ["file not found"]


def test_embed_gives_the_mean_latent_by_block(study, corpus, folder):
    found = printed("embed", "--model", folder, corpus.parent / "audio/3.wav")
    names = [f"beta_{i}" for i in range(16)] + [f"cough_type_{i}" for i in range(6)]
    assert list(found) == ["path", *names, "problem"]
    clips = artifact(study, "segment/segments.csv")["recording"] == "audio/3.wav"
    expected = np.load(study / "artifacts/pretrain/final/means.npy")[clips].mean(axis=0)
    assert found[names].to_numpy()[0] == pytest.approx(expected, abs=1e-4)


def test_validate_names_and_leaves_out_training_recordings(tmp_path, corpus, folder):
    rows = write_corpus(tmp_path, 20, first_seed=1000)
    shutil.copy(corpus.parent / "audio/0.wav", tmp_path / "renamed.wav")
    rows.loc[20] = rows.loc[0].to_dict() | {"path": "renamed.wav"}
    rows.assign(covid=rows.pop("label") == "COVID-19").to_csv(tmp_path / "other.csv", index=False)

    done = command(
        "medsound", "validate", "--model", folder, tmp_path / "other.csv", "--label", "covid"
    )
    assert "trained on renamed.wav" in done.stderr
    figures = pd.read_csv(io.StringIO(done.stdout)).iloc[0]
    assert figures["recordings"] == 19  # its subject's other recording is left out too
    assert figures["auc"] > 0.7

    flipped = load_model(folder).validate(tmp_path / "other.csv", label="covid", positive=False)
    assert flipped.metrics["auc"] == pytest.approx(1 - figures["auc"], abs=1e-3)
    assert flipped.trained_on == ["renamed.wav"]
    assert len(flipped.predictions) + len(flipped.exclusions) == 21


def test_validating_on_the_training_table_gives_no_metrics(corpus, folder):
    result = load_model(folder).validate(corpus)
    assert (result.metrics, len(result.trained_on)) == ({}, 48)


def edit_card(copy, **values):
    (copy / "model.json").write_text(
        json.dumps(json.loads((copy / "model.json").read_text()) | values)
    )


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda copy: next(copy.rglob("*.onnx")).write_bytes(b"x"), "has changed"),
        (lambda copy: next(copy.rglob("*.onnx")).unlink(), "damaged or incomplete"),
        (lambda copy: edit_card(copy, classes=["a", "b"]), "has changed"),
        (lambda copy: edit_card(copy, format=3), "Install a later medsound"),
        (lambda copy: (copy / "model.json").write_text("{"), "damaged"),
        (lambda copy: (copy / "model.json").unlink(), "not an exported model"),
    ],
)
def test_a_damaged_model_is_refused(tmp_path, folder, damage, message):
    damage(copy := shutil.copytree(folder, tmp_path / "model"))
    with pytest.raises(UserError, match=message):
        load_model(copy)


def test_a_mistake_gets_one_message(tmp_path):
    done = command("medsound", "predict", "--model", tmp_path, "a.wav", check=False)
    assert (done.returncode, len(done.stderr.splitlines())) == (1, 1)


def test_many_files_on_workers_get_the_scores_that_they_get_alone(corpus, folder):
    model, files = load_model(folder), [corpus.parent / "audio/3.wav", "absent.wav", __file__]
    files.append(corpus.parent / "audio/4.wav")
    alone = pd.concat([model.predict(file) for file in files] * 30, ignore_index=True)
    many = model.predict(files * 30)
    assert many["problem"].tolist() == alone["problem"].tolist()
    assert many["score"].tolist() == pytest.approx(alone["score"].tolist(), abs=1e-5, nan_ok=True)


def test_predict_follows_linked_folders_once(tmp_path, corpus, folder):
    (tmp_path / "in").mkdir()
    (tmp_path / "in/linked").symlink_to(corpus.parent / "audio")
    (tmp_path / "in/loop").symlink_to(tmp_path / "in")
    assert load_model(folder).predict(tmp_path / "in")["score"].count() == 48


def test_predict_fails_when_it_scores_nothing(folder):
    done = command("medsound", "predict", "--model", folder, "absent.wav", check=False)
    assert (done.returncode, done.stdout.splitlines()[1]) == (1, "absent.wav,,,file not found")


def test_the_card_records_the_device_and_precision(study, folder):
    hardware = load_model(folder).card["trained_with"]["agedr_svm"]
    assert hardware["precision"] in ("float32", "bfloat16")
    assert hardware.items() <= metrics(study, "pretrain").items()


def test_a_model_warns_of_its_notes_in_python(study, monkeypatch):
    monkeypatch.setattr(medsound.Model, "notes", ["The verdict is 'explained'."])
    with pytest.warns(UserWarning, match="explained"):
        medsound.load_model(study / "artifacts/export/agedr_nn")
