"""Generated sounds that no voice or heart model should score."""

import numpy as np

RATE = 48000


def coloured(rng: np.random.Generator, length: int, slope: float) -> np.ndarray:
    """Noise of unit level, whose power falls as the frequency to the power `slope`."""
    hz = np.maximum(np.fft.rfftfreq(length, 1 / RATE), 20)
    samples = np.fft.irfft(np.fft.rfft(rng.standard_normal(length)) / hz ** (slope / 2), length)
    return samples / samples.std()


def noise(rng: np.random.Generator, seconds: np.ndarray) -> np.ndarray:
    return coloured(rng, len(seconds), rng.choice([0, 1, 2]))


def harmonics(rng: np.random.Generator, seconds: np.ndarray, hz: float, count: int) -> np.ndarray:
    fall, numbers = rng.uniform(0.5, 2), np.arange(1, count + 1)[:, None]
    phases = 2 * np.pi * (numbers * hz * seconds + rng.random((count, 1)))
    return (np.sin(phases) / numbers**fall).sum(axis=0)


def hum(rng: np.random.Generator, seconds: np.ndarray) -> np.ndarray:
    return harmonics(rng, seconds, rng.choice([50, 60, 100, 120]), rng.integers(1, 12))


def tone(rng: np.random.Generator, seconds: np.ndarray) -> np.ndarray:
    return harmonics(rng, seconds, 80 * 2 ** rng.uniform(0, 5), 1)


def sweep(rng: np.random.Generator, seconds: np.ndarray) -> np.ndarray:
    hz = np.geomspace(*(50 * 2 ** rng.uniform(0, 6, 2)), len(seconds))
    return np.sin(2 * np.pi * np.cumsum(hz) / RATE)


def claps(rng: np.random.Generator, seconds: np.ndarray) -> np.ndarray:
    decay = np.exp(-(seconds % rng.uniform(0.3, 1.2)) / rng.uniform(0.008, 0.05))
    return coloured(rng, len(seconds), rng.uniform(0, 1)) * decay


def music(rng: np.random.Generator, seconds: np.ndarray) -> np.ndarray:
    """Notes or chords, plucked or held, and in half of the pieces a bass drum on each beat."""
    beat = seconds[: int(rng.uniform(0.25, 0.8) * RATE)]
    envelope = np.exp(-beat * rng.uniform(0, 6)) * np.minimum(1, (beat[-1] - beat) / 0.02)
    drum = rng.choice([0, 2]) * np.sin(2 * np.pi * 60 * beat) * np.exp(-beat / 0.05)
    chord, lowest_hz = [0, 4, 7][: rng.choice([1, 3])], rng.choice([110, 220])
    bars = [
        drum + envelope * sum(harmonics(rng, beat, root * 2 ** (n / 12), 6) for n in chord)
        for root in lowest_hz * 2 ** (rng.integers(0, 13, len(seconds) // len(beat) + 1) / 12)
    ]
    return np.concatenate(bars)[: len(seconds)]


KINDS = [noise, hum, tone, sweep, claps, music]


def generate(kind: int, seed: int) -> np.ndarray:
    """Two to eight seconds at `RATE`, over a hiss that is 25 to 80 dB weaker."""
    rng = np.random.default_rng([kind, seed])
    samples = KINDS[kind](rng, np.arange(int(rng.uniform(2, 8)) * RATE) / RATE)
    hiss = rng.normal(0, samples.std() * 10 ** rng.uniform(-4, -1.25), len(samples))
    return np.float32(0.5 * (samples + hiss) / abs(samples).max())
