from dataclasses import asdict

import librosa
import numpy as np
import pytest
import scipy.signal
from helpers import DEFAULTS, cough

from medsound.audio.pad import Clip, pad
from medsound.audio.resampling import resample
from medsound.features import acoustic, profile
from medsound.features.extractor import make_extractor
from medsound.features.lpc import cepstra, line_spectral_pairs, lpc

RATE = acoustic.RATE
POLES = np.array([0.9 * np.exp(0.5j), 0.8 * np.exp(1.6j)])
POLES = np.concatenate([POLES, POLES.conj()])
FILTER = np.poly(POLES).real


@pytest.mark.parametrize("length", [9000, 40000])
def test_log_mel_equals_librosas(length):
    clip = pad(resample(cough(1), 48000, 22050)[5000:][:length], DEFAULTS.pad, 22050)
    (ours,) = make_extractor("logmel", 22050, asdict(DEFAULTS.features.logmel))([clip])
    power = librosa.feature.melspectrogram(y=clip.samples, sr=22050, win_length=512, hop_length=512)
    assert ours.shape == (128, 64)
    assert abs(ours - librosa.power_to_db(power, ref=np.max)).max() < 0.05


def test_stft_equals_librosas():
    samples = np.random.default_rng(0).normal(size=62500).astype(np.float32)
    (ours,) = make_extractor("stft", 50000, {})([Clip(samples, slice(None))])
    spectra = librosa.stft(samples, n_fft=1024, hop_length=250, win_length=500, window="hamming")
    assert ours.shape == (513, 250)
    assert (
        abs(ours - librosa.amplitude_to_db(abs(spectra[:, :250]), ref=np.max, top_db=100)).max()
        < 0.05
    )


def measure(samples):
    return make_extractor("acoustic", RATE, {}).measure(samples.astype(np.float32))


def vowel(periods, amplitudes):
    since = np.arange(2 * RATE)[:, None] / RATE - np.cumsum(periods)
    return 0.3 * (np.exp(-((since / 0.0012) ** 2)) * np.cos(2 * np.pi * 500 * since)) @ amplitudes


def wavering(spread):
    return 1 + spread * np.random.default_rng(0).uniform(-1, 1, 250)


