"""A model of format 1 gives the scores that it gave, seen through `load_model` alone.

Every expected value comes from the released code, commit 419fc32, and must never be renewed from
later code. Never edit a file under formats/; add one. The fixtures hold no weights: they outline
each tensor, and its numbers are made up from its name.
"""

import hashlib
import json
from itertools import combinations

import numpy as np
import pytest
import safetensors.numpy
from helpers import ROOT, encode

from medsound import load_model

# One ensemble at full size, as the content or the outline of each of its files.
ENSEMBLE = json.loads((ROOT / "tests/formats/model-1.json").read_text())
# Each member's margins for the two recordings of `pair`, from the release that set format 1.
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

# Small models whose scores depend on their input. A model names its members, and a member names
# its extractor and parts. Standardisations, trees and calibrations are listed value by value.
SMALL = json.loads((ROOT / "tests/formats/model-1-small.json").read_text())
EXPECTED = json.loads((ROOT / "tests/formats/model-1-expected.json").read_text())

# These allow for another CPU's rounding. Spectrograms are float16, with steps of up to 1/16 dB.
SCORE_TOLERANCE, LATENT_TOLERANCE = 1e-3, 5e-3
VECTOR_TOLERANCE, SPECTROGRAM_TOLERANCE = 5e-3, 0.07
BATCH_NORM = ("weight", "bias", "running_mean", "running_var")


def write_bundle(folder, files):
    """`files` gives the content of each JSON, NumPy and safetensors file by its name."""
    checksums = {}
    for name, content in files.items():
        (file := folder / name).parent.mkdir(parents=True, exist_ok=True)
        if file.suffix == ".json":
            file.write_text(json.dumps(content))
        elif file.suffix == ".npy":
            np.save(file, content)
        else:
            safetensors.numpy.save_file(content, file)
        checksums[name] = hashlib.sha256(file.read_bytes()).hexdigest()[:32]
    (folder / "checksums.json").write_text(json.dumps(checksums))
    return folder


def small_tensor(name, outline, seed):
    """Its listed values, or else made-up ones of a size that lets the input through."""
    if not isinstance(outline, str):
        dtype, values = outline
        return np.array(values, dtype)
    dtype, *sizes = outline.split()
    shape, role = tuple(map(int, sizes)), name.rpartition(".")[2]
    values = np.random.RandomState([seed, *name.encode()]).standard_normal(shape)
    if role == "mean":  # Only the standardisation of a spectrogram is made up, and it is in dB.
        values = 5 * values - 40
    elif role == "scale":
        values = 20 * np.exp(values / 4)
    elif role in ("shares", "variances", "running_var"):
        values = np.exp(values / 4)
    elif role == "weight":
        values = values * (2 / np.prod(shape[1:])) ** 0.5 if shape[1:] else 1 + values / 10
    else:
        values = values / (2 if shape[1:] else 10)
    return values.astype(dtype)


def small_tensors(outlines, seed, prefix=""):
    """An outline such as "norm 16" stands for the five tensors of a batch norm."""
    tensors = {}
    for name, outline in outlines.items():
        if isinstance(outline, str) and outline.startswith("norm"):
            each = {f"{name}.{role}": outline.replace("norm", "float32") for role in BATCH_NORM}
            each[f"{name}.num_batches_tracked"] = ["int64", 1]
            tensors |= small_tensors(each, seed, prefix)
        else:
            tensors[prefix + name] = small_tensor(prefix + name, outline, seed)
    return tensors


def filter_bank(bands, bins):
    """Triangles that widen with frequency. They are not librosa's, so the stored ones count."""
    edges = np.geomspace(20, bins + 20, bands + 2) - 21
    rows = [np.interp(np.arange(bins), edges[n : n + 3], [0, 1, 0]) for n in range(bands)]
    return np.array(rows, np.float32)


def extractor_files(name):
    files = dict(SMALL["extractors"][name])
    if "mel_filters.npy" in files:
        files["mel_filters.npy"] = filter_bank(*files["mel_filters.npy"])
    if "model.safetensors" in files:
        files["model.safetensors"] = small_tensors(files["model.safetensors"], seed=0)
    return files


def scorer_files(member):
    parts, tensors = [SMALL["parts"][name] for name in member["parts"]], {}
    for index, part in enumerate(parts):
        tensors |= small_tensors(part["tensors"], member["seed"], f"{index}.")
    entries = [{"part": part["part"], "config": part["config"]} for part in parts]
    return {"scorer.json": entries, "weights.safetensors": tensors}


def small_card(name):
    model = SMALL["models"][name]
    return SMALL["card"] | SMALL["clips"][model["clips"]] | model["card"]


