"""What users stored in each format still opens. Never edit a file under formats/; add one."""

import hashlib
import json
import shutil
from unittest import mock

import numpy as np
import pytest
import safetensors.numpy
from helpers import ROOT, encode, metrics, run_stages, set_param

from medsound import load_model

FORMATS = ROOT / "tests/formats"
# Each member's margins for the two recordings of `sounds`, from the release that set format 1.
MARGINS_1 = {
    "agedr_nn": [2.7148, 2.7154],
    "dacnn": [5.7675, 5.2632],
    "svm": [7.8898, 8.6064],
    "gmm": [-0.11318, -0.11207],
    "adaboost": [-183.88, -183.88],
    "aann": [-0.32419, -0.39113],
    "profile": [6.3605, 6.8165],
    "encoder": [0.18889, 0.17079],
    "wav2vec2": [0.29597, 0.3047],
    "mobilenet_v2": [1.0876, 0.97002],
    "ast": [-3.3171, -3.3005],
    "disenib": [7.5724, 7.6131],
    "ibd_sr": [1.0583, 1.0083],
}


def test_a_study_of_format_1_runs(tmp_path):
    shutil.copy(FORMATS / "study-1/pipeline.yaml", tmp_path / "dvc.yaml")
    shutil.copy(FORMATS / "study-1/params.yaml", tmp_path)
    quick = {"source.demo_recordings": 20, "split.folds": 2, "train.epochs": 1, "jobs": 1}
    for key, value in (quick | {"classify.nn_steps": 5, "baselines.models": ["svm"]}).items():
        set_param(tmp_path, key, value)
    assert metrics(run_stages(tmp_path), "classification")["svm"]["recordings"] == 20
    assert (tmp_path / "artifacts/report/index.html").exists()


def made_up(name, description):
    """A tensor from its name, type and shape alone, so that the fixture holds no weights."""
    dtype, *sizes = description.split()
    shape = tuple(map(int, sizes))
    rng = np.random.RandomState(list(name.encode()))  # its numbers are the same in every NumPy
    if dtype == "int64":
        return np.asarray(rng.randint(3, size=shape), dtype)
    values = rng.standard_normal(shape)
    if name.endswith((".npy", "shares", "variances", "running_var", "scale")):
        values = np.exp(values / 4) * (30 if name == "0.scale" else 1)
    elif len(shape) == 1:
        values = values / 10 + name.endswith("weight")
    else:
        values = values * (2 / np.prod(shape[1:])) ** 0.5
    return np.asarray(values, dtype)


def sounds(folder):
    """Two recordings, each of two noisy bursts with a pitch."""
    rng, seconds = np.random.RandomState(0), np.arange(24000) / 48000
    for hz in (140, 230):
        voiced = sum(np.sin(2 * np.pi * hz * k * seconds) / k for k in range(1, 9))
        burst = (voiced + rng.standard_normal(24000) * hz / 300) * np.exp(-6 * seconds) / 6
        samples = np.concatenate([0 * burst, burst, 0 * burst, burst[:15000], 0 * burst])
        yield encode(folder / f"{hz}.wav", samples + rng.normal(0, 1e-4, len(samples)))


@pytest.fixture(scope="module")
def model_1(tmp_path_factory):
    """An ensemble with every kind of feature, and every part but `LinearEncoder`."""
    folder, checksums = tmp_path_factory.mktemp("model-1"), {}
    for name, content in json.loads((FORMATS / "model-1.json").read_text()).items():
        (file := folder / name).parent.mkdir(parents=True, exist_ok=True)
        if file.suffix == ".json":
            file.write_text(json.dumps(content))
        elif file.suffix == ".npy":
            np.save(file, made_up(file.name, content))
        else:
            safetensors.numpy.save_file({key: made_up(key, content[key]) for key in content}, file)
        checksums[name] = hashlib.sha256(file.read_bytes()).hexdigest()[:32]
    (folder / "checksums.json").write_text(json.dumps(checksums))
    return load_model(folder)


def test_a_model_of_format_1_gives_the_scores_that_it_gave(tmp_path, model_1):
    model_1.calibration = spy = mock.Mock(wraps=model_1.calibration, slopes=[[0.1] * 13])
    scores = model_1.predict(list(sounds(tmp_path)))["score"]
    found = dict(
        zip(model_1.card["members"], spy.probabilities.call_args[0][0][:, 0].T, strict=True)
    )
    assert found == {name: pytest.approx(pair, 1e-3, 1e-3) for name, pair in MARGINS_1.items()}
    logits = 0.1 * np.sum(list(MARGINS_1.values()), axis=0)
    assert np.log(scores / (1 - scores)).tolist() == pytest.approx(logits, abs=0.01)