def perturbation(values, width):
    """The mean distance from the mean of `width` neighbours, over the mean."""
    local = np.convolve(values, np.ones(width) / width, "valid")
    return abs(values[width // 2 : -(width // 2)] - local).mean() / values.mean()


@pytest.mark.parametrize("spread", [0.005, 0.02])
def test_pitch_and_jitter(spread):
    periods = wavering(spread) / 125
    found, change = measure(vowel(periods, np.ones(250))), abs(np.diff(periods)).mean()
    expected = {
        "pitch": 125,
        "jitter local": change * 125,
        "jitter local, absolute": change,
        "jitter rap": perturbation(periods, 3),
        "jitter ppq5": perturbation(periods, 5),
    }
    assert {k: np.exp(found[f"log {k}"]) for k in expected} == pytest.approx(expected, rel=0.05)


@pytest.mark.parametrize("spread", [0.03, 0.1])
def test_shimmer(spread):
    peaks = wavering(spread)
    found = measure(vowel(np.full(250, 1 / 125), peaks))
    expected = {
        "local": abs(np.diff(peaks)).mean(),
        "local_dB": abs(np.diff(20 * np.log10(peaks))).mean(),
        **{f"apq{width}": perturbation(peaks, width) for width in (3, 5, 11)},
    }
    assert {k: np.exp(found[f"log shimmer {k}"]) for k in expected} == pytest.approx(
        expected, rel=0.05
    )


def profile_of(samples, rate=RATE):
    return make_extractor("profile", rate, {})([Clip(samples.astype(np.float32), slice(None))])[0]


def test_the_profile_ignores_gain_and_hum():
    seconds = np.arange(2 * RATE) / RATE
    voice = vowel(wavering(0.01) / 125, np.ones(250)) + np.random.default_rng(0).normal(
        0, 0.003, 2 * RATE
    )
    clean = profile_of(voice)
    assert profile_of(voice / 10) == pytest.approx(clean, abs=0.01)
    hummed = profile_of(voice + 0.003 * np.sin(2 * np.pi * 50 * seconds))
    assert hummed[:96] == pytest.approx(clean[:96], abs=0.5)
    assert np.exp(clean[-profile.PITCH_MEASURES]) == pytest.approx(125, rel=0.01)


@pytest.mark.parametrize(("hz", "band"), [(5, 0), (28, 2)])
def test_the_profile_finds_a_known_swing_in_level(hz, band):
    seconds = np.arange(2 * RATE) / RATE
    sound = np.random.default_rng(0).normal(size=2 * RATE) * (
        1 + 0.7 * np.sin(2 * np.pi * hz * seconds)
    )
    assert profile.modulation_spectra(sound, RATE)[-1].argmax() == band


def test_the_profile_finds_a_known_tremor_and_share_of_noise():
    seconds = np.arange(2 * RATE) / RATE
    pitch = 150 * (1 + 0.02 * np.sin(2 * np.pi * 6 * seconds))
    steadiness = profile.pitch_steadiness(np.sin(2 * np.pi * np.cumsum(pitch) / RATE))
    assert steadiness[-8:].argmax() == 3  # 5 to 8 Hz
    assert np.exp(steadiness[4]) == pytest.approx(0.02, rel=0.1)

    hz = np.fft.rfftfreq(2048, 1 / RATE)
    tone = abs(np.fft.rfft(np.sin(2 * np.pi * 200 * seconds[:2048]) * np.hanning(2048))) ** 2
    noise = 0.1 * tone.sum() / np.count_nonzero((hz >= 70) & (hz < 179)) * np.ones(len(hz))
    quiet, noisy = (profile.band_noisiness((tone + n * noise)[None], RATE)[1] for n in (1e-6, 1))
    assert np.exp(quiet) < 0.01 < 0.05 < np.exp(noisy)


def test_crossings_and_energy_of_a_tone():
    found = measure(0.5 * np.sin(2 * np.pi * 500 * np.arange(RATE) / RATE + 0.1))
    assert len(found) == 89
    assert found["zcr0_mean"] == pytest.approx(1000 / RATE, rel=0.04)
    assert found["energy0_mean"] == pytest.approx(10 * np.log10(0.125), abs=0.01)
    assert found["energy_range"] < 0.01


def test_mfccs_equal_librosas():
    samples = np.random.default_rng(0).normal(size=RATE)
    samples = scipy.signal.lfilter([1], FILTER, samples - samples.mean()) / 50
    power = librosa.feature.melspectrogram(
        y=samples, sr=RATE, n_fft=1024, win_length=512, hop_length=320, window=np.hamming, n_mels=40
    )
    expected = librosa.feature.mfcc(S=librosa.power_to_db(power[:, 1:-1], ref=np.max), n_mfcc=13)
    found = measure(samples)
    assert [found[f"mfcc{i}_mean"] for i in range(13)] == pytest.approx(expected.mean(1), abs=0.02)


def test_noise_has_no_jitter_and_does_not_fail():
    assert np.isnan(measure(np.random.default_rng(0).normal(size=RATE // 5))["log jitter local"])


def test_linear_prediction_recovers_an_all_pole_filter():
    found = lpc(abs(1 / np.fft.rfft(FILTER, 1024))[None] ** 2, order=4)
    assert found[0] == pytest.approx(FILTER, abs=1e-4)
    assert cepstra(found)[0] == pytest.approx(
        [(POLES**n).sum().real / n for n in (1, 2, 3, 4)], abs=1e-3
    )


def test_line_spectral_pairs():
    assert line_spectral_pairs(np.eye(1, 5))[0] == pytest.approx(np.pi * np.arange(1, 5) / 5)
    angles = line_spectral_pairs(FILTER[None])[0]
    phases = np.angle(np.polyval(FILTER, np.exp(1j * angles)) * np.exp(-1.5j * angles))
    assert np.sin(2 * phases) == pytest.approx(0, abs=1e-6)  # a root of P or of Q
    assert angles[0] < 0.5 < angles[1] < angles[2] < 1.6 < angles[3]
