"""How far up a recording's content reaches, whatever its file's sample rate says."""

import numpy as np

from medsound.audio.spans import Span

FRAME_S, FRAMES = 0.04, 32
BANDS_PER_OCTAVE, LOWEST_HZ = 12, 125
# A lower rate, a codec or a telephone line leaves a cliff, and above it no more than a faint hiss.
CLIFF_DB, CLIFF_BANDS, FAINT_DB = 20, 3, -60
NOTHING_DB = -100


def spectrum(samples: np.ndarray, rate: int, events: list[Span]) -> tuple[np.ndarray, np.ndarray]:
    """Frequencies and their power, over frames that are spread evenly through the events.

    The power is the frames' upper quartile, since a few clicks would fill any empty band.
    """
    size = min(2 ** round(np.log2(FRAME_S * rate)), len(samples))
    starts, ends = np.array(events).T
    passed = np.cumsum(ends - starts)
    places = ((np.arange(FRAMES) + 0.5) * passed[-1] / FRAMES).astype(int)
    centres = places + (ends - passed)[np.searchsorted(passed, places, "right")]
    firsts = np.clip(centres - size // 2, 0, len(samples) - size)
    frames = np.lib.stride_tricks.sliding_window_view(samples, size)[firsts]
    frames /= abs(frames).max() or 1
    # Hann's window squared leaks next to nothing into the empty part of the spectrum.
    taper = np.square(np.hanning(size), dtype=np.float32)
    heights = np.sort(abs(np.fft.rfft(frames * taper, norm="forward")), axis=0)[FRAMES * 3 // 4]
    return np.fft.rfftfreq(size, 1 / rate), np.square(heights, dtype=float) + 1e-30


def bandwidth_hz(hz: np.ndarray, power: np.ndarray) -> float:
    """Where a spectrum is cut off. One that merely fades reaches as far as anything is left."""
    edges_hz = np.geomspace(
        LOWEST_HZ, hz[-1], round(BANDS_PER_OCTAVE * np.log2(hz[-1] / LOWEST_HZ))
    )
    edges = np.unique(np.searchsorted(hz, edges_hz[:-1]))
    bands = np.add.reduceat(power, edges) / np.diff(edges, append=len(hz))
    # The level of the strongest band from each one upwards.
    rest_db = 10 * np.log10(np.maximum.accumulate(bands[::-1])[::-1] / power.max())
    before_db = np.pad(rest_db, (CLIFF_BANDS, 0), "edge")[:-CLIFF_BANDS]
    ended = (rest_db < NOTHING_DB) | ((rest_db < FAINT_DB) & (before_db - rest_db > CLIFF_DB))
    return float(hz[edges[ended.argmax()]] if ended.any() else hz[-1])
