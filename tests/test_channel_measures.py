"""The channel's measures, on generated sounds whose channel is known."""

import functools
import tracemalloc

import numpy as np
import pytest
from scipy import signal, stats
from sklearn.metrics import roc_auc_score

from medsound.audio.segment import silence
from medsound.channel.columns import BANDS_HZ, COLUMNS, WIDTH
from medsound.channel.differences import background_spectra, describe_difference
from medsound.channel.measures import measure_channel
from medsound.channel.parts import PHRASES, deaf_parts, kind_of_sound
from medsound.estimators.classical.channel_model import ChannelTrees
from medsound.estimators.examples import Examples
from medsound.estimators.run import Run

RATE = 16000
SECONDS = np.arange(3 * RATE) / RATE
PEOPLE = 10  # in each class
ILL = np.arange(2 * PEOPLE) < PEOPLE
METHODS = {"events": "silence", "voice": "whole", "heart": "whole"}


def band(samples, low_hz, high_hz, order=6):
    return signal.sosfilt(
        signal.butter(order, [low_hz, high_hz], "band", fs=RATE, output="sos"), samples
    )


def hiss(rng):
    return rng.standard_normal(len(SECONDS))


def bursts(starts_s, length_s):
    envelope, burst = np.zeros(2 * len(SECONDS)), np.hanning(round(length_s * RATE))
    for start in np.round(np.array(starts_s) * RATE).astype(int):
        envelope[start : start + len(burst)] += burst
    return envelope[: len(SECONDS)]


def coughs(rng, ill):
    """The ill cough for longer, and breathe in between."""
    sound = 0.1 * band(hiss(rng), 150, 7800) * bursts([0.4, 1.7], 0.5 if ill else 0.3)
    return sound + ill * 0.01 * band(hiss(rng), 400, 2500) * bursts([1.1, 2.3], 0.5)


def voice(rng, ill):
    """The ill have a low, breathy voice with a tremor."""
    tremor = ill * np.sin(2 * np.pi * 5 * SECONDS)
    pitch_hz = (100 if ill else 200) * rng.uniform(0.95, 1.05) * (1 + 0.02 * tremor)
    turns = 2 * np.pi * np.cumsum(pitch_hz) / RATE
    sound = sum(0.03 * np.sin(n * turns) / n**0.5 for n in range(1, 13)) * (1 + 0.2 * tremor)
    return sound + ill * 0.01 * band(hiss(rng), 1000, 4000, order=2)


def heart(rng, ill):
    """The ill have a faster heart, with a murmur in systole."""
    beats_s = np.cumsum(rng.normal(0.7 if ill else 0.9, 0.02, 5)) - 0.5
    sounds = np.sin(2 * np.pi * 60 * SECONDS) * bursts([*beats_s, *(beats_s + 0.28)], 0.08)
    return 0.2 * sounds + ill * 0.1 * band(hiss(rng), 100, 350) * bursts(beats_s + 0.05, 0.25)


SOUNDS = {"events": coughs, "voice": voice, "heart": heart}


def measured(samples, method="silence"):
    samples = samples.astype(np.float32)
    if method == "whole":
        return measure_channel(samples, RATE, [(0, len(samples))])
    return measure_channel(samples, RATE, silence(samples, RATE, range_db=40, dip_db=20))


@functools.cache
def people(kind, *, seed, ill=False, channel=None):
    rows, rng = [], np.random.default_rng(seed)
    for _ in range(PEOPLE):
        sound = SOUNDS[kind](rng, ill) + hiss(rng) * 10 ** rng.uniform(-4, -3.3)
        sound = channel(sound, rng) if channel else sound
        rows.append(measured(sound * 10 ** rng.uniform(-0.4, 0), METHODS[kind]))
    return rows


def study(kind, **difference):
    """The rows of `ILL`, which differ in the person or in the channel, and then the others."""
    return np.array(people(kind, seed=1, **difference) + people(kind, seed=2))


def hum(samples, rng):
    return samples + 0.002 * np.sin(2 * np.pi * 50 * SECONDS)


def whine(samples, rng):
    return samples + 0.002 * np.sin(2 * np.pi * 5000 * SECONDS)


def rumble(samples, rng):
    return samples + 0.05 * band(hiss(rng), 10, 45)


def noisy(samples, rng):
    return samples + 0.003 * hiss(rng)


