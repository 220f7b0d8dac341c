import numpy as np
import pytest
from helpers import cough
from scipy.signal import fftconvolve, lfilter

from medsound.audio.channels import channels_differ
from medsound.audio.decode import decode

RATE = 48000
COUGH = cough(0)
PHASE = 2 * np.pi * 140 * np.arange(len(COUGH)) / RATE
NOISE = np.random.default_rng(0).normal(0, 1, (2, len(COUGH)))
# The opening of the vocal folds, and the vowel that two formants make of it.
GLOTTIS = 0.3 * sum(np.sin(k * PHASE) / k**2 for k in range(1, 30))
VOWEL = np.diff(GLOTTIS, prepend=0)
for hz in (700, 1200):
    VOWEL = lfilter([1], [1, -2 * 0.994 * np.cos(2 * np.pi * hz / RATE), 0.994**2], VOWEL)
VOWEL *= 0.3 / abs(VOWEL).max()


def with_echoes(sound, seed):
    response = np.random.default_rng(seed).normal(0, 1, 9600) * np.exp(-np.arange(9600) / 2000)
    return sound + 0.4 * fftconvolve(sound, response / np.linalg.norm(response))[: len(sound)]


def differ(*channels):
    return channels_differ(np.array(channels, np.float32), RATE)


SECOND_MICROPHONES = {
    "a copy": lambda x: x,
    "weaker": lambda x: x / 8,
    "inverted": lambda x: -x,
    "later": lambda x: np.roll(x, 300),
    "with an offset": lambda x: x + 0.2,
    "noisier": lambda x: x + 0.1 * x.std() * NOISE[0],
    "further away": lambda x: with_echoes(x, 1) / 2,
    "silent": lambda x: 0 * x,
    "only hiss": lambda x: 0.1 * x.std() * NOISE[0],
}


@pytest.mark.parametrize("sound", [COUGH, VOWEL], ids=["cough", "vowel"])
@pytest.mark.parametrize("name", SECOND_MICROPHONES)
def test_ordinary_stereo_is_one_sound(sound, name):
    second = SECOND_MICROPHONES[name](sound)
    assert not differ(sound, second)
    assert not differ(second, sound)


@pytest.mark.parametrize("gain", [0.1, 1, 10])
@pytest.mark.parametrize("glottis", [GLOTTIS, 0.2 * np.sign(GLOTTIS)], ids=["smooth", "square"])
def test_an_electroglottograph_is_another_signal(glottis, gain):
    assert differ(VOWEL, gain * glottis)
    assert differ(gain * glottis, VOWEL, VOWEL)


def test_unrelated_sounds_differ():
    assert differ(COUGH, np.resize(cough(1), len(COUGH)) / 3)
    assert differ(COUGH, VOWEL)
    assert differ(*NOISE)


def test_real_stereo_from_phones_is_one_sound(real_data):
    files = [f for f in (real_data / "coughvid").iterdir() if f.suffix in (".webm", ".ogg")]
    verdicts = [channels_differ(*found) for found in map(decode, files) if len(found[0]) > 1]
    assert (len(verdicts), sum(verdicts)) == (21, 1)  # That one holds a hum, and no cough.
