"""An exported model's guard, and its scores for each segment."""

import io
import json
import sys
from dataclasses import asdict

import numpy as np
import pandas as pd
import pytest
from helpers import SVM_ONLY, artifact, command, cough, encode, new_study, run_stages
from sounds import RATE, heart, strangers, vowel

from medsound import Model
from medsound.audio import decode
from medsound.audio.resampling import resample
from medsound.audio.traits import measure_traits
from medsound.inference import parts, reading
from medsound.inference.guard import NARROW, UNLIKE, Guard


def write_vowels(folder, seeds, extra=()):
    sounds = [vowel(seed, hoarseness=(0.1, 0.5)[seed % 2]) for seed in seeds] + list(extra)
    files = [encode(folder / f"{n}.wav", sound, RATE).name for n, sound in enumerate(sounds)]
    labels = [("healthy", "ill")[n % 2] for n in range(len(files))]
    table = pd.DataFrame({"path": files, "label": labels, "subject": files})
    table.to_csv(folder / "t.csv", index=False)
    return folder / "t.csv"


def narrowed(samples):
    return resample(resample(samples, RATE, 4000), 4000, RATE)


@pytest.fixture(scope="module")
def vowels(tmp_path_factory):
    """A study without `segment.expect`. The last of its recordings is of a hum."""
    folder = tmp_path_factory.mktemp("vowels")
    table = write_vowels(folder, range(30), [strangers()["hum"]])
    overrides = ["segment.expect=null", "segment.method=windows", "segment.sample_rate=16000"]
    overrides += ["pad.samples=20000", "features.logmel.max_hz=null", "jobs=1", *SVM_ONLY]
    run_stages(new_study(folder / "study", "voice", table, *overrides), last="export")
    return folder


@pytest.fixture(scope="module")
def voice_model(vowels):
    return Model(vowels / "study/artifacts/export/svm")


@pytest.fixture(scope="module")
def cough_model(study):
    return Model(study / "artifacts/export/agedr_svm")


def traits(sounds):
    return np.array([measure_traits(sound, RATE, [(0, len(sound))]) for sound in sounds])


def test_other_sounds_get_a_reason_and_no_score(tmp_path, voice_model):
    sounds = strangers() | {"heart": heart(0), "narrow": narrowed(vowel(99)), "new": vowel(99)}
    sounds["hum"] = sounds["hum"] / 2
    found = voice_model.predict([encode(tmp_path / n, s, RATE) for n, s in sounds.items()])
    assert found["problem"].str.split(":").str[0].tolist() == [UNLIKE] * 6 + [NARROW, ""]
    assert found["score"].notna().tolist() == [False] * 7 + [True]
    assert found["score"].iloc[-1] == voice_model.predict(tmp_path / "new")["score"][0]


def test_every_training_recording_is_scored(vowels, voice_model):
    assert voice_model.predict(vowels / "t.csv")["score"].count() == 31


def test_validate_reports_the_distance_and_what_was_turned_away(tmp_path, voice_model):
    near = voice_model.validate(write_vowels(tmp_path, range(100, 110)))
    table = write_vowels(tmp_path, range(100, 110), [strangers()["tone"], narrowed(vowel(100))])
    far = voice_model.validate(table)
    assert far.exclusions["reason"].tolist() == [UNLIKE, NARROW]
    assert far.subjects.equals(near.subjects)
    assert near.metrics["distance"] < min(0.3, far.metrics["distance"])
    assert near.metrics["training_distance"] == voice_model.card["guard"]["training_distance"]
    assert (far.per_recording["distance"] > 1).tolist() == [False] * 10 + [True, False]


def test_a_guard_of_several_kinds_of_recording_knows_them_all_and_no_person():
    known = traits([*map(vowel, range(12)), *map(heart, range(12))])
    guard = Guard.fit(known, np.arange(24) % 12, RATE / 2)
    assert not any(map(guard.objection, traits([vowel(50), heart(50)])))
    assert guard.objection(traits([strangers()["tone"]])[0])[0] == UNLIKE
    assert Guard.from_dict(json.loads(json.dumps(asdict(guard), allow_nan=False))) == guard
    # The lowest person moves the end of a range by only a tenth as much as they move.
    moved = known.copy()
    moved[known[:, 0].argmin(), 0] -= 1
    low = Guard.fit(moved, np.arange(24) % 12, RATE / 2).ranges["change"].low
    assert guard.ranges["change"].low - low == pytest.approx(0.1, abs=0.02)


