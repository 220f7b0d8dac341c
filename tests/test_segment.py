from functools import partial

import numpy as np
import pydub.silence
import pytest
from helpers import changed, cough
from hypothesis import given
from hypothesis import strategies as st

from medsound.audio.pad import pad
from medsound.audio.resampling import resample
from medsound.audio.segment import hysteresis, silence, whole
from medsound.audio.silences import between_silences

RATE = 22050
default_silence = partial(silence, range_db=40, dip_db=20)
SEGMENTERS = [default_silence, hysteresis, partial(whole, range_db=40)]


def bursts(events_s, noise=0.0, seed=0, decay=3.0, seconds=4):
    rng = np.random.default_rng(seed)
    samples = rng.normal(0, noise, seconds * RATE)
    for start, end in events_s:
        count = int((end - start) * RATE)
        burst = rng.normal(0, 0.3, count) * np.exp(-decay * np.arange(count) / count)
        samples[int(start * RATE) :][:count] += burst
    return samples.astype(np.float32)


@pytest.mark.parametrize("noise", [0, 0.0005, 0.008])
def test_silence_finds_each_cough(noise):
    events = [(0.5, 0.9), (1.5, 1.85), (3.0, 3.5)]
    found = np.array(default_silence(bursts(events, noise), RATE)) / RATE
    assert found == pytest.approx(np.array(events), abs=0.05)


def test_silence_separates_a_bout_with_no_pause():
    events = [(0.5, 0.9), (0.9, 1.25), (1.25, 1.7)]
    found = np.array(default_silence(bursts(events), RATE)) / RATE
    assert found == pytest.approx(np.array(events), abs=0.04)


def test_silence_judges_each_sound_by_its_own_surroundings():
    quiet, bang = [(15.5, 15.9), (17.0, 17.4)], (1.0, 1.5)
    samples = bursts(quiet, 0.001, seconds=20) + 300 * bursts([bang], seconds=20)
    found = np.array(default_silence(samples, RATE)) / RATE
    assert found == pytest.approx(np.array([bang, *quiet]), abs=0.05)


def test_silence_follows_a_background_that_changes():
    events = [(2.0, 2.4), (14.0, 14.4)]
    samples = bursts(events, 0.0001, seconds=20)
    samples[6 * RATE :] += bursts([], 0.01, seconds=14)
    found = np.array(default_silence(samples, RATE)) / RATE
    assert found == pytest.approx(np.array(events), abs=0.05)


def test_silence_leaves_out_a_breath_beside_a_cough():
    samples = bursts([(0.5, 0.9)], 0.0001) + bursts([(2.0, 2.5)]) / 15
    assert len(default_silence(samples, RATE)) == 1


def test_silence_keeps_the_voiced_end_with_its_cough():
    found = np.array(default_silence(bursts([(0.5, 0.7), (0.75, 0.85)], decay=1), RATE)) / RATE
    assert found == pytest.approx(np.array([(0.5, 0.85)]), abs=0.02)


def test_whole_trims_the_ends_only():
    samples = bursts([(0.5, 1.2), (1.5, 2.5)], noise=0.0005, decay=0)
    assert np.array(whole(samples, RATE, range_db=40))[0] / RATE == pytest.approx(
        (0.5, 2.5), abs=0.03
    )
    assert whole(samples[RATE * 2 // 3 : RATE], RATE, range_db=40) == [
        (0, pytest.approx(RATE / 3, abs=221))
    ]


@given(st.integers(0, 1000), st.sampled_from([0.001, 0.1, 7.0]))
def test_silence_ignores_gain(seed, gain):
    samples = resample(cough(seed), 48000, RATE)
    assert default_silence(samples * np.float32(gain), RATE) == default_silence(samples, RATE)


@given(
    st.sampled_from(SEGMENTERS),
    st.lists(st.tuples(st.floats(0, 3), st.floats(0.01, 0.9)), max_size=5),
    st.sampled_from([0, 0.001, 0.2]),
    st.integers(1, 4 * RATE),
)
def test_events_are_ordered_and_inside_the_recording(segmenter, events, noise, length):
    samples = bursts([(start, start + span) for start, span in events], noise)[:length]
    edges = np.ravel(segmenter(samples, RATE))
    assert (np.diff([0, *edges, length]) >= 0).all()
    assert (edges[1::2] > edges[::2]).all()


@pytest.mark.parametrize("seed", range(3))
def test_hysteresis_equals_a_loop_over_samples(seed):
    samples = bursts([(0.2, 0.7), (1.0, 1.05), (1.5, 2.0)], 0.002, seed, decay=1, seconds=2) * 2
    rms, expected, start, quiet = np.sqrt(np.mean(samples**2)), [], None, 0
    for index, power in enumerate(samples**2):
        if start is None:
            start, quiet = (index if power > 2 * rms else None), 0
            continue
        quiet = quiet + 1 if power < 0.1 * rms else 0
        if quiet > 220 or index == len(samples) - 1:
            expected += [(start, index + 1)] if index + 1 - start > 0.1 * RATE else []
            start = None
    assert len(expected) == 2
    assert hysteresis(samples, RATE) == expected


def test_pad_keeps_the_middle_or_fills_both_sides():
    zeros, mirror = changed("pad", samples=6), changed("pad", samples=8, fill="mirror")
    assert pad(np.arange(10), zeros, 8000).samples.tolist() == [2, 3, 4, 5, 6, 7]
    assert pad(np.array([1, 2, 3]), zeros, 8000).samples.tolist() == [0, 1, 2, 3, 0, 0]
    clip = pad(np.array([1, 2, 3]), mirror, 8000)
    assert clip.samples.tolist() == [3, 2, 1, 2, 3, 2, 1, 2]
    assert clip.samples[clip.sound].tolist() == [1, 2, 3]


@pytest.mark.parametrize("rate", [8000, 22050, 50000])
@pytest.mark.parametrize("seed", range(4))
def test_silences_are_those_of_pydubs_own_audio(rate, seed):
    samples = resample(cough(seed), 48000, rate)[: -seed * 7 - 1]
    pcm = np.round(samples * 32767).astype(np.int16).tobytes()
    audio = pydub.AudioSegment(pcm, sample_width=2, frame_rate=rate, channels=1)
    expected = pydub.silence.detect_nonsilent(audio, 20, -45, 10)
    assert between_silences(samples, rate, 20, -45, 10) == expected != []


@pytest.mark.parametrize("block", [97, 5000])
@pytest.mark.parametrize("segmenter", SEGMENTERS)
def test_events_do_not_depend_on_the_size_of_blocks(monkeypatch, segmenter, block):
    samples = 2 * bursts([(0.2, 0.7), (1.0, 1.05), (1.5, 2.0), (3.5, 4)], 0.002, decay=1)
    expected = segmenter(samples, RATE)
    for module in ("levels", "silences"):
        monkeypatch.setattr(f"medsound.audio.{module}.BLOCK", block)
    assert segmenter(samples, RATE) == expected != []
