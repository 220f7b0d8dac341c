"""Every registered model, through the pipeline: it leaks nothing, and its export scores alike."""

import shutil

import numpy as np
import onnx
import pandas as pd
import pytest
import torch
import transformers
from helpers import (
    SVM_ONLY,
    artifact,
    command,
    cough,
    encode,
    metrics,
    new_study,
    run_stages,
    set_param,
    write_corpus,
)

from medsound import load_model
from medsound.audio.pad import Clip
from medsound.audio.resampling import resample
from medsound.config.catalogue import BASELINES, HEADS
from medsound.errors import UserError
from medsound.estimators.networks import stock
from medsound.features.extractor import make_extractor
from medsound.graphs.building import run

MODELS = [*BASELINES, "svm_noise", "ensemble"]
NETWORKS = ["dacnn", "mobilenet_v2", "ast", "disenib", "ibd_sr"]


@pytest.fixture(scope="module")
def encoders(tmp_path_factory):
    """Small, untrained encoders in folders, so that the tests download nothing."""
    folder = tmp_path_factory.mktemp("encoders")
    torch.manual_seed(0)
    sizes = {"layers": 2, "attention_heads": 2, "ffn_dim": 16}
    halves = {f"{half}_{key}": sizes[key] for half in ("encoder", "decoder") for key in sizes}
    transformers.WhisperModel(transformers.WhisperConfig(d_model=16, **halves)).save_pretrained(
        folder / "whisper"
    )
    transformers.WhisperFeatureExtractor().save_pretrained(folder / "whisper")
    small = {
        "hidden_size": 16,
        "num_hidden_layers": 2,
        "num_attention_heads": 2,
        "intermediate_size": 16,
    }
    kinds = {"wav2vec2": {}, "stable": {"do_stable_layer_norm": True, "feat_extract_norm": "layer"}}
    for name, kind in kinds.items():
        config = transformers.Wav2Vec2Config(**small, **kind, conv_dim=[8] * 7)
        transformers.Wav2Vec2Model(config).save_pretrained(folder / name)
        transformers.Wav2Vec2FeatureExtractor().save_pretrained(folder / name)
    size = {"max_length": 128, "num_mel_bins": 64}
    transformers.ASTModel(transformers.ASTConfig(**small, **size)).save_pretrained(folder / "ast")
    transformers.ASTFeatureExtractor(**size).save_pretrained(folder / "ast")
    return folder


@pytest.fixture(scope="module")
def table(tmp_path_factory, corpus):
    rows = pd.read_csv(corpus)[:24]
    rows = rows.assign(
        path=[corpus.parent / path for path in rows["path"]], fold=["test"] * 8 + ["train"] * 16
    )
    rows.loc[8:11, "label"] = "healthy"  # so that the classes need balancing
    path = tmp_path_factory.mktemp("table") / "recordings.csv"
    rows.to_csv(path, index=False)
    return path


@pytest.fixture(scope="module")
def everything(tmp_path_factory, table, encoders):
    overrides = [
        f"baselines.models=[{','.join(MODELS)}]",
        f"features.encoder.name={encoders / 'whisper'}",
        "jobs=1",
    ]
    overrides += [f"features.wav2vec2.name={encoders / 'wav2vec2'}"]
    overrides += [
        f"baselines.{name}.{key}" for name in NETWORKS for key in ("epochs=1", "batch_size=16")
    ]
    return run_stages(new_study(tmp_path_factory.mktemp("everything"), "cough", table, *overrides))


def test_the_test_subjects_labels_attributes_and_audio_change_no_other_score(
    tmp_path, everything, table
):
    rows = pd.read_csv(table)
    tested = rows["fold"] == "test"
    rows.loc[tested, "label"] = rows["label"][tested].to_numpy()[::-1]
    rows.loc[tested, "cough_type"] = ["barking", "", *["wet"] * 6]
    # Half of them also sound quite different, which anything fitted on them would notice.
    for row in range(4):
        strange = np.tile(cough(500 + row, "COVID-19", "wet", "severe"), 2) / 30
        rows.loc[row, "path"] = str(encode(tmp_path / f"{row}.wav", strange, rate=32000))
    rows.to_csv(tmp_path / "recordings.csv", index=False)
    other = shutil.copytree(everything, tmp_path / "study")
    for stale in ("artifacts", ".cache/features"):
        shutil.rmtree(other / stale)
    set_param(other, "data.path", str(tmp_path / "recordings.csv"))
    run_stages(other, last="evaluate")

    before, after = (artifact(study, "evaluate/predictions.csv") for study in (everything, other))
    assert set(before["model"]) == {*HEADS, *MODELS, "covariates", "channel"}
    pairs = before.merge(after, on=["model", "subject"])
    assert (pairs["label_x"] != pairs["label_y"]).all()
    same_audio = pairs[pairs["recording_x"] == pairs["recording_y"]]
    assert len(same_audio) == len(before) / 2
    # A clip's neighbours in a batch may change its last digits, and nothing else may.
    assert same_audio["score_y"].tolist() == pytest.approx(same_audio["score_x"].tolist(), abs=1e-5)
    assert same_audio["prediction_y"].tolist() == same_audio["prediction_x"].tolist()


