"""The learned cough detector. It trained on none of the demo's coughs."""

import itertools
import tracemalloc

import numpy as np
import pytest
from helpers import DEFAULTS, changed, cough, encode, metrics, new_study, run_stages, write_corpus

from medsound.audio import cough as detector
from medsound.audio.levels import Normalised
from medsound.audio.mono import read_samples
from medsound.audio.patches import patches
from medsound.audio.recording import find_events, read_recording
from medsound.audio.resampling import resample
from medsound.audio.segment import silence
from medsound.corpus.synthesis import LENGTH_S, RESONANCE_HZ, RUMBLE
from medsound.errors import UnusableAudio
from medsound.runner import code
from medsound.tables import read_csv

RATE = 22050
SECONDS = np.arange(3 * RATE) / RATE
MIDDLE = (SECONDS > 1) & (SECONDS < 2)
NOISE = np.random.default_rng(0).normal(0, 0.1, len(SECONDS))
NOT_COUGHS = {
    "noise": NOISE,
    "switched noise": NOISE * MIDDLE,
    "hum": np.sin(2 * np.pi * 50 * SECONDS),
    "bell": np.sin(2 * np.pi * 880 * SECONDS) * MIDDLE * np.exp(-4 * SECONDS),
    "vowel": sum(np.sin(2 * np.pi * 140 * k * SECONDS) / k for k in range(1, 20)) * MIDDLE,
    "bang": NOISE * MIDDLE * np.exp(-10 * abs(SECONDS - 1)),
    "claps": NOISE * np.exp(-25 * (SECONDS % 0.5)),
    "click": NOISE * (abs(SECONDS - 1) < 0.005),
}


@pytest.mark.parametrize("method", ["silence", "hysteresis"])
@pytest.mark.parametrize("name", NOT_COUGHS)
def test_other_sounds_are_no_cough(name, method):
    with pytest.raises(UnusableAudio, match="no cough"):
        find_events(NOT_COUGHS[name].astype(np.float32), changed("segment", method=method))


BANG = NOT_COUGHS["bang"].astype(np.float32)


def coughs(seed, *factors, rate=RATE):
    return resample(cough(seed, *factors), 48000, rate)


@pytest.mark.parametrize("rate", [8000, 16000, 22050, 48000])
def test_each_of_the_demos_coughs_is_kept(rate):
    settings = changed("segment", sample_rate=rate)
    for seed, factors in enumerate(itertools.product(RESONANCE_HZ, RUMBLE, LENGTH_S)):
        samples = coughs(seed, *factors, rate=rate)
        assert find_events(samples, settings) == silence(samples, rate, range_db=40, dip_db=20)


def test_a_cough_cropped_tightly_is_one():
    start, end = find_events(samples := coughs(0), DEFAULTS.segment)[0]
    assert len(find_events(samples[start:end], DEFAULTS.segment)) == 1


@pytest.mark.parametrize("gain", [1e-4, 0.1, 3e4])
def test_the_gain_plays_no_part(gain):
    samples = np.concatenate([BANG, coughs(1)])
    events = silence(samples, RATE, range_db=40, dip_db=20)
    scaled = samples * np.float32(gain)
    assert detector.cough_scores(scaled, RATE, events) == pytest.approx(
        detector.cough_scores(samples, RATE, events), abs=1e-4
    )
    assert find_events(scaled, DEFAULTS.segment) == find_events(samples, DEFAULTS.segment)


def test_an_event_looks_the_same_at_any_rate():
    narrow, wide = (
        patches(Normalised(coughs(0, rate=rate)), rate, [(rate * 3 // 10, rate * 7 // 10)])[0]
        for rate in (8000, 44100)
    )
    assert (narrow[1] == wide[1]).all()
    assert np.std((narrow[0] - wide[0])[narrow[1] == 1]) < 1


def test_quiet_coughs_are_kept_and_a_bang_is_not(tmp_path):
    quiet = coughs(2) / 100
    both = encode(tmp_path / "both.wav", np.concatenate([quiet, 2 * BANG]), RATE)
    alone = read_recording(encode(tmp_path / "alone.wav", quiet, RATE), DEFAULTS.segment)
    assert np.allclose(read_recording(both, DEFAULTS.segment).events_s, alone.events_s, atol=0.05)
    # Format 1 hears the bang alone, and takes it for a cough.
    ((start_s, _),) = read_recording(both, DEFAULTS.segment, as_format_1=True).events_s
    assert start_s == pytest.approx(len(quiet) / RATE + 1, abs=0.02)


@pytest.mark.parametrize("method", ["hysteresis", "whole", "windows"])
def test_the_detector_leaves_the_events_of_other_methods_alone(method):
    samples = np.concatenate([coughs(3), 5 * BANG])
    checked, unchecked = (
        changed("segment", method=method, require_cough=on) for on in (True, False)
    )
    assert find_events(samples, checked) == find_events(samples, unchecked)


def test_many_events_take_little_memory():
    once = coughs(0, rate=8000)
    samples, settings = np.tile(once, 400), changed("segment", sample_rate=8000)
    expected = 400 * len(find_events(once, settings))
    tracemalloc.start()
    found = find_events(samples, settings)
    _, most = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert len(found) == expected
    assert most < 20e6  # All the patches at once would take more.


def test_the_weights_are_small_and_new_ones_rerun_the_stage(monkeypatch):
    assert detector.WEIGHTS.stat().st_size < 500_000
    before, digest = code.Code().digest(["medsound.audio.recording"]), code.file_digest
    monkeypatch.setattr(code, "file_digest", lambda f: "" if f == detector.WEIGHTS else digest(f))
    assert code.Code().digest(["medsound.audio.recording"]) != before


def test_each_class_has_its_share_of_exclusions(tmp_path):
    write_corpus(tmp_path, 40)
    encode(tmp_path / "audio/0.wav", BANG, RATE)
    for index in (1, 2):
        encode(tmp_path / f"audio/{index}.wav", 0 * BANG, RATE)
    study = new_study(tmp_path / "study", "cough", tmp_path / "recordings.csv")
    found = metrics(run_stages(study, last="segment"), "segment")
    assert found["excluded_share_per_class"] == {"COVID-19": 0.1, "healthy": 0.05}
    assert found["no_cough_share_per_class"] == {"COVID-19": 0.05, "healthy": 0}


def test_real_coughs_that_it_did_not_train_on_are_found(real_data):
    uuids = sorted(set(read_csv(real_data / "coughvid-tables/cough_boundaries.csv")["uuid"]))[1::2]
    files = [next((real_data / "coughvid").glob(f"{uuid}.*")) for uuid in uuids]
    sounds = (read_samples(file, RATE, "mix") for file in files)
    assert np.mean([bool(detector.coughs(x, RATE, range_db=40, dip_db=20)) for x in sounds]) >= 0.97
