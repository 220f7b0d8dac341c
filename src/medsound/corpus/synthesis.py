"""Synthetic coughs with known factors. None of it imitates the sound of a disease.

The label sets a resonance, the cough type a low rumble, the severity the length, and each
recording has a voice of its own.
"""

import numpy as np

RATE = 48000
RESONANCE_HZ = {"healthy": 2600, "COVID-19": 3700}
RUMBLE = {"dry": 0.0, "wet": 8.0}
LENGTH_S = {"pseudocough": 0.22, "mild": 0.38, "severe": 0.62}


def factors(index: int) -> tuple[str, str, str]:
    """A label, cough type and severity. Counting keeps them independent even in a small corpus."""
    label = "COVID-19" if index % 5 < 2 else "healthy"
    return label, list(RUMBLE)[index % 2], list(LENGTH_S)[index % 3]


def synthesise(rng: np.random.Generator, label: str, cough_type: str, severity: str) -> np.ndarray:
    """Two to four coughs in one voice, over faint noise, at `RATE`."""
    pitch_hz, formant_hz = rng.uniform(110, 260), rng.uniform(700, 1300)
    resonance_hz = RESONANCE_HZ[label] * rng.lognormal(0, 0.09)
    parts = [np.zeros(int(0.3 * RATE))]
    for _ in range(rng.integers(2, 5)):
        length = round(LENGTH_S[severity] * rng.uniform(0.9, 1.1) * 100) * RATE // 100
        seconds = np.arange(length) / RATE
        hz = np.fft.rfftfreq(length, 1 / RATE)
        shape = (
            0.35 / (1 + (hz / 5000) ** 2)
            + _peak(hz, formant_hz, 250)
            + 1.5 * _peak(hz, resonance_hz, 220)
            + RUMBLE[cough_type] * _peak(hz, 220, 110)
        )
        voicing = 1 + 0.6 * np.sin(2 * np.pi * pitch_hz * seconds)
        breath = np.fft.irfft(np.fft.rfft(rng.standard_normal(length) * voicing) * shape, length)
        envelope = np.minimum(seconds / 0.01, 1) * np.exp(-3.2 * seconds / seconds[-1])
        pause = np.zeros(int(rng.uniform(0.25, 0.45) * RATE))
        parts += [breath * envelope * rng.uniform(0.7, 1), pause]
    samples = np.concatenate(parts)
    samples = samples / abs(samples).max() + rng.normal(0, 3e-4, len(samples))
    return (samples * rng.uniform(0.4, 0.9)).astype(np.float32)


def _peak(hz: np.ndarray, centre_hz: float, width_hz: float) -> np.ndarray:
    return np.exp(-0.5 * ((hz - centre_hz) / width_hz) ** 2)