@pytest.mark.parametrize("name", [*HEADS, *MODELS])
def test_the_export_scores_as_the_final_model_did(everything, name):
    expected = artifact(everything, "evaluate/final_fit.csv").query("model == @name")[:5]
    folder = everything / "artifacts/export" / name
    found = load_model(folder).predict(expected["recording"])
    assert found["score"].tolist() == pytest.approx(expected["score"].tolist(), abs=2e-4)
    assert {file.suffix for file in folder.rglob("*.*")} <= {".json", ".onnx", ".npy", ".npz"}
    for file in folder.glob("*.onnx"):
        onnx.checker.check_model(file)


def test_using_a_model_needs_neither_torch_nor_transformers_nor_dvc(everything, corpus, tmp_path):
    for name in ("torch", "transformers", "dvc", "sklearn", "librosa", "onnx"):
        (tmp_path / f"{name}.py").write_text("raise SystemExit('imported')")
    file, export = corpus.parent / "audio/40.wav", everything / "artifacts/export"
    calls = [
        ("predict", "ensemble", file),
        ("embed", "agedr_nn", file),
        ("validate", "svm", corpus),
    ]
    for verb, model, given in calls:
        done = command("medsound", verb, "--model", export / model, given, PYTHONPATH=str(tmp_path))
        assert len(done.stdout.splitlines()) == 2


def test_random_labels_stay_at_chance_by_subject_and_are_inflated_by_segment(tmp_path):
    rng, rows = np.random.default_rng(0), []
    for subject, label in enumerate(rng.permutation(["healthy", "ill"] * 20)):
        sound = cough(
            subject,
            *(rng.choice(c) for c in (["healthy", "COVID-19"], ["dry", "wet"], ["mild", "severe"])),
        )
        for copy in range(3):
            near_copy = sound * rng.uniform(0.9, 1) + rng.normal(0, 1e-4, len(sound))
            rows.append((encode(tmp_path / f"{subject}-{copy}.wav", near_copy), label, subject))
    pd.DataFrame(rows, columns=["path", "label", "subject"]).to_csv(tmp_path / "t.csv", index=False)
    overrides = ["classify.nn_steps=300", "split.folds=3", "jobs=1"]
    study = run_stages(new_study(tmp_path / "study", "cough", tmp_path / "t.csv", *overrides))
    honest = metrics(study, "classification")["agedr_nn"]
    set_param(study, "split.by", "segment")
    shutil.rmtree(study / "artifacts")
    leaky = metrics(run_stages(study), "classification")["agedr_nn"]

    assert honest["auc_low"] < 0.5 < honest["auc_high"] < leaky["auc_low"]
    assert (honest["leaky"], leaky["leaky"]) == (False, True)
    assert "segment" in artifact(study, "evaluate/predictions.csv")
    assert "split by segment, which leaks" in (study / "artifacts/report/index.html").read_text()


def test_a_voice_study_with_one_model_for_each_sex(tmp_path, corpus):
    overrides = ["data.positive=COVID-19", "split.separate_by=sex", "split.holdout=0.3", "jobs=1"]
    overrides += ["baselines.models=[svm_none]", "evaluate.primary=svm_none", "train.epochs=5"]
    study = run_stages(new_study(tmp_path, "voice", corpus, "segment.expect=null", *overrides))
    assert len(artifact(study, "segment/segments.csv")) > 2 * 48  # Windows cover all of each.
    assert metrics(study, "classification")["svm_none"]["recordings"] == 16
    assert metrics(study, "classification")["svm_none"]["auc"] > 0.8
    assert "own_block_rho" in metrics(study, "disentanglement")["age"]
    with pytest.raises(UserError, match=r"Choose one of: .*agedr_nn/F, .*agedr_nn/M"):
        load_model(study / "artifacts/export/agedr_nn")
    embedded = load_model(study / "artifacts/export/agedr_nn/F").embed(
        corpus.parent / "audio/0.wav"
    )
    assert {"beta_7", "sex_3", "age_3"} < set(embedded)


