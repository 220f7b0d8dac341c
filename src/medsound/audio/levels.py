"""Loudness over time, and the quality figures of a recording."""

import numpy as np

FRAMES_PER_S = 100
FLOOR_DB = -120.0
CLIPPING_LEVEL = 0.985


def peak_normalised(samples: np.ndarray) -> np.ndarray:
    """The samples without their offset, scaled to a peak of 1. Silence stays silence."""
    centred = samples - samples.mean()
    return centred / (abs(centred).max() or 1)


def frame_levels_db(samples: np.ndarray, rate: int) -> np.ndarray:
    """The RMS level of each 10 ms, in dB below full scale. A last, partial frame counts."""
    starts = np.arange(0, len(samples), rate / FRAMES_PER_S).astype(int)
    starts = starts[starts < len(samples)]
    power = np.add.reduceat(np.square(samples), starts) / (rate / FRAMES_PER_S)
    return 10 * np.log10(np.maximum(power, 10 ** (FLOOR_DB / 10)))


def noise_floor_db(levels_db: np.ndarray) -> float:
    """The level of the quietest tenth, leaving out the digital silence that recorders add."""
    audible = levels_db[levels_db > levels_db.max() - 90]
    return float(np.percentile(audible, 10))


def quality_figures(channels: np.ndarray, mono: np.ndarray, rate: int) -> dict[str, float]:
    levels_db = frame_levels_db(mono - mono.mean(), rate)
    return {
        "duration_s": round(len(mono) / rate, 3),
        "sample_rate": rate,
        "channels": len(channels),
        "clipped_share": round(
            np.count_nonzero(abs(channels) >= CLIPPING_LEVEL) / channels.size, 5
        ),
        "level_db": round(float(levels_db.max()), 1),
        "noise_db": round(float(np.percentile(levels_db, 10)), 1),
    }
