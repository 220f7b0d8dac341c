"""The traits of a sound, and `segment.expect`."""

import numpy as np
import pytest
from helpers import changed, encode
from sounds import RATE, heart, strangers, vowel

from medsound.audio.recording import read_recording
from medsound.audio.resampling import resample
from medsound.audio.traits import Traits, measure_traits

REASONS = {"vowel": "not a sustained vowel", "heart": "not a heart sound"}
OWN = {
    "vowel": [vowel(0), vowel(1, length_s=0.4), vowel(2, hoarseness=1.5), vowel(3, length_s=40)],
    "heart": [heart(0), heart(1, murmur=2), heart(2, length_s=3), heart(3, length_s=40)],
}


def traits_of(samples, rate=RATE):
    return Traits(*measure_traits(np.float32(samples), rate, [(0, len(samples))]))


@pytest.mark.parametrize("rate", [2000, 8000, 50000])
@pytest.mark.parametrize(("kind", "other"), [("vowel", "heart"), ("heart", "vowel")])
def test_only_the_expected_kind_is_kept(tmp_path, kind, other, rate):
    values = {"method": "windows", "require_cough": False, "sample_rate": rate, "expect": kind}

    def read(samples):
        return read_recording(
            encode(tmp_path / "a.wav", samples, RATE), changed("segment", **values)
        )

    assert [read(samples).problem for samples in OWN[kind]] == [""] * 4
    for name, samples in (strangers() | {other: OWN[other][0]}).items():
        found = read(samples)
        assert (found.problem, found.segments, found.descriptions) == (REASONS[kind], [], {}), name
        assert found.detail.startswith("it")


def test_traits_ignore_the_gain_and_the_rate():
    plain = traits_of(samples := vowel(0))
    assert traits_of(samples * 1e6) == pytest.approx(plain, abs=0.01)
    assert traits_of(resample(samples, RATE, 44100), 44100)[:-2] == pytest.approx(
        plain[:-2], abs=0.05
    )


@pytest.mark.parametrize("through", [4000, 8000, 11025])
def test_bandwidth_is_that_of_the_content_even_with_clicks_and_rounding(through):
    samples = resample(resample(vowel(0), RATE, through), through, 48000)
    samples[::24000] = 1
    assert traits_of(np.rint(samples * 2**15), 48000).bandwidth_hz == pytest.approx(
        through / 2, 0.1
    )


@pytest.mark.parametrize("rate", [2000, 96000])
@pytest.mark.parametrize("length_s", [0.05, 0.1, 0.41, 1.7])
def test_traits_are_numbers_for_any_sound(rate, length_s):
    steps = np.arange(round(length_s * rate))
    for samples in (steps * 0, steps == 3, steps % 2, steps * 0 + 1, steps > len(steps) / 2):
        with np.errstate(divide="raise", invalid="raise"):
            assert np.isfinite(traits_of(samples, rate)).all()