def test_each_group_gets_a_model_that_says_whom_it_is_for(tmp_path, corpus):
    long_name = "Больница " * 30 + "1"
    rows = pd.read_csv(corpus).assign(ward=[long_name] * 28 + ["east"] * 20)
    rows["path"] = [corpus.parent / path for path in rows["path"]]
    rows.to_csv(tmp_path / "t.csv", index=False)
    overrides = SVM_ONLY
    study = new_study(
        tmp_path / "s", "cough", tmp_path / "t.csv", "split.separate_by=ward", *overrides
    )
    models = {f: load_model(f) for f in (run_stages(study) / "artifacts/export/svm").iterdir()}
    cards = {model.card["group"]: model.card["cross_validation"] for model in models.values()}
    assert {group: card["subjects"] for group, card in cards.items()} == {long_name: 28, "east": 20}
    scores = artifact(study, "evaluate/predictions.csv").query("model == 'svm'")
    east = scores[scores["subject"].isin(rows["subject"][28:])]
    assert cards["east"]["accuracy"] == pytest.approx((east["label"] == east["prediction"]).mean())

    folder = study / "artifacts/export/svm/east"
    assert (
        "ward = east" in command("medsound", "predict", "--model", folder, rows["path"][0]).stderr
    )
    new = write_corpus(tmp_path / "new", 12, first_seed=1000).assign(
        ward=["East"] * 8 + ["west"] * 4
    )
    new.to_csv(tmp_path / "new/t.csv", index=False)
    result = models[folder].validate(tmp_path / "new/t.csv")
    assert result.metrics["recordings"] == 8
    assert result.exclusions["reason"].tolist() == ["not in the model's group"] * 4


def test_three_classes_without_agedr(tmp_path, corpus):
    rows = pd.read_csv(corpus)
    rows.loc[(rows["label"] == "healthy") & (rows["cough_type"] == "wet"), "label"] = "bronchitis"
    rows.assign(path=[corpus.parent / path for path in rows["path"]]).to_excel(
        tmp_path / "t.xlsx", index=False
    )
    overrides = [*SVM_ONLY, "data.positive=COVID-19"]
    study = run_stages(new_study(tmp_path / "study", "cough", tmp_path / "t.xlsx", *overrides))
    assert list(metrics(study, "classification")) == ["svm", "covariates", "channel"]
    assert metrics(study, "classification")["svm"]["auc"] > 0.8
    assert not (study / "artifacts/features/features.npy").exists()
    scores = artifact(study, "evaluate/predictions.csv").filter(like="score_")
    assert (scores.shape[1], scores.sum(axis=1).tolist()) == (3, pytest.approx([1] * 144))


@pytest.mark.parametrize("rate", [8000, 16000, 22050, 50000])
@pytest.mark.parametrize("name", ["whisper", "wav2vec2", "stable", "ast"])
def test_an_encoders_graph_gives_its_features_from_samples(encoders, name, rate):
    sounds = [
        resample(cough(seed), 48000, rate)[rate * 31 // 100 :][: rate - 7] for seed in range(3)
    ]
    extractor = make_extractor("encoder", rate, {"name": str(encoders / name), "layers": 1})
    features = extractor([Clip(sound, slice(None)) for sound in sounds])
    assert features.shape == (3, 2 * 2 * 16)
    assert run(extractor.graph(rate - 7), np.array(sounds[:1])) == pytest.approx(
        features[:1], abs=1e-3
    )
    assert extractor([Clip(sounds[1], slice(None))]) == pytest.approx(features[1:2], abs=1e-3)


def test_stock_networks_take_pretrained_weights_from_a_folder(tmp_path):
    sources = {
        stock.Ast: transformers.ASTModel(transformers.ASTConfig(**stock.SMALL_AST)),
        stock.MobileNet: transformers.MobileNetV2Model(
            transformers.MobileNetV2Config(depth_multiplier=0.35)
        ),
    }
    for kind, source in sources.items():
        source.save_pretrained(tmp_path / kind.__name__)
        settings = stock.StockSettings(pretrained=str(tmp_path / kind.__name__))
        network = kind.create([128, 64], 2, settings, 0)
        assert network(torch.randn(3, 128, 64)).shape == (3, 2)
        ours, theirs = (
            max(body.parameters(), key=lambda w: (w.ndim == 4, w.numel()))
            for body in (network.body, source)
        )
        assert torch.equal(ours, theirs)
    with pytest.raises(UserError, match="it is a mobilenet_v2 model"):
        stock.Ast.create([128, 64], 2, settings, 0)