def test_the_bandwidth_that_is_needed_follows_the_training_sound_and_the_features():
    wide, narrow = (traits(f(vowel(n)) for n in range(6)) for f in (np.copy, narrowed))
    people = np.arange(6)
    assert Guard.fit(wide, people, RATE / 2).objection(narrow[0])[0] == NARROW
    assert not Guard.fit(wide, people, 2000).objection(narrow[0])
    assert not any(map(Guard.fit(narrow, people, RATE / 2).objection, [*wide, *narrow]))


def test_predict_imports_nothing_heavy(corpus, cough_model):
    blocked = ["torch", "sklearn", "pandas", "scipy"]
    program = f"import sys; sys.modules.update(dict.fromkeys({blocked}))"
    arguments = ["predict", "--per-segment", "--model", cough_model.folder]
    program += "; from medsound.cli import main; main()"
    done = command(sys.executable, "-c", program, *arguments, corpus.parent / "audio/3.wav")
    found = pd.read_csv(io.StringIO(done.stdout))
    assert list(found) == ["path", "start_s", "end_s", "score", "prediction", "problem"]
    assert found["score"].count() > 1


def test_segments_are_the_studys_and_their_logits_average_to_the_recordings(
    study, corpus, cough_model
):
    files = [corpus.parent / "audio/3.wav", "absent.wav", corpus.parent / "audio/4.wav"]
    found, whole = cough_model.predict(files, per_segment=True), cough_model.predict(files)
    stored = artifact(study, "segment/segments.csv").query(
        "recording in ['audio/3.wav', 'audio/4.wav']"
    )
    times = ["start_s", "end_s"]
    assert found[times].dropna().to_numpy().tolist() == stored[times].to_numpy().tolist()
    assert found["problem"][found["score"].isna()].tolist() == ["file not found"]
    logits = np.log(found["score"] / (1 - found["score"])).groupby(found["path"], sort=False).mean()
    assert list(1 / (1 + np.exp(-logits))) == pytest.approx(list(whole["score"]), nan_ok=True)


def test_a_table_gives_the_segments_of_its_stretches(tmp_path, voice_model):
    encode(tmp_path / "a.wav", vowel(99, length_s=5), RATE)
    (tmp_path / "t.csv").write_text("path,subject,start_s,end_s\na.wav,p,2.5,5\n,q,,\n")
    found = voice_model.predict(tmp_path / "t.csv", per_segment=True)
    assert found.iloc[[0, 3], :4].to_numpy().tolist() == [
        ["a.wav", "p", 2.5, 3.3],
        ["a.wav", "p", 4.2, 5],
    ]
    assert found["problem"].str.endswith("no path").tolist() == [False] * 4 + [True]


def test_long_files_are_held_one_at_a_time_and_keep_their_scores(monkeypatch, corpus, cough_model):
    files = [corpus.parent / f"audio/{n}.wav" for n in range(6)]
    together = cough_model.predict(files)
    monkeypatch.setattr(reading, "SAMPLES_IN_BATCH", 90000)
    assert 0 < len(cough_model.reader([(file, None) for file in files]).recordings) < 6
    pd.testing.assert_frame_equal(cough_model.predict(files), together, atol=1e-5)


@pytest.mark.parametrize("tail_s", [0, 0.5, 9])
def test_a_recording_that_is_too_long_gives_each_cough_once(
    tmp_path, monkeypatch, cough_model, tail_s
):
    bouts = [0.5 * sound / abs(sound).max() for sound in map(cough, range(8))]
    pause, tail = np.zeros(16 * 48000), np.zeros(round(tail_s * 48000))
    file = encode(tmp_path / "night.wav", np.concatenate([*bouts[:4], pause, *bouts[4:], tail]))
    whole = cough_model.predict(file, per_segment=True)
    monkeypatch.setattr(decode, "MAX_DURATION_S", 10)
    monkeypatch.setattr(parts, "PART_S", 4)
    monkeypatch.setattr(parts, "OVERLAP_S", 1)
    assert cough_model.predict(file)["problem"][0].startswith("too long")
    found = cough_model.predict(file, per_segment=True)
    scored, silent = found.dropna(subset="score"), found[found["problem"] == "silent"]
    assert list(scored["start_s"]) == pytest.approx(list(whole["start_s"]), abs=0.05)
    assert set((silent["end_s"] - silent["start_s"]).iloc[:2]) == {4}
