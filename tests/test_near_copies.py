"""Copies that no digest shows, and sounds that are merely alike."""

import numpy as np
import pandas as pd
import pytest
from helpers import SVM_ONLY, artifact, cough, encode, metrics, new_study, run_stages, write_corpus

from medsound import load_model
from medsound.audio.descriptions import NO_DESCRIPTION, load_descriptions, save_descriptions
from medsound.audio.fingerprint import RATE, fingerprint
from medsound.audio.matching import find_matches
from medsound.audio.mono import read_samples
from medsound.audio.resampling import resample
from medsound.corpus.copies import CONFLICT
from medsound.protocol.near_copies import find_near_copies


def seconds(length):
    return np.arange(round(length * RATE)) / RATE


def noise(seed, length, level):
    return np.random.default_rng(seed).normal(0, level, round(length * RATE))


def coughs(seed):
    return resample(cough(seed), 48000, RATE)


def vowel(seed):
    """Everyone has the same pitch, vibrato and timbre, and breath of their own."""
    phase = 2 * np.pi * 140 * seconds(2) + 0.5 * np.sin(2 * np.pi * 5 * seconds(2))
    return sum(np.sin(k * phase) / k for k in range(1, 25)) / 4 + noise(seed, 2, 0.01)


def heart(seed):
    """Everyone has the same beat, 75 times a minute, and a little noise of their own."""
    beat = np.convolve(noise(999, 0.8, 1), np.hanning(40), "same") * np.exp(-8 * seconds(0.8))
    return np.tile(beat, 8) / 20 + np.convolve(noise(seed, 6.4, 0.002), np.hanning(12), "same")


def matches(*sounds):
    return find_matches([fingerprint(sound.astype(np.float32), RATE) for sound in sounds])


@pytest.mark.parametrize("sound", [coughs, vowel, heart])
@pytest.mark.parametrize(
    ("rate", "codec", "container"),
    [(11025, "pcm_s16le", "wav"), (44100, "libmp3lame", "mp3"), (48000, "libopus", "ogg")],
)
def test_a_quieter_piece_is_found_in_any_format(tmp_path, sound, rate, codec, container):
    piece = resample(sound(1)[4050:] / 4, RATE, rate)
    copy = read_samples(encode(tmp_path / "copy", piece, rate, codec, container), RATE)
    (match,) = matches(sound(0), sound(1), sound(2), copy)
    assert match[:3] == (1, 3, pytest.approx(4050 / RATE, abs=0.02))


def test_pieces_match_their_whole_without_its_loudest_moment_and_not_each_other():
    parts = [coughs(0) / 10, coughs(1), coughs(2) / 10]
    assert [m[:2] for m in matches(np.concatenate(parts), *parts)] == [(0, 1), (0, 2), (0, 3)]


def test_each_of_several_copies_is_paired_with_each():
    assert len(matches(*(coughs(0) * gain for gain in (1, 0.5, 0.25, 0.125, 0.0625)))) == 10


