"""A recording that is too long to hold, such as a night's, read one part after another."""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import count

import numpy as np

from medsound.audio.decode import Stretch
from medsound.audio.recording import Recording

TOO_LONG, OUTSIDE = "too long", "stretch outside the file"
PART_S = 600
OVERLAP_S = 15  # on both sides, so that a segment at a border is whole in the part that keeps it
NO_CLIPS = np.zeros(0)

Result = tuple[Recording, np.ndarray]  # with a row for each of its clips


def in_parts(read: Callable[[Stretch], Result], whole: Stretch | None) -> Iterator[Result]:
    """Each part with the segments whose middle it holds. One with a problem is its only event."""
    first_s, last_s = whole or (None, None)
    first_s = first_s or 0
    for start_s in count(first_s, PART_S):
        end_s, from_s = start_s + PART_S, max(first_s, start_s - OVERLAP_S)
        is_last = last_s is not None and end_s + OVERLAP_S >= last_s
        found, of_clips = read((from_s, last_s if is_last else end_s + OVERLAP_S))
        if found.problem == OUTSIDE and last_s is None:  # Only so does a file's length show.
            is_last, (found, of_clips) = True, read((from_s, None))
        # Without its length, a part could not be decoded, and nothing says that the file goes on.
        is_last |= "duration_s" not in found.quality
        if is_last:
            end_s = round(from_s + found.quality.get("duration_s", math.nan), 3)
        if found.problem:
            yield replace(found, events_s=[(start_s, end_s)]), NO_CLIPS
        else:
            own = [n for n, event in enumerate(found.events_s) if start_s <= sum(event) / 2 < end_s]
            if own:
                yield replace(found, events_s=[found.events_s[n] for n in own]), of_clips[own]
        if is_last:
            return
