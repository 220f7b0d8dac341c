"""Known differences to plant in real recordings, in the channel or in the person.

A plant is a function `(samples, rate, strength, rng) -> samples`, where the strength is 1, 2 or 3
and `rng` varies the difference from one recording to the next. Plant at the pool's own rate, and
pass the result through `as_stored`, as you do the recordings that you leave alone.

The kinds were split into two halves before any measure was written. Develop on DEVELOPMENT only.
"""

import io
import itertools
from pathlib import Path

import av
import numpy as np
import pandas as pd
import planting_person as person
from planting_person import by_strength, filtered, noise, rms
from scipy import ndimage, signal

from medsound.audio.mono import read_samples
from medsound.audio.recording import find_events
from medsound.audio.resampling import resample
from medsound.config.schema import Segment
from medsound.errors import UnusableAudio

# For each pool: its folder, the rate to plant at, and how a study would segment it.
POOLS = {
    "cough": ("coughvid", 22050, Segment("silence", 22050, 0.1, 40, 20, True)),
    "vowel": ("svd", 50000, Segment("whole", 50000, 0, 40, 20, False)),
    "narrow_vowel": ("voiced", 8000, Segment("whole", 8000, 0, 40, 20, False)),
    "heart": ("heart", 2000, Segment("whole", 8000, 0, 40, 20, False)),
}
STETHOSCOPE_RATE = 4000  # At this rate or under, the filters are tuned to heart sounds.


def load_pool(name, data, size, longest_s=6):
    """Up to `size` usable recordings, of different people where the corpus says who they are."""
    folder, rate, settings = POOLS[name]
    folder = Path(data) / folder
    if name == "cough":
        paths = sorted(folder.glob("*.webm"))
    else:
        table = pd.read_csv(folder / "recordings.csv").sample(frac=1, random_state=0)
        table = table.drop_duplicates("speaker") if "speaker" in table else table
        paths = [folder / path for path in table["path"]]

    def usable():
        for path in paths:
            try:
                samples = read_samples(path, rate, "mix")[: longest_s * rate]
                find_events(resample(samples, rate, settings.sample_rate), settings)
            except UnusableAudio:
                continue
            yield samples

    return list(itertools.islice(usable(), size))


def as_stored(samples):
    """Rounded to 16 bits, and turned down only as far as is needed to fit."""
    return (np.round(samples / max(1, abs(samples).max()) * 32767) / 32767).astype(np.float32)


def _add(samples, other, strength, rng, levels_db=(-40, -28, -16)):
    level_db = by_strength(strength, *levels_db) + rng.normal(0, 3)
    return samples + other * rms(samples) / rms(other) * 10 ** (level_db / 20)


def _tones(samples, rate, hz, amplitudes, rng):
    turns = 2 * np.pi * hz * np.arange(len(samples)) / rate
    return sum(a * np.sin(n * turns + rng.uniform(0, 7)) for n, a in enumerate(amplitudes, 1))


def _tuned_hz(rate, rng, air_hz, chest_hz):
    """A frequency that suits the kind of sound, a little different in each recording."""
    hz = chest_hz if rate <= STETHOSCOPE_RATE else air_hz * min(1, rate / 16000)
    return hz * rng.lognormal(0, 0.04)


def _envelope(samples, rate, span_s):
    power = ndimage.uniform_filter1d(np.square(samples, dtype=float), round(span_s * rate))
    return np.sqrt(np.maximum(power, 1e-14))


def hum_50(samples, rate, strength, rng):
    hum = _tones(samples, rate, rng.normal(50, 0.05), [1, 0.3, 0.4], rng)
    return _add(samples, hum, strength, rng)


def hum_60(samples, rate, strength, rng):
    """A buzz, whose harmonics are as strong as its fundamental."""
    hum = _tones(samples, rate, rng.normal(60, 0.05), rng.uniform(0.3, 1, 7), rng)
    return _add(samples, hum, strength, rng)


def whine(samples, rate, strength, rng):
    tone = _tones(samples, rate, _tuned_hz(rate, rng, 3100, 430), [1], rng)
    return _add(samples, tone, strength, rng)


def white_noise(samples, rate, strength, rng):
    return _add(samples, rng.standard_normal(len(samples)), strength, rng)


def pink_noise(samples, rate, strength, rng):
    pink = noise(len(samples), rate, lambda hz: np.maximum(hz, 20) ** -0.5, rng)
    return _add(samples, pink, strength, rng)


def rumble(samples, rate, strength, rng):
    corner_hz = rng.uniform(50, 110)
    low = noise(len(samples), rate, lambda hz: 1 / (1 + (hz / corner_hz) ** 3), rng)
    return _add(samples, low, strength, rng, (-30, -20, -10))


def band_limit(samples, rate, strength, rng):
    hz = _tuned_hz(rate, rng, *by_strength(strength, (7000, 600), (5000, 400), (3400, 250)))
    return signal.sosfilt(signal.butter(8, min(hz, 0.48 * rate), fs=rate, output="sos"), samples)


def high_pass(samples, rate, strength, rng):
    air_hz, chest_hz = by_strength(strength, (100, 25), (200, 45), (350, 80))
    hz = (chest_hz if rate <= STETHOSCOPE_RATE else air_hz) * rng.lognormal(0, 0.1)
    return signal.sosfilt(signal.butter(2, hz, "highpass", fs=rate, output="sos"), samples)