def telephone(samples, rng):
    return signal.resample(signal.resample(samples, len(samples) // 2), len(samples))


def room(samples, rng):
    response = rng.standard_normal(RATE // 4) * np.logspace(0, -3, RATE // 4)
    return signal.fftconvolve(samples, response / np.linalg.norm(response))[: len(samples)]


def clipped(samples, rng):
    return np.clip(3 * samples, samples.min(), samples.max())


def gated(samples, rng):
    return samples * (signal.fftconvolve(abs(samples), np.ones(160) / 160, "same") > 0.003)


def p_value(measures, columns):
    """Of the column that differs most between the ill and the well, allowing for their number."""
    values = np.nan_to_num(measures[:, columns], nan=np.inf)
    test = stats.mannwhitneyu(values[ILL], values[~ILL], method="asymptotic")
    return np.nan_to_num(test.pvalue, nan=1).min() * len(columns)


@pytest.mark.parametrize("kind", SOUNDS)
def test_no_part_hears_the_person(kind):
    measures = study(kind, ill=True)
    assert kind_of_sound(measures, METHODS[kind]) == kind
    parts = deaf_parts(measures, METHODS[kind])
    assert parts and set(parts) <= set(PHRASES)
    assert p_value(measures, np.concatenate([*parts.values()])) > 0.05


@pytest.mark.parametrize(
    ("kind", "channel", "part", "words"),
    [
        ("events", hum, "mains hum", "A 50 Hz hum stands out"),
        ("events", noisy, "background", "dB louder in the ill than in the well"),
        ("events", telephone, "bandwidth", "ends at 4.0 kHz in the ill, against 8.0 kHz"),
        ("events", room, "reverberation", "stronger in the ill"),
        ("events", clipped, "clipping", "heavier in the ill"),
        ("events", gated, "gain control", "in the ill than in the well"),
        ("voice", hum, "mains hum", "more in the ill than in the well"),
        ("voice", rumble, "low band", "under 60 Hz is louder in the ill"),
        ("voice", whine, "steady tones", "between 4000 and 8000 Hz is more common in the ill"),
        ("heart", noisy, "background", "louder in the ill"),
        ("heart", room, "reverberation", "stronger in the ill"),
    ],
)
def test_the_right_part_hears_a_channel_and_says_how(kind, channel, part, words):
    measures = study(kind, channel=channel)
    columns = deaf_parts(measures, METHODS[kind])[part]
    assert p_value(measures, columns) < 0.01
    assert words in describe_difference(measures, columns, ILL)


def test_the_background_is_the_noise_that_was_added():
    rng = np.random.default_rng(0)
    measures = measured(coughs(rng, True) + 1e-4 * hiss(rng))[None]
    hz, (levels,) = background_spectra(measures, "events")
    expected_db = -80 - 10 * np.log10(RATE / 2)
    assert levels[(hz > 1000) & (hz < 7000)] == pytest.approx(expected_db, abs=1.5)
    assert np.isnan(levels[hz > 9000]).all()


def test_the_background_of_a_voice_leaves_out_the_voice():
    hz, (levels,) = background_spectra(
        measured(voice(np.random.default_rng(0), True), "whole")[None], "voice"
    )
    assert (np.diff(hz) > 0).all()
    assert (np.isfinite(levels) == (hz < 60)).all()


def test_a_class_without_pauses_is_said_to_have_none():
    measures = np.zeros((len(ILL), WIDTH), np.float32)
    measures[np.ix_(ILL, COLUMNS["pause_levels"])] = np.nan
    sentence = describe_difference(measures, COLUMNS["pause_levels"], ILL)
    assert sentence.endswith("100% of the ill, against 0% of the well.")


def test_every_measure_of_the_channel_has_a_sentence():
    measures = np.repeat(ILL[:, None], WIDTH, axis=1).astype(np.float32)
    for group in set(COLUMNS) - {"treble", "swing"}:
        assert "the ill" in describe_difference(measures, COLUMNS[group][-1:], ILL)


def test_a_level_that_hardly_varies_is_left_out():
    measures = np.zeros((len(ILL), WIDTH), np.float32)
    measures[ILL, COLUMNS["peak"][0]] = -2
    assert deaf_parts(measures, "whole") == {}
    assert list(deaf_parts(10 * measures, "whole")) == ["level"]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("rate", [2000, 4000, 8000, 11025, 22050, 50000, 96000])
def test_odd_recordings_give_a_vector_without_a_warning(rate):
    noise = np.random.default_rng(0).normal(0, 0.1, rate).astype(np.float32)
    click = np.where(np.arange(rate) == 100, noise, 0)
    for samples in (
        noise,
        noise[: rate // 10],
        noise[:9],
        0 * noise,
        0 * noise + 1,
        click,
        3e4 * noise,
    ):
        for events in ([], [(0, len(samples))], [(3, 4)]):
            vector = measure_channel(samples, rate, events)
            assert (vector.shape, vector.dtype) == ((WIDTH,), np.float32)
            assert not np.isinf(vector).any()
    floor = measure_channel(noise, rate, [])[COLUMNS["floor_levels"]]
    assert np.isfinite(floor[rate / 2 > BANDS_HZ]).all()


def test_a_long_recording_takes_little_memory():
    samples = np.zeros(1800 * 8000, np.float32)
    samples[8_000_000:8_100_000] = np.random.default_rng(0).normal(0, 0.1, 100_000)
    tracemalloc.start()
    vector = measure_channel(samples, 8000, [(8_000_000, 8_100_000)])
    _, most = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert most < samples.nbytes / 5
    assert np.isfinite(vector[COLUMNS["peak"]]).all()


def test_the_model_finds_one_telling_measure_among_a_hundred():
    rng = np.random.default_rng(0)
    truth = np.arange(400) % 2
    inputs = rng.standard_normal((400, 100)).astype(np.float32)
    inputs[:, 0] += 2.5 * truth
    inputs[rng.random(inputs.shape) < 0.03] = np.nan
    examples = Examples(inputs[:64], truth[:64], 2, np.ones(64))
    model = ChannelTrees().fit(examples, examples, Run())
    assert roc_auc_score(truth[64:], model.margins(inputs[64:])[:, 0]) > 0.9
