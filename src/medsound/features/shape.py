"""The shape of any sound in frequency and in time, as named measures. None depends on the gain."""

import numpy as np

from medsound.features.named import OCTAVES_HZ, SHORTEST_FOR_RHYTHM_S
from medsound.features.spectra import frames, power_spectra

WINDOW_S = 0.08  # long enough to part the lowest octaves
LOWEST_HZ = 20
PASSED_SHARE = 0.9  # Above this much of the range, a resampler has taken the sound away.
ROLLOFF_SHARE = 0.85
STEP_S, SMOOTHED_STEPS = 0.005, 4
EDGE_DB = 20
RHYTHM_PER_MIN = (40, 200)
NEARLY_AS_WELL = 0.8


def spectrum_measures(sound: np.ndarray, rate: int) -> dict[str, float]:
    """Of the mean power spectrum. An octave that the rate cannot hold is left out."""
    window = 2 ** round(np.log2(WINDOW_S * rate))
    power = power_spectra(frames(sound, window, window // 2), np.hanning(window), window)
    hz = np.fft.rfftfreq(window, 1 / rate)
    kept = (hz >= LOWEST_HZ) & (hz <= PASSED_SHARE * rate / 2)
    power, hz = power.mean(axis=0, dtype=float)[kept], hz[kept]
    if not power.any():
        return {}
    shares = power / power.sum() + 1e-16
    centroid, octaves = shares @ hz, np.floor(np.log2(hz / 1000) + 5.5)
    levels_db = {
        centre: _db(shares[octaves == number].sum())
        for number, centre in enumerate(OCTAVES_HZ)
        if centre < hz[-1]
    }
    return {
        "peak_hz": hz[shares.argmax()],
        "centroid_hz": centroid,
        "spread_hz": np.sqrt(shares @ np.square(hz - centroid)),
        "rolloff_hz": hz[shares.cumsum().searchsorted(ROLLOFF_SHARE)],
        "flatness_db": _db(shares).mean() - _db(shares.mean()),
        "slope_db_octave": np.polyfit(range(len(levels_db)), list(levels_db.values()), 1)[0],
        **{f"octave_{centre}hz_db": level for centre, level in levels_db.items()},
    }


def envelope_measures(sound: np.ndarray, rate: int) -> dict[str, float]:
    """A rise or a decay that the sound does not hold whole is left out."""
    step = round(STEP_S * rate)
    power = np.square(sound, dtype=float)
    smoothed = frames(power, SMOOTHED_STEPS * step, step).mean(axis=1)
    levels_db, loudest = _db(smoothed / smoothed.max()), smoothed.argmax()
    found = {
        "crossings_per_s": np.diff(np.signbit(sound)).mean() * rate,
        "crest_db": _db(power.max() / power.mean()),
        "level_range_db": np.subtract(*np.percentile(levels_db, [95, 25])),
    }
    for name, onwards in (("rise_ms", levels_db[loudest::-1]), ("decay_ms", levels_db[loudest:])):
        if (quiet := onwards < -EDGE_DB).any():
            found[name] = 1000 * quiet.argmax() * step / rate
    if len(sound) >= SHORTEST_FOR_RHYTHM_S * rate:
        found |= _rhythm(np.sqrt(smoothed), rate / step)
    return found


def _rhythm(envelope: np.ndarray, steps_per_s: float) -> dict[str, float]:
    """From the first high peak of the autocorrelation, as its multiples are about as high."""
    envelope = np.minimum(envelope, np.percentile(envelope, 97))  # A knock must not outweigh it.
    power = abs(np.fft.rfft(envelope - envelope.mean(), 2 * len(envelope))) ** 2
    likeness = np.fft.irfft(power)
    longest, shortest = (round(60 * steps_per_s / rate) for rate in RHYTHM_PER_MIN)
    lags = np.arange(shortest, longest)
    heights = likeness[lags]
    peaks = lags[(heights > likeness[lags - 1]) & (heights >= likeness[lags + 1]) & (heights > 0)]
    if not len(peaks):
        return {}
    lag = peaks[likeness[peaks] >= NEARLY_AS_WELL * likeness[peaks].max()][0]
    return {"rhythm_per_min": 60 * steps_per_s / lag, "regularity_r": likeness[lag] / likeness[0]}


def _db(power: np.ndarray) -> np.ndarray:
    return 10 * np.log10(power + 1e-16)