def small_model(folder, name):
    files = {"model.json": small_card(name), "trained_on.json": SMALL["trained_on"]}
    for title, key in zip(
        small_card(name)["members"], SMALL["models"][name]["members"], strict=True
    ):
        member = SMALL["members"][key]
        for file, content in extractor_files(member["extractor"]).items():
            files[f"{title}/extractor/{file}"] = content
        for file, content in scorer_files(member).items():
            files[f"{title}/scorer/{file}"] = content
    return load_model(write_bundle(folder, files))


def bursts(seed, rate, hz, noise, events):
    """Two seconds with a dying burst for each (start, length, gain). A pitch of 0 is unvoiced."""
    rng, seconds = np.random.RandomState(seed), np.arange(2 * rate) / rate
    phase = 2 * np.pi * hz * (seconds + np.sin(2 * np.pi * (4 + seed) * seconds) / 2000)
    sound = sum(np.sin(k * phase) / k for k in range(1, 9)) + rng.normal(0, noise, len(seconds))
    envelope = sum(
        gain
        * np.exp(-3 * (seconds - start) / length)
        * (seconds > start)
        * (seconds < start + length)
        for start, length, gain in events
    )
    return sound * envelope + rng.normal(0, 3e-4, len(seconds))


def write_recordings(folder):
    # The plain recording has a bout that is cut at its dip, and a burst that is too weak to count.
    plain = bursts(0, 48000, 140, 0.5, [(0.2, 0.4, 0.3), (0.6, 0.3, 0.3), (1.4, 0.3, 0.03)])
    offset = bursts(1, 44100, 230, 0.6, [(0.3, 0.5, 0.2), (1.2, 0.35, 0.25)]) + 0.02
    left = bursts(2, 48000, 110, 0.4, [(0.25, 0.45, 0.4)])
    right = bursts(3, 48000, 310, 0.7, [(0.3, 0.3, 0.2), (1.1, 0.6, 0.3)])
    long = bursts(4, 22050, 180, 0.45, [(0.05, 1.7, 0.3)])
    unvoiced = bursts(5, 16000, 0, 1, [(0.1, 0.3, 0.3), (0.7, 0.4, 0.2), (1.5, 0.4, 0.3)])
    return [
        encode(folder / "plain.wav", plain),
        encode(folder / "offset.wav", offset, 44100),
        encode(folder / "stereo.wav", [left, right]),
        encode(folder / "opposed.wav", [-0.9 * long, long], 22050),
        encode(folder / "unvoiced.wav", unvoiced, 16000),
    ]


def exact_noise(seed, channels):
    """16-bit noise from integers alone, so that its digest is the same on every CPU."""
    noise = np.random.RandomState(seed).randint(-100, 101, (channels, 16000))
    return noise * np.repeat([1, 200, 100, 50, 1], 3200) / 2**15


def scores_of(table):
    """Shaped (recordings, 1) for two classes, and (recordings, 1 + classes) above two."""
    return table.filter(regex="^score").to_numpy(float)


def some_features(features):
    """Of the last clip: the whole of a vector, or 60 cells from all over a spectrogram."""
    values = features[-1].astype(float).ravel()
    return values if features.ndim == 2 else np.random.RandomState(0).choice(values, 60)


def least_gap(rows):
    return min(abs(np.subtract(*two)).max() for two in combinations(rows, 2))


@pytest.fixture(scope="module")
def recordings(tmp_path_factory):
    return write_recordings(tmp_path_factory.mktemp("recordings"))


@pytest.mark.parametrize("name", SMALL["models"])
def test_a_small_model_gives_the_scores_that_it_gave(tmp_path, recordings, name):
    expected = EXPECTED["predict"][name]
    scores = np.array(expected["scores"])
    assert least_gap(scores[:, 0]) >= 10 * SCORE_TOLERANCE
    assert scores.min() > 0.05 and scores.max() < 0.95

    model = small_model(tmp_path, name)
    table = model.predict(recordings)
    assert table["problem"].tolist() == [""] * len(recordings)
    assert scores_of(table) == pytest.approx(scores, abs=SCORE_TOLERANCE)
    assert table["prediction"].tolist() == expected["predictions"]
    assert {key: model.card[key] for key in small_card(name)} == small_card(name)


@pytest.mark.parametrize("name", EXPECTED["embed"])
def test_agedr_gives_the_latents_that_it_gave(tmp_path, recordings, name):
    expected = EXPECTED["embed"][name]
    latents = np.array(expected["latents"])
    assert least_gap(latents) >= 10 * LATENT_TOLERANCE

    table = small_model(tmp_path, name).embed(recordings)
    assert table.columns.tolist() == ["path", *expected["columns"], "problem"]
    assert table[expected["columns"]].to_numpy() == pytest.approx(latents, abs=LATENT_TOLERANCE)


