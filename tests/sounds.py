"""Generated vowels and heart sounds, and sounds that are neither. All are at `RATE`."""

import numpy as np
from scipy import signal

RATE = 16000


def seconds(length_s):
    return np.arange(round(length_s * RATE)) / RATE


def wavering(rng, times, speed_hz=12):
    """A smooth random curve of about unit spread."""
    knots = np.arange(0, times[-1] + 1, 1 / speed_hz)
    return np.interp(times, knots, rng.standard_normal(len(knots)))


def recorded(rng, sound):
    return np.float32(0.5 * sound / abs(sound).max() + rng.normal(0, 3e-4, len(sound)))


def vowel(seed, hoarseness=0.1, length_s=1.5):
    """Pulses and breath through the formants of an /a/."""
    rng, times = np.random.default_rng(seed), seconds(length_s)
    pitch_hz = rng.uniform(100, 260) * (1 + 0.03 * hoarseness * wavering(rng, times))
    sound = signal.sawtooth(2 * np.pi * np.cumsum(pitch_hz) / RATE)
    sound = sound * (1 + 0.03 * wavering(rng, times)) + hoarseness * rng.normal(0, 1, len(times))
    formants = [signal.iirpeak(hz * rng.uniform(0.9, 1.1), 6, RATE) for hz in (700, 1200)]
    return recorded(rng, sum(signal.lfilter(*formant, sound) for formant in formants))


def heart(seed, murmur=0.0, length_s=6):
    """Two thuds a beat over a rumble, with a murmur between them."""
    rng, times = np.random.default_rng(seed), seconds(length_s)
    in_beat = times % rng.uniform(0.55, 1.1)

    def swell(at_s, width_s, band_hz):
        band = signal.butter(2, band_hz, "band", fs=RATE, output="sos")
        noise = signal.sosfilt(band, rng.standard_normal(len(times)))
        return noise / noise.std() * np.exp(-(((in_beat - at_s) / width_s) ** 2))

    thuds = swell(0.08, 0.03, (30, 90)) + 0.7 * swell(0.38, 0.025, (40, 120))
    return recorded(
        rng, thuds + murmur * swell(0.23, 0.07, (100, 350)) + swell(0, 99, (20, 60)) / 30
    )


def strangers():
    rng, times = np.random.default_rng(0), seconds(4)
    noise = rng.standard_normal(len(times))
    syllables = [vowel(n, length_s=0.25) * np.hanning(RATE // 4) ** 2 for n in range(16)]
    sounds = {
        "noise": noise,
        "hum": sum(np.sin(2 * np.pi * 50 * n * times) / n for n in range(1, 6)),
        "tone": np.sin(2 * np.pi * 440 * times),
        "claps": noise * np.exp(-(times % 0.7) / 0.03),
        "syllables": np.concatenate(syllables),
    }
    return {name: recorded(rng, sound) for name, sound in sounds.items()}
