"""Generated sounds that are no coughs. Each is a function `(rate, rng) -> samples`.

The demo's coughs play no part in training, here or elsewhere.
"""

import io
import subprocess
import wave

import numpy as np
from planting_person import bump, filtered, noise, rms

from medsound.audio.resampling import resample

LANGUAGES = ["en-us", "en-gb", "de", "fr", "es", "it", "ru", "pl", "nl", "tr", "hi", "ar", "sv"]
VOICES = ["m1", "m2", "m3", "m4", "m7", "f1", "f2", "f3", "f4", "f5", "klatt", "klatt2", "croak"]
ONSETS = ["", *"bdfghklmnprstvz", "h", "k", "t", "ch", "sh", "st", "kr", "tr", "th"]
VOWELS = [*"aeiou", "a", "ai", "ou", "ee"]
CODAS = ["", "", "", *"fklmnpst", "st", "ks", "sh"]


def log_uniform(rng, low, high, size=None):
    return np.exp(rng.uniform(np.log(low), np.log(high), size))


def colour(rng, depth_db=15):
    """A random spectrum: a slope and some broad peaks and valleys, as gains by frequency."""
    slope, count = rng.uniform(-0.08, 0.03) * depth_db, rng.integers(1, 5)
    peaks = np.c_[
        log_uniform(rng, 100, 4000, count),
        log_uniform(rng, 0.15, 1, count),
        rng.uniform(-depth_db, depth_db, count),
    ]
    grid = np.geomspace(40, 12000, 200)
    gains = grid**slope * np.prod([bump(grid, *peak) for peak in peaks], axis=0)
    return lambda hz: np.interp(hz, grid, gains)


def words(rate, rng):
    """A number, a laugh or a few invented syllables, spoken by the program espeak-ng."""
    syllables = ["".join(map(rng.choice, (ONSETS, VOWELS, CODAS))) for _ in range(4)]
    laugh = f"h{rng.choice(VOWELS)}, " * rng.integers(1, 5)
    text = rng.choice([str(rng.integers(13)), syllables[0], ". ".join(syllables), laugh])
    voice = f"{rng.choice(LANGUAGES)}+{rng.choice(VOICES)}"
    speed, pitch = str(rng.integers(130, 260)), str(rng.integers(15, 90))
    command = ["espeak-ng", "--stdout", "-v", voice, "-s", speed, "-p", pitch, text]
    spoken = subprocess.run(command, capture_output=True, check=True).stdout
    with wave.open(io.BytesIO(spoken)) as file:
        pcm = np.frombuffer(file.readframes(len(spoken)), "<i2")
        return resample(pcm.astype(np.float32), file.getframerate(), rate)


def bang(rate, rng):
    """A door, a knock, a clap or a dropped thing: one blow or a few, with noise and ringing."""
    decay_s = log_uniform(rng, 0.01, 0.35)
    seconds = _seconds(rate, 6 * decay_s + 0.05)
    sound = noise(len(seconds), rate, colour(rng), rng) * np.exp(-seconds / decay_s)
    crack = noise(len(seconds), rate, colour(rng), rng)
    sound += (
        crack * np.exp(-seconds / (decay_s * rng.uniform(0.05, 0.6))) * log_uniform(rng, 0.1, 5)
    )
    ringing = log_uniform(rng, 0.03, 10)
    for hz in log_uniform(rng, 60, 3800, rng.integers(0, 10)):
        fading = np.exp(-seconds / (decay_s * rng.uniform(0.2, 1.3)))
        sound += ringing * rng.random() * np.sin(2 * np.pi * hz * seconds) * fading
    blows = np.zeros(len(sound) + rate // 3)
    for delay in [0, *rng.integers(0, rate // 3, rng.choice([0, 0, 0, 1, 2, 6]))]:
        blows[delay:][: len(sound)] += sound * (log_uniform(rng, 0.1, 1.5) if delay else 1)
    return np.trim_zeros(blows)


def note(rate, rng):
    """A beep, a bell, or a note or chord of an instrument."""
    seconds = _seconds(rate, log_uniform(rng, 0.15, 1.5))
    sound, stretch = np.zeros(len(seconds)), rng.choice([1, 1, rng.uniform(1, 1.5)])
    for pitch_hz in log_uniform(rng, 60, 2500, rng.choice([1, 1, 2, 3])):
        for number in range(1, rng.choice([2, 6, 20])):
            if (hz := pitch_hz * number**stretch) < rate / 2:
                sound += rng.random() / number * np.sin(2 * np.pi * hz * seconds)
    return sound * envelope(len(sound), rate, rng)


def call(rate, rng):
    """An animal's call, a squeak or a shout: pulses whose pitch glides, through resonances."""
    seconds = _seconds(rate, log_uniform(rng, 0.15, 0.9))
    glide = np.polyval(rng.normal(0, 0.25, 3), np.linspace(-1, 1, len(seconds)))
    pitch_hz = log_uniform(rng, 25, 1200) * np.exp(glide + rng.normal(0, 0.03, len(seconds)))
    pulses = np.diff(np.floor(np.cumsum(pitch_hz) / rate), prepend=-1)
    breath = rng.normal(0, rms(pulses) * log_uniform(rng, 0.01, 0.4), len(pulses))
    return filtered(pulses + breath, rate, colour(rng, 22)) * envelope(len(pulses), rate, rng)


def rush(rate, rng):
    """Noise that swells or is switched on and off: a breath, a spray, a brush or a passing car."""
    length = round(log_uniform(rng, 0.2, 2) * rate)
    shape = np.hanning(length) ** rng.choice([0, 0.5, 1, 2])
    return noise(length, rate, colour(rng), rng) * shape


def envelope(length, rate, rng):
    """A rise, a decay and a release of random lengths."""
    seconds = np.arange(length) / rate
    rise = np.minimum(seconds / log_uniform(rng, 0.002, 0.1), 1)
    release = np.minimum(seconds[::-1] / log_uniform(rng, 0.01, 0.2), 1)
    return rise * release * np.exp(-rng.uniform(0, 4) * seconds / seconds[-1])


def repeated(make, rate, rng):
    """One to five sounds from `make`, alike or not, with pauses between them."""
    sound, alike, pause_s = make(rate, rng), rng.random() < 0.5, log_uniform(rng, 0.05, 0.8)
    parts = [np.zeros(rate // 4)]
    for _ in range(rng.integers(1, 6)):
        pause = np.zeros(round(pause_s * rng.uniform(0.7, 1.3) * rate))
        parts += [sound / rms(sound) * rng.uniform(0.5, 1), pause]
        sound = sound if alike else make(rate, rng)
    return np.concatenate([*parts, np.zeros(rate // 4)])


def _seconds(rate, length_s):
    return np.arange(round(length_s * rate)) / rate
