"""The named measures, on sounds whose answers are known, and beside Praat's own."""

import re
import sys

import numpy as np
import parselmouth
import pytest
from parselmouth.praat import call

from medsound.features.named import MEASURES, RECORDING, VOICE
from medsound.manuscript.measures import legal_name
from medsound.runner.measuring import measure_sound

RATE = 16000


def vowel(jitter, shimmer, noise):
    """Pulses at 150 Hz that ring at 700 Hz, for 1.5 s."""
    rng, seconds = np.random.default_rng(0), np.arange(24000) / RATE
    sound = rng.normal(0, noise, len(seconds))
    for onset in np.cumsum(rng.normal(1, jitter, 230) / 150) - 0.02:
        since = (seconds - onset).clip(0)
        sound += rng.normal(1, shimmer) * np.exp(-500 * since) * np.sin(2 * np.pi * 700 * since)
    return (0.3 * (sound - sound.mean())).astype(np.float32)


@pytest.mark.parametrize("roughness", [(0.002, 0.01, 0.005), (0.01, 0.06, 0.04)])
def test_a_voice_measures_as_in_praat_with_its_standard_settings(roughness):
    samples = vowel(*roughness)
    found, sound = measure_sound(samples, RATE, RATE), parselmouth.Sound(samples, RATE)
    pulses, limits = call(sound, "To PointProcess (periodic, cc)", 75, 600), (0, 0, 1e-4, 0.02, 1.3)
    call(spectrum := sound.to_spectrum(), "Filter (pass Hann band)", 20, 0.45 * RATE, 1)
    praats = {
        "f0_mean_hz": call(sound.to_pitch(), "Get mean", 0, 0, "Hertz"),
        "jitter_local_pct": 100 * call(pulses, "Get jitter (local)", *limits),
        "jitter_abs_us": 1e6 * call(pulses, "Get jitter (local, absolute)", *limits),
        "shimmer_local_pct": 100 * call([sound, pulses], "Get shimmer (local)", *limits, 1.6),
        "shimmer_local_db": call([sound, pulses], "Get shimmer (local_dB)", *limits, 1.6),
        "centroid_hz": spectrum.get_centre_of_gravity(),
    }
    assert {name: found[name] for name in praats} == pytest.approx(praats, rel=0.02)
    harmonicity = call(sound.to_harmonicity_cc(), "Get mean", 0, 0)
    assert found["hnr_db"] == pytest.approx(harmonicity, abs=0.7)
    assert found["f0_median_hz"] == pytest.approx(150, abs=1)
    assert set(VOICE) <= set(found) <= set(MEASURES) - set(RECORDING)


@pytest.mark.parametrize("beats", [50, 75, 130])
def test_a_heart_has_its_rate_and_no_octave_that_its_file_lacks(beats):
    seconds, period = np.arange(5 * RATE) / RATE, 60 / beats
    thumps = sum(
        size * np.exp(-(((seconds % period - at * period) / 0.015) ** 2))
        for at, size in ((0.1, 1), (0.45, 0.6))
    )
    noise = np.random.default_rng(0).normal(0, 0.01, len(seconds))
    found = measure_sound(np.float32(thumps * np.sin(377 * seconds) + noise), RATE, 2000)
    assert found["rhythm_per_min"] == pytest.approx(beats, abs=1)
    assert found["peak_hz"] == pytest.approx(60, abs=8)
    assert "octave_500hz_db" in found
    assert "octave_2000hz_db" not in found


def test_a_burst_has_its_rise_and_decay_at_any_gain():
    seconds = np.arange(RATE) / RATE
    levels_db = np.interp(seconds, [0.1, 0.2, 0.8], [-40, 0, -60])
    burst = np.float32(10 ** (levels_db / 20) * np.sin(2 * np.pi * 1000 * seconds))
    found = measure_sound(burst, RATE, 44100)
    assert found["rise_ms"] == pytest.approx(55, abs=10)
    assert found["decay_ms"] == pytest.approx(200, abs=15)
    assert found["octave_1000hz_db"] == pytest.approx(0, abs=0.01)
    assert measure_sound(burst / 64, RATE, 44100) == pytest.approx(found, rel=1e-3, nan_ok=True)


def test_odd_sounds_have_what_can_be_measured():
    assert measure_sound(np.zeros(4000, np.float32), RATE, RATE) == {}
    assert "centroid_hz" in measure_sound(vowel(0, 0, 0.1)[:300], RATE, RATE)


def test_without_praat_the_other_measures_remain(monkeypatch):
    monkeypatch.setitem(sys.modules, "parselmouth", None)
    found = measure_sound(vowel(0, 0, 0.01), RATE, RATE)
    assert "centroid_hz" in found
    assert not set(VOICE) & set(found)


def test_every_name_is_legal_in_r_and_spss():
    names = list(MEASURES)
    for name in ("Âge (years)", "2nd visit", "with", "возраст", "性別", "hnr_db", "x" * 99, "TRUE"):
        names.append(legal_name(name, names))
    assert all(re.fullmatch("[a-z][a-z0-9_]{0,63}(?<!_)", name) for name in names)
    assert len(set(names)) == len(names)
    assert names[len(MEASURES) :][:3] == ["age_years", "x_2nd_visit", "x_with"]
