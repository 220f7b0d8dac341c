"""Praat's measures of a voice, in their natural units."""

import numpy as np
import parselmouth
from parselmouth.praat import call

from medsound.features.acoustic import perturbation

PITCH_RANGE_HZ = (75, 600)  # Praat's standard
HARMONICITY_STEP_S = 0.04  # At Praat's standard of 0.01, it would cost five times all the rest.
LEAST_VOICED_S, LEAST_VOICED_SHARE = 0.1, 0.1
# Each column's name in `perturbation`, and the factor to its unit.
COLUMNS = {
    "f0_median_hz": ("pitch", 1),
    "jitter_local_pct": ("jitter local", 100),
    "jitter_abs_us": ("jitter local, absolute", 1e6),
    "jitter_rap_pct": ("jitter rap", 100),
    "jitter_ppq5_pct": ("jitter ppq5", 100),
    "shimmer_local_pct": ("shimmer local", 100),
    "shimmer_local_db": ("shimmer local_dB", 1),
    "shimmer_apq3_pct": ("shimmer apq3", 100),
    "shimmer_apq5_pct": ("shimmer apq5", 100),
    "shimmer_apq11_pct": ("shimmer apq11", 100),
}


def voice_measures(samples: np.ndarray, rate: int) -> dict[str, float]:
    """A sound that is hardly voiced, as most coughs and heart sounds are, has only that share."""
    if len(samples) < LEAST_VOICED_S * rate:
        return {}
    low, high = PITCH_RANGE_HZ
    sound = parselmouth.Sound(samples.astype(float), rate)
    pitch = sound.to_pitch_ac(None, low, pitch_ceiling=high)
    voiced = pitch.count_voiced_frames()
    found = {"voiced_pct": 100 * voiced / pitch.n_frames}
    if voiced < max(LEAST_VOICED_S / pitch.time_step, LEAST_VOICED_SHARE * pitch.n_frames):
        return found
    praats = perturbation(sound, pitch)
    return found | {
        **{column: factor * praats[name] for column, (name, factor) in COLUMNS.items()},
        "f0_mean_hz": call(pitch, "Get mean", 0, 0, "Hertz"),
        "f0_sd_hz": call(pitch, "Get standard deviation", 0, 0, "Hertz"),
        "hnr_db": call(sound.to_harmonicity_cc(HARMONICITY_STEP_S, low), "Get mean", 0, 0),
    }