def resonance(samples, rate, strength, rng):
    """A microphone's peak, which colours the background as much as the sound."""
    centre_hz, gain_db = _tuned_hz(rate, rng, 2800, 180), by_strength(strength, 5, 10, 16)
    return filtered(samples, rate, lambda hz: person.bump(hz, centre_hz, 0.2, gain_db))


def _through_codec(samples, rate, codec, container, codec_rate, bit_rate):
    buffer = io.BytesIO()
    given = resample(as_stored(samples), rate, codec_rate)
    with av.open(buffer, "w", format=container) as file:
        stream = file.add_stream(codec, rate=codec_rate, layout="mono")
        stream.bit_rate = bit_rate
        frame = av.AudioFrame.from_ndarray(given[None], format="flt", layout="mono")
        frame.sample_rate = codec_rate
        file.mux([*stream.encode(frame), *stream.encode(None)])
    buffer.seek(0)
    with av.open(buffer) as file:
        frames = list(file.decode(audio=0))
    decoded = np.concatenate([frame.to_ndarray()[0] for frame in frames])
    return resample(decoded, frames[0].sample_rate, rate)[: len(samples)]


def mp3(samples, rate, strength, rng):
    codec_rate = 8000 if rate <= 8000 else 22050 if rate <= 24000 else 48000
    kbits = {8000: (24, 16, 8), 22050: (48, 24, 16), 48000: (96, 56, 32)}[codec_rate]
    bit_rate = 1000 * by_strength(strength, *kbits)
    return _through_codec(samples, rate, "libmp3lame", "mp3", codec_rate, bit_rate)


def opus(samples, rate, strength, rng):
    bit_rate = round(by_strength(strength, 24000, 12000, 7000) * rng.uniform(0.9, 1.1))
    return _through_codec(
        samples, rate, "libopus", "ogg", 8000 if rate <= 8000 else 48000, bit_rate
    )


def room(samples, rate, strength, rng):
    decay_s = by_strength(strength, 0.2, 0.45, 0.9) * rng.lognormal(0, 0.15)
    seconds = np.arange(round(decay_s * rate)) / rate
    response = rng.standard_normal(len(seconds)) * 10 ** (-3 * seconds / decay_s)
    response *= by_strength(strength, 0.5, 1, 2) / np.linalg.norm(response)
    response[0] = 1
    heard = signal.fftconvolve(samples, response)[: len(samples)]
    return heard * rms(samples) / rms(heard)


def echo(samples, rate, strength, rng):
    delay = round(rng.uniform(0.02, 0.09) * rate)
    return samples + by_strength(strength, 0.2, 0.45, 0.8) * np.pad(samples, (delay, 0))[:-delay]


def gain(samples, rate, strength, rng):
    return samples * 10 ** ((rng.normal(0, 2) - by_strength(strength, 6, 14, 26)) / 20)


def gain_control(samples, rate, strength, rng):
    """A compressor that lifts what is quiet by up to 30 dB, and keeps the peak."""
    envelope = _envelope(samples, rate, rng.uniform(0.05, 0.15))
    lift = np.maximum(envelope / envelope.max(), 0.03) ** -by_strength(strength, 0.3, 0.6, 0.9)
    lifted = samples * ndimage.uniform_filter1d(lift, round(0.02 * rate))
    return lifted * abs(samples).max() / abs(lifted).max()


def noise_gate(samples, rate, strength, rng):
    envelope = _envelope(samples, rate, 0.02)
    threshold_db = by_strength(strength, -40, -28, -18) + rng.normal(0, 2)
    is_open = envelope > envelope.max() * 10 ** (threshold_db / 20)
    opening = ndimage.uniform_filter1d(is_open.astype(float), round(0.01 * rate))
    return samples * np.maximum(opening, by_strength(strength, 0.2, 0.05, 0))


def clipping(samples, rate, strength, rng):
    """Clipped ahead of the recorder, so that it never reaches full scale in the file."""
    limit = abs(samples).max() * by_strength(strength, 0.55, 0.3, 0.12) * rng.lognormal(0, 0.15)
    clipped = np.clip(samples, -limit, limit)
    return clipped * min(rms(samples) / rms(clipped), 0.95 / limit)


def quantisation(samples, rate, strength, rng):
    step = abs(samples).max() * 2.0 ** (1 - by_strength(strength, 10, 8, 6)) * rng.uniform(0.7, 1.4)
    return np.round(samples / step) * step


DEVELOPMENT = {
    "channel": [
        *(hum_50, white_noise, rumble, band_limit, resonance),
        *(mp3, room, gain_control, clipping),
    ],
    "cough": [person.cough_resonance, person.breaths, person.longer_coughs],
    "vowel": [person.breathiness, person.tremor],
    "heart": [person.systolic_murmur, person.irregular_rhythm],
}
REPORT = {
    "channel": [hum_60, pink_noise, whine, high_pass, opus, echo, gain, noise_gate, quantisation],
    "cough": [person.wheeze, person.wet_coughs],
    "vowel": [person.jitter, person.formant_shift, person.subharmonics],
    "heart": [person.third_sound, person.split_sound, person.diastolic_murmur],
}