@pytest.mark.parametrize("name", EXPECTED["features"])
def test_a_model_is_given_the_features_that_it_was_given(tmp_path, recordings, name):
    model, expected = small_model(tmp_path, name), EXPECTED["features"][name]
    found = {file.stem: model.features(file) for file in recordings}
    assert [list(features.shape) for features in found.values()] == expected["shapes"]
    for stem, values in expected["values"].items():
        tolerance = VECTOR_TOLERANCE if found[stem].ndim == 2 else SPECTROGRAM_TOLERANCE
        assert some_features(found[stem]) == pytest.approx(
            np.array(values, float), abs=tolerance, nan_ok=True
        )


def test_a_model_that_requires_a_cough_refuses_a_steady_tone(tmp_path):
    tone = encode(tmp_path / "tone.wav", np.sin(np.arange(48000) / 20) / 2)
    table = small_model(tmp_path / "model", "agedr_nn").predict(tone)
    assert table["problem"].tolist() == ["no cough found"]


def test_validation_recognises_training_audio_in_another_container(tmp_path, recordings):
    """trained_on.json has the digests of the first two sounds, taken from 16-bit WAV files."""
    rows = ["path,label,subject"]
    for seed, (name, channels, subject) in enumerate(
        [("mono", 1, "a"), ("stereo", 2, "b"), ("other", 1, "a")]
    ):
        encode(tmp_path / f"{name}.flac", exact_noise(seed, channels), 16000, "flac", "flac", "s16")
        rows.append(f"{name}.flac,healthy,{subject}")
    for index, file in enumerate(recordings):
        (tmp_path / f"new-{index}.wav").write_bytes(file.read_bytes())
        rows.append(f"new-{index}.wav,{('healthy', 'COVID-19')[index % 2]},{index}")
    (tmp_path / "table.csv").write_text("\n".join(rows))

    result = small_model(tmp_path / "model", "svm").validate(
        tmp_path / "table.csv", subject="subject"
    )
    assert result.trained_on == ["mono.flac", "stereo.flac"]
    assert result.exclusions["recording"].tolist() == ["mono.flac", "stereo.flac", "other.flac"]
    scores = np.array(EXPECTED["predict"]["svm"]["scores"])
    assert scores_of(result.predictions) == pytest.approx(scores, abs=SCORE_TOLERANCE)


def made_up(name, description):
    """A tensor of the full-size ensemble, from its name, type and shape alone."""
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


@pytest.fixture(scope="module")
def pair(tmp_path_factory):
    """Two recordings, each of two noisy bursts with a pitch."""
    folder, files = tmp_path_factory.mktemp("pair"), []
    rng, seconds = np.random.RandomState(0), np.arange(24000) / 48000
    for hz in (140, 230):
        voiced = sum(np.sin(2 * np.pi * hz * k * seconds) / k for k in range(1, 9))
        burst = (voiced + rng.standard_normal(24000) * hz / 300) * np.exp(-6 * seconds) / 6
        samples = np.concatenate([0 * burst, burst, 0 * burst, burst[:15000], 0 * burst])
        files.append(encode(folder / f"{hz}.wav", samples + rng.normal(0, 1e-4, len(samples))))
    return files


@pytest.fixture(scope="module")
def ensemble_files():
    files = dict(ENSEMBLE)
    for name, content in ENSEMBLE.items():
        if name.endswith(".npy"):
            files[name] = made_up(name.rpartition("/")[2], content)
        elif name.endswith(".safetensors"):
            files[name] = {key: made_up(key, content[key]) for key in content}
    return files


def logits_of(folder, files, recordings):
    scores = load_model(write_bundle(folder, files)).predict(recordings)["score"]
    return np.log(scores / (1 - scores)).to_numpy()


def test_the_full_size_ensemble_gives_the_scores_that_it_gave(tmp_path, ensemble_files, pair):
    logits = 0.1 * np.sum(list(MARGINS_1.values()), axis=0)
    assert logits_of(tmp_path, ensemble_files, pair) == pytest.approx(logits, abs=0.01)


@pytest.mark.parametrize("name", MARGINS_1)
def test_a_full_size_member_gives_the_margins_that_it_gave(tmp_path, ensemble_files, pair, name):
    """Alone in a bundle, with a slope that keeps its score unsaturated, it shows its margin."""
    card, slope = ENSEMBLE["model.json"], 1 / max(1, abs(MARGINS_1[name][0]))
    calibration = card["calibration"] | {"slopes": [[slope]]}
    files = {key: value for key, value in ensemble_files.items() if key.startswith(f"{name}/")}
    files["model.json"] = card | {"members": [name], "calibration": calibration}
    files["trained_on.json"] = []
    margins = logits_of(tmp_path, files, pair) / slope
    assert margins == pytest.approx(MARGINS_1[name], rel=1e-3, abs=1e-3)
