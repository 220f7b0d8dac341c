"""A sound with one band, or one moment, taken from another sound."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

BANDS, MOMENTS = 10, 5
HIGHEST_EDGE_HZ = 12000  # The last band takes in all that lies higher.
KNEE = 1 / 20  # of the range: bands are about equally wide below it, and widen above it
CROSSOVER_SHARE, CROSSFADE_S = 0.1, 0.005  # of a band's width; a hard cut would ring or click


def band_edges(highest_hz: float) -> list[float]:
    """Spaced as hearing is, over the range that the recordings have, and rounded to two digits."""
    top = min(highest_hz, HIGHEST_EDGE_HZ)
    edges = np.geomspace(KNEE * top, (1 + KNEE) * top, BANDS + 1) - KNEE * top
    return [0, *(float(f"{edge:.2g}") for edge in edges[1:-1]), highest_hz]


def traded(
    own: np.ndarray, other: np.ndarray, rate: int, edges_hz: list[float]
) -> Iterator[np.ndarray]:
    """`own` with each band of `other` in turn, and then with each of its moments.

    `other` is first brought to the same length and the same level.
    """
    length = len(own)
    other = np.pad(other[:length], (0, max(0, length - len(other))), "reflect")
    other = other * (own.std() / (other.std() or 1))
    size = 2 ** int(np.ceil(np.log2(1.1 * length)))  # with room, so that nothing wraps round
    spectra, hz = np.fft.rfft([own, other], size), np.fft.rfftfreq(size, 1 / rate)
    for low, high in pairwise(edges_hz):
        ends = (low or -np.inf, high if high < edges_hz[-1] else np.inf)
        mixed = _mixed(spectra, hz, ends, CROSSOVER_SHARE * (high - low))
        yield np.fft.irfft(mixed, size)[:length].astype(np.float32)
    cuts = [-np.inf, *(np.arange(1, MOMENTS) * length / MOMENTS), np.inf]
    for ends in pairwise(cuts):
        mixed = _mixed(np.array([own, other]), np.arange(length), ends, CROSSFADE_S * rate)
        yield mixed.astype(np.float32)


def _mixed(
    both: np.ndarray, places: np.ndarray, ends: tuple[float, float], fade: float
) -> np.ndarray:
    """The second between the `ends` and the first elsewhere, at an even power as they cross."""
    share = (np.minimum(places - ends[0], ends[1] - places) / fade + 0.5).clip(0, 1)
    share = share.astype(np.float32)
    return both[0] * np.sqrt(1 - share) + both[1] * np.sqrt(share)
