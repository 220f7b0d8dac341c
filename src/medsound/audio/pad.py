"""Segments to clips of one length."""

from typing import NamedTuple

import numpy as np

from medsound.config.schema import Pad


class Clip(NamedTuple):
    samples: np.ndarray  # always `pad.samples` long
    sound: slice  # the part that was recorded; the rest is fill


def centre_crop(length: int, settings: Pad) -> slice:
    """The part of a segment of `length` samples that its clip keeps."""
    start = max(0, length - settings.samples) // 2
    return slice(start, start + min(length, settings.samples))


def pad(segment: np.ndarray, settings: Pad) -> Clip:
    """Keep the middle of a long segment, and fill a short one on both sides.

    `mirror` repeats the sound back and forth, so that no silence gives its length away.
    """
    kept = segment[centre_crop(len(segment), settings)]
    missing = settings.samples - len(kept)
    widths = (missing // 2, missing - missing // 2)
    samples = np.pad(kept, widths, "reflect") if settings.fill == "mirror" else np.pad(kept, widths)
    return Clip(samples, slice(widths[0], widths[0] + len(kept)))