BEEP = np.pad(0.9 * np.sin(2 * np.pi * 1000 * seconds(0.5)), RATE // 4)
BEEPS = np.tile(np.pad(0.9 * np.sin(2 * np.pi * 1000 * seconds(0.15)), 800), 3)
JINGLE = noise(99, 0.8, 0.1)
HUM = sum(np.sin(2 * np.pi * 50 * k * seconds(12) + k * k) / k for k in range(1, 40)) / 50
ALIKE = {
    "coughs": coughs,
    "one pitch": vowel,
    "one rate": heart,
    "silence": lambda seed: np.pad(coughs(seed), 3 * RATE),
    "hum": lambda seed: HUM + np.pad(coughs(seed), (seed * 2000, len(HUM)))[: len(HUM)],
    "hum alone": lambda seed: HUM + noise(seed, 12, 1e-4),
    "beep first": lambda seed: np.concatenate([BEEP, coughs(seed) / 30]),
    "beep at either end": lambda seed: np.concatenate([BEEP, coughs(seed), BEEP]),
    "three beeps": lambda seed: np.concatenate([BEEPS, coughs(seed)[2400:4400] / 30]),
    "jingle": lambda seed: np.concatenate([JINGLE, coughs(seed)[2400:4400]]),
    "beep alone": lambda seed: np.concatenate([BEEP, coughs(seed)]) if seed else BEEP,
}


@pytest.mark.parametrize("kind", ALIKE)
def test_sounds_that_are_merely_alike_do_not_match(kind):
    assert matches(*map(ALIKE[kind], range(12))) == []


def test_silent_and_short_sounds_match_nothing():
    assert matches() == matches(np.zeros(RATE), np.zeros(RATE), *[noise(0, 0.1, 1)] * 2) == []


def test_the_order_of_rows_plays_no_part():
    sounds = [coughs(0), coughs(0)[3000:], coughs(1), coughs(1)[:-3000], coughs(2)]
    prints = [fingerprint(sound, RATE) for sound in sounds]
    quality = pd.DataFrame({"recording": list("abcde"), "audio_digest": list("31425")})
    forward, _ = find_near_copies(quality, prints)
    backward, _ = find_near_copies(quality[::-1], prints[::-1])
    assert len(forward) == 2
    assert forward.to_numpy().tolist() == backward.to_numpy().tolist()


def test_descriptions_of_any_length_come_back(tmp_path):
    arrays = [NO_DESCRIPTION, np.ones((3, 2), np.uint32), np.zeros((1, 2), np.uint32)]
    save_descriptions(tmp_path, "some", arrays)
    loaded = load_descriptions(tmp_path, "some")
    assert [array.tolist() for array in loaded] == [array.tolist() for array in arrays]
    assert loaded[1].dtype == np.uint32


def add_rows(folder, sounds):
    for name, (samples, _) in sounds.items():
        encode(folder / name, samples)
    rows = [(name, label, f"who-{name}") for name, (_, label) in sounds.items()]
    return pd.DataFrame(rows, columns=["path", "label", "subject"])


@pytest.fixture(scope="module")
def copied(tmp_path_factory):
    """A study with a near copy under its original's label, and one under the other label."""
    folder = tmp_path_factory.mktemp("copied")
    copies = {
        "same.wav": (cough(0, "COVID-19")[5000:] / 2, "COVID-19"),
        "other.wav": (cough(1)[5000:], "COVID-19"),
    }
    table = pd.concat([write_corpus(folder, 20), add_rows(folder, copies)])
    table[["path", "label", "subject"]].to_csv(folder / "t.csv", index=False)
    study = new_study(folder / "study", "cough", folder / "t.csv", *SVM_ONLY)
    return run_stages(study, last="export")


def test_a_study_joins_near_copies_and_excludes_those_in_conflict(copied):
    folds = artifact(copied, "split/folds.csv").set_index("recording")
    assert folds.loc["same.wav"].tolist() == folds.loc["audio/0.wav"].tolist()
    assert artifact(copied, "split/exclusions.csv").to_numpy().tolist() == [
        ["audio/1.wav", CONFLICT, "near copy of other.wav"],
        ["other.wav", CONFLICT, "near copy of audio/1.wav"],
    ]
    pairs = artifact(copied, "split/near_copies.csv")
    assert list(pairs) == ["recording", "other", "offset", "similarity"]
    assert pairs["offset"].abs().tolist() == pytest.approx([5000 / 48000] * 2, abs=0.02)
    assert metrics(copied, "split")["near_copies"] == 2


def test_validate_knows_pieces_of_training_audio_and_copies_in_its_table(copied, tmp_path):
    sounds = {
        "piece.wav": (cough(5)[10000:45000] / 3, "healthy"),
        "new.wav": (cough(100), "healthy"),
        "trimmed.wav": (cough(100)[7000:], "healthy"),
        "ill.wav": (cough(101, "COVID-19"), "COVID-19"),
    }
    add_rows(tmp_path, sounds).to_csv(tmp_path / "t.csv", index=False)
    result = load_model(copied / "artifacts/export/svm").validate(tmp_path / "t.csv")
    assert result.trained_on == ["piece.wav"]
    assert (result.metrics["recordings"], result.metrics["subjects"]) == (3, 2)
