"""Nothing that is damaged, out of date or only failed once is taken from `.cache/`."""

import contextlib
import fcntl
import shutil

import pandas as pd
import pytest
from helpers import artifact, new_study, run_stages, set_param, write_corpus

from medsound.audio import recording
from medsound.config import paths
from medsound.errors import UserError
from medsound.features.weights import pretrained_source
from medsound.files import is_sealed, read_json, recall, remember, write_json


@pytest.fixture
def small(tmp_path):
    write_corpus(tmp_path / "data", 12)
    return new_study(tmp_path / "study", "cough", tmp_path / "data/recordings.csv", "jobs=1")


def outputs(study):
    names = ["segment/audio.json", "segment/segments.csv", "features/features.npy"]
    return [(study / "artifacts" / name).read_bytes() for name in names]


@pytest.mark.parametrize(
    "damage",
    [
        lambda content: content[: len(content) // 2],
        lambda content: b"",
        lambda content: content[:40] + bytes(len(content) - 40),
    ],
    ids=["cut", "emptied", "zeroed"],
)
def test_damaged_entries_are_made_again(small, damage):
    expected = outputs(run_stages(small, last="features"))
    entries = [file for file in (small / ".cache").rglob("*") if file.is_file()]
    entries.remove(small / ".cache/lock")
    assert len(entries) > 12
    for entry in entries:
        entry.write_bytes(damage(entry.read_bytes()))
    assert outputs(run_stages(small, last="features")) == expected
    assert all(map(is_sealed, entries))


def test_audio_that_the_cache_lost_is_decoded_again_by_the_stage_that_needs_it(small):
    expected = outputs(run_stages(small, last="features"))
    shutil.rmtree(small / ".cache")
    assert outputs(run_stages(small, "features", "features")) == expected


def test_audio_that_no_longer_gives_the_studys_segments_stops_the_run(small):
    audio = read_json(file := run_stages(small, last="pad") / paths.AUDIO)
    audio["entries"][3][1][0] += 1
    write_json(file, audio)
    with pytest.raises(UserError, match="other segments"):
        run_stages(small, "features", "features")


def cached(study):
    return {file for file in (study / ".cache").glob("*/**/*") if file.is_file()}


@pytest.mark.parametrize(
    ("key", "value", "new"),
    [("segment.margin_s", 0.05, 13), ("pad.samples", 32000, 1), ("features.logmel.bands", 64, 1)],
)
def test_the_cache_sheds_what_other_params_made(small, key, value, new):
    before = cached(run_stages(small, last="features"))
    set_param(small, key, value)
    after = cached(run_stages(small, last="features"))
    assert (len(after - before), len(before - after)) == (new, new)


def test_a_recording_that_leaves_the_table_leaves_the_cache(small, tmp_path):
    run_stages(small, last="segment")
    pd.read_csv(table := tmp_path / "data/recordings.csv")[1:].to_csv(table, index=False)
    assert len(list(run_stages(small, last="segment").glob(".cache/segments/*/*"))) == 11


def test_nothing_is_shed_while_another_run_uses_the_cache(small):
    before = cached(run_stages(small, last="features"))
    set_param(small, "segment.margin_s", 0.05)
    with (small / ".cache/lock").open() as lock:
        fcntl.flock(lock, fcntl.LOCK_SH)
        assert before < cached(run_stages(small, last="features"))


def test_only_a_whole_entry_is_recalled(tmp_path):
    remember(entry := tmp_path / "entry", {"a": [1]})
    assert recall(entry) == {"a": [1]}
    entry.write_bytes(entry.read_bytes().replace(b"1", b"2", 1))
    assert recall(entry) is recall(tmp_path / "absent") is None


@pytest.mark.parametrize("failure", [MemoryError(), OSError(5, "Input/output error")])
def test_a_passing_failure_stops_the_run_and_is_not_kept(small, monkeypatch, failure):
    def failing(*_):
        raise failure

    with monkeypatch.context() as patch, pytest.raises(UserError, match="just now"):
        patch.setattr(recording, "find_events", failing)
        run_stages(small, last="segment")
    assert len(artifact(run_stages(small, last="split"), "split/folds.csv")) == 12


def test_a_file_that_is_away_after_the_scan_is_not_excluded(small, tmp_path):
    run_stages(small, last="filter")
    away = (tmp_path / "data/audio/3.wav").rename(tmp_path / "away")
    with pytest.raises(UserError, match="went away"):
        run_stages(small, "segment", "segment")
    away.rename(tmp_path / "data/audio/3.wav")
    assert len(artifact(run_stages(small, last="split"), "split/folds.csv")) == 12


@pytest.mark.parametrize("param", ["features.encoder.name", "baselines.ast.pretrained"])
def test_new_weights_in_a_relative_folder_rerun_their_model_only(
    tmp_path, corpus, monkeypatch, param
):
    study = new_study(
        tmp_path / "s", "cough", corpus, "baselines.models=[encoder,ast]", f"{param}=w"
    )
    (study / "w").mkdir()
    # A queued experiment runs in a copy that lacks the folder.
    copy = shutil.copytree(study, tmp_path / "copy", ignore=shutil.ignore_patterns("w"))
    monkeypatch.setenv("DVC_ROOT", str(study))

    def fingerprints(weights):
        (study / "w/model.safetensors").write_text(weights)
        files = (run_stages(copy, last="scan") / "artifacts/scan/code").iterdir()
        return pd.Series({file.name: file.read_text() for file in files}).sort_index()

    changed = fingerprints("old") != fingerprints("new")
    assert list(changed.index[changed]) == [f"baseline-{param.split('.')[1]}"]
    with contextlib.chdir(copy):
        assert list(pretrained_source("w").values()) == [str(study / "w")]


def test_a_hub_revision_can_be_pinned():
    assert list(pretrained_source("openai/whisper-tiny@169d4a4").values()) == [
        "openai/whisper-tiny",
        "169d4a4",
    ]
