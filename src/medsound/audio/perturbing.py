"""Random channels, through which a clip is heard again in training."""

import numpy as np
from scipy import fft

EQUALISER_DB, EQUALISER_KNOTS = 4, 6
CHANCE = 0.5  # of each change but the equaliser
NOISE_DB, HUM_DB = (-50, -20), (-45, -15)  # under the sound
DECAY_S = (0.1, 0.7)
LOWEST_HZ = 20


def random_channel(samples: np.ndarray, rate: int, rng: np.random.Generator) -> np.ndarray:
    """The samples through a room, a microphone and a codec, with noise and a hum."""
    size = fft.next_fast_len(len(samples) + rate // 2, real=True)
    hz = np.maximum(fft.rfftfreq(size, 1 / rate), LOWEST_HZ)
    response = _equaliser(hz, rng) * (_room(size, rate, rng) if rng.random() < CHANCE else 1)
    spectrum, level = fft.rfft(samples, size) * response, samples.std()
    heard = fft.irfft(spectrum, size)
    heard *= level / (heard[: len(samples)].std() or 1)
    for source, levels_db in ((_noise, NOISE_DB), (_hum, HUM_DB)):
        if rng.random() < CHANCE:
            added = source(size, rate, rng)
            heard += added / added.std() * level * 10 ** (rng.uniform(*levels_db) / 20)
    if rng.random() < CHANCE:
        heard = fft.irfft(fft.rfft(heard) * _codec(hz, rng), size)
    return heard[: len(samples)].astype(np.float32)


def _equaliser(hz: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    octaves = np.log2(hz)
    knots = np.linspace(octaves[0], octaves[-1], EQUALISER_KNOTS)
    return 10 ** (np.interp(octaves, knots, rng.normal(0, EQUALISER_DB, len(knots))) / 20)


def _room(size: int, rate: int, rng: np.random.Generator) -> np.ndarray:
    seconds = np.arange(rate // 2) / rate
    echoes = rng.standard_normal(len(seconds)) * 10 ** (-3 * seconds / rng.uniform(*DECAY_S))
    echoes *= rng.uniform(0.2, 1.2) / np.linalg.norm(echoes)
    echoes[0] = 1
    return fft.rfft(echoes, size)


def _noise(size: int, rate: int, rng: np.random.Generator) -> np.ndarray:
    """From white to brown."""
    hz = np.maximum(fft.rfftfreq(size, 1 / rate), LOWEST_HZ)
    return fft.irfft(fft.rfft(rng.standard_normal(size)) * hz ** rng.uniform(-1, 0), size)


def _hum(size: int, rate: int, rng: np.random.Generator) -> np.ndarray:
    turns = np.float32(2 * np.pi * rng.choice([50, 60]) / rate) * np.arange(size, dtype=np.float32)
    strengths = (rng.random(6) ** 2).tolist()
    return np.sum([a * np.sin(n * turns + 7 * a) for n, a in enumerate(strengths, 1)], axis=0)


def _codec(hz: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """What a codec does most plainly: it cuts off the top of the band, and often the bottom."""
    top, bottom = hz[-1] * rng.uniform(0.15, 1), hz[-1] * rng.uniform(0, 0.02)
    return 1 / np.sqrt((1 + (hz / top) ** 24) * (1 + (bottom / hz) ** 4))
