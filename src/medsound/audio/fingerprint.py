"""A fingerprint of a recording, which survives trimming, gain, resampling and codecs.

For each 16 ms and each two neighbouring bands, it notes which band gained more in the next 48 ms
(after Haitsma and Kalker, ISMIR 2002). Whatever is steady cancels, such as a vowel's pitch and
timbre, so what remains is the chance flutter of this one take. It keeps no phase and no spectrum.
"""

from collections.abc import Sequence

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from medsound.audio.resampling import resample
from medsound.audio.spans import Span

FINGERPRINT = "fingerprint"  # its name among a recording's descriptions

RATE = 8000
WINDOW, HOP = 512, 128
FRAME_S = HOP / RATE
LAG = 3  # in frames
BANDS = 32
LOWEST_HZ, HIGHEST_HZ = 20, 3600
CORNER_HZ = 300  # Bands widen above this, which leaves ten of them for a heart sound.
# Codecs and rounding replace what lies this far under the frame's or the recording's top band.
FRAME_RANGE_DB, RECORDING_RANGE_DB = 45, 60
CLEAR_DB = 0.5
LOUD_RANGE_DB = 25
FRAMES_AT_ONCE = 64
# A beep has nearly all its energy in three bands, above where a heart or a voice's pitch has it.
BEEP_SHARE, LOWEST_BEEP_BAND = 0.998, 9
BEEP_REACH = 7  # in frames, to take in the clicks at its ends

# A frame is two words. Each has a bit for each two bands, and the last bit of `SIGNS` is `LOUD`.
SIGNS, CLEAR = 0, 1
LOUD = np.uint32(1 << (BANDS - 1))


def fingerprint(samples: np.ndarray, rate: int, events: Sequence[Span] = ()) -> np.ndarray:
    """The fingerprint of mono samples, as uint32 shaped (frames, 2). The events play no part.

    The word `SIGNS` tells which band gained more, and `CLEAR` where the difference is large
    enough to survive copying. Silence and beeps have no clear bits.
    """
    samples = resample(samples, rate, RATE)
    if len(samples) < WINDOW + LAG * HOP or not samples.any():
        return np.zeros((0, 2), np.uint32)
    energies = _band_energies(samples)
    beeps = _near_beeps(energies)
    energies[beeps] = 0
    energies /= energies.max() or 1
    tops = energies.max(axis=1, keepdims=True)
    floors = tops * 10 ** (-FRAME_RANGE_DB / 10) + 10 ** (-RECORDING_RANGE_DB / 10)
    levels_db = 10 * np.log10(energies + floors)
    flutter_db = np.diff(levels_db[LAG:] - levels_db[:-LAG], axis=1)
    flutter_db[beeps[LAG:] | beeps[:-LAG]] = 0
    loud = np.maximum(tops[LAG:], tops[:-LAG]) > 10 ** (-LOUD_RANGE_DB / 10)
    signs = np.hstack([flutter_db > 0, loud])
    clear = np.hstack([np.abs(flutter_db) > CLEAR_DB, np.zeros_like(loud)])
    bits = np.stack([signs & clear.any(axis=1, keepdims=True), clear], axis=1)
    return np.packbits(bits, axis=2, bitorder="little").view("<u4")[..., 0]


def agreement(first: np.ndarray, second: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each two frames, the bits that agree less those that differ, and the bits compared."""
    clear = first[..., CLEAR] & second[..., CLEAR]
    compared = np.bitwise_count(clear).astype(np.int16)
    differing = np.bitwise_count(clear & (first[..., SIGNS] ^ second[..., SIGNS]))
    return compared - 2 * differing, compared


def _near_beeps(energies: np.ndarray) -> np.ndarray:
    """Which frames hold a pure tone or lie beside one. A recorder adds the same to every file."""
    high = energies[:, LOWEST_BEEP_BAND:]
    peaks = (high[:, :-2] + high[:, 1:-1] + high[:, 2:]).max(axis=1)
    tones = np.pad(peaks > BEEP_SHARE * energies.sum(axis=1), BEEP_REACH)
    return sliding_window_view(tones, 2 * BEEP_REACH + 1).max(axis=1)


def _band_weights() -> np.ndarray:
    edges_hz = np.geomspace(LOWEST_HZ + CORNER_HZ, HIGHEST_HZ + CORNER_HZ, BANDS + 2) - CORNER_HZ
    hz = np.fft.rfftfreq(WINDOW, 1 / RATE)
    triangles = [np.interp(hz, edges, [0, 1, 0]) for edges in sliding_window_view(edges_hz, 3)]
    return np.array(triangles, np.float32).T


_WEIGHTS, _TAPER = _band_weights(), np.hanning(WINDOW).astype(np.float32)


def _band_energies(samples: np.ndarray) -> np.ndarray:
    frames = sliding_window_view(samples, WINDOW)[::HOP]
    blocks = np.split(frames, range(FRAMES_AT_ONCE, len(frames), FRAMES_AT_ONCE))
    # With a norm, NumPy stays in single precision, which is faster.
    spectra = (np.fft.rfft(block * _TAPER, norm="forward") for block in blocks)
    return np.vstack([np.abs(spectrum) ** 2 @ _WEIGHTS for spectrum in spectra])
