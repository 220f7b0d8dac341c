"""Synthetic coughs with known factors. None of it imitates the sound of a disease.

The label sets a resonance, the cough type a low rumble, the severity the length, and each
recording has a voice of its own. Each cough has the three phases of a real one: a burst, a rush of
air and a voiced end. The cough detector needs those, and must never be trained on these coughs.
"""

import numpy as np

RATE = 48000
RESONANCE_HZ = {"healthy": 2600, "COVID-19": 3700}
RUMBLE = {"dry": 0.0, "wet": 8.0}
LENGTH_S = {"pseudocough": 0.22, "mild": 0.38, "severe": 0.62}

HOP = RATE // 100  # The spectrum changes every 10 ms.
HZ = np.fft.rfftfreq(2 * HOP, 1 / RATE)
FORMANTS = {750: 2.0, 1400: 2.2}  # the gain at each centre, in Hz


def factors(index: int) -> tuple[str, str, str]:
    """A label, cough type and severity. Counting keeps them independent even in a small corpus."""
    label = "COVID-19" if index % 5 < 2 else "healthy"
    return label, list(RUMBLE)[index % 2], list(LENGTH_S)[index % 3]


def synthesise(rng: np.random.Generator, label: str, cough_type: str, severity: str) -> np.ndarray:
    """Two to four coughs in one voice, over faint noise, at `RATE`."""
    pitch_hz, throat = rng.uniform(240, 340), rng.uniform(0.88, 1.08)
    resonance_hz = RESONANCE_HZ[label] * rng.lognormal(0, 0.09)
    colour = 2 * _peak(HZ, resonance_hz, 220) + RUMBLE[cough_type] * _peak(HZ, 220, 110)
    parts = [np.zeros(int(0.3 * RATE))]
    for _ in range(rng.integers(2, 5)):
        frames = round(LENGTH_S[severity] * rng.uniform(0.9, 1.1) * RATE / HOP)
        air = _rush_of_air(rng, frames, throat, colour)
        cough = air / air.std() + 1.4 * _voiced_end(rng, len(air), pitch_hz)
        pause = np.zeros(int(rng.uniform(0.25, 0.45) * RATE))
        parts += [cough * rng.uniform(0.7, 1), pause]
    samples = np.concatenate(parts)
    samples = samples / abs(samples).max() + rng.normal(0, 3e-4, len(samples))
    return (samples * rng.uniform(0.4, 0.9)).astype(np.float32)


def _rush_of_air(
    rng: np.random.Generator, frames: int, throat: float, colour: np.ndarray
) -> np.ndarray:
    """A burst of noise that dies away, through formants that rise and fall with the jaw."""
    progress = np.linspace(0, 1, frames)[:, None]
    opening = throat * (0.6 + 0.6 * np.sin(np.pi * progress ** rng.uniform(0.65, 0.9)))
    burst = np.exp(-np.arange(frames)[:, None] / 2.5)
    shape = colour + 0.25 / (1 + (HZ / 5000) ** 2) + 3.5 * burst * _peak(HZ, 480, 200)
    for centre_hz, gain in FORMANTS.items():
        shape += gain / (1 + ((HZ - centre_hz * rng.uniform(0.92, 1.08) * opening) / 110) ** 2)
    envelope = (burst + 1.3 * np.exp(-0.7 * progress)) * np.minimum(5 * (1 - progress), 1)
    spectra = np.fft.rfft(rng.standard_normal((frames, 2 * HOP))) * shape * envelope
    pieces = np.fft.irfft(spectra) * np.hanning(2 * HOP) ** 0.5
    return (pieces[:, :HOP] + np.roll(pieces[:, HOP:], 1, axis=0)).ravel()


def _voiced_end(rng: np.random.Generator, length: int, pitch_hz: float) -> np.ndarray:
    """The short, dull and falling note of the vocal folds as they close."""
    from_peak_s = (np.arange(length) - rng.uniform(0.7, 0.85) * length) / RATE
    wobble = np.interp(from_peak_s, np.arange(-1, 1, 0.005), rng.normal(0, 0.06, 400))
    turns = 2 * np.pi * np.cumsum(pitch_hz * np.exp(wobble - 4 * from_peak_s)) / RATE
    note = sum(np.sin(number * turns) / number**1.3 for number in range(1, 7))
    return note * _peak(from_peak_s, 0, 0.024)


def _peak(hz: np.ndarray, centre_hz: float, width_hz: float) -> np.ndarray:
    return np.exp(-0.5 * ((hz - centre_hz) / width_hz) ** 2)
