"""What an exported model knows of the sound that it learned on, so that it scores nothing else."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from medsound.audio.expected import KINDS
from medsound.audio.ranges import Range, difference, distance
from medsound.audio.traits import Traits

UNLIKE = "unlike the training recordings"
NARROW = "too little bandwidth"
# How far a trait may lie outside the training range. They are wide enough for another hospital's
# equipment and patients, and were set as the ranges of `audio.expected` were.
TOLERANCES = {
    "change": 3.1,
    "flutter": 4.1,
    "contrast": 10,
    "rhythm": 0.72,
    "timbre_change": 5.2,
    "harmonics": 0.4,
    "persistence": 1.4,
    "flatness": 35,
    "richness": 33,
    "height": 2.9,
    "bass": 35,
    "middle": 70,
    "treble": 58,
}
OUTSIDE_SHARE = 0.1  # of the people, at each end of a range
RARE_SHARE = 0.01  # What fewer people have in common, the model has not learned.
KIND_SHARE = 0.95  # A model that learned on so many vowels or heart sounds scores only such.
ROOM = 1.2  # beyond the distance of those rare people
# A recording must reach so much of the training bandwidth, or else of what the features hear.
LEARNED_SHARE, HEARD_SHARE = 0.6, 0.7


@dataclass(frozen=True)
class Guard:
    """Each of its figures is a rounded mean of at least ten people, if the study has as many."""

    ranges: dict[str, Range]
    kind_ranges: dict[str, Range]  # empty unless the training sound was of a known kind
    needed_hz: float  # of bandwidth
    training_distance: float  # the mean of the training recordings' own

    @classmethod
    def fit(cls, traits: np.ndarray, subjects: np.ndarray, heard_hz: float) -> "Guard":
        """`traits` has a row for each training recording. The model hears up to `heard_hz`."""
        columns = dict(zip(Traits._fields, traits.T, strict=True))

        def lowest(values: np.ndarray, share: float) -> float:
            return _low_end(values, subjects, share)

        ranges = {
            name: Range(
                tolerance,
                lowest(columns[name], OUTSIDE_SHARE),
                -lowest(-columns[name], OUTSIDE_SHARE),
            )
            for name, tolerance in TOLERANCES.items()
        }
        # Training recordings that differ much among themselves widen every tolerance.
        widening = max(1, -ROOM * lowest(-distance(traits, ranges), RARE_SHARE))
        ranges = {
            name: one._replace(tolerance=round(widening * one.tolerance, 2))
            for name, one in ranges.items()
        }
        kinds = (
            own for _, own in KINDS.values() if np.mean(distance(traits, own) <= 1) >= KIND_SHARE
        )
        # A geometric mean, so that a few telephone calls among ten recordings count.
        learned_hz = 2 ** lowest(np.log2(columns["bandwidth_hz"]), RARE_SHARE)
        needed_hz = round(min(LEARNED_SHARE * learned_hz, HEARD_SHARE * heard_hz), -1)
        return cls(
            ranges, next(kinds, {}), needed_hz, round(float(distance(traits, ranges).mean()), 2)
        )

    @classmethod
    def from_dict(cls, stored: dict[str, Any]) -> "Guard":
        def ranges(key: str) -> dict[str, Range]:
            return {name: Range(*one) for name, one in stored[key].items()}

        return cls(
            ranges("ranges"),
            ranges("kind_ranges"),
            stored["needed_hz"],
            stored["training_distance"],
        )

    def objection(self, traits: np.ndarray) -> tuple[str, str] | None:
        """The reason and the detail why a recording must get no score, if there is any."""
        for ranges in filter(None, (self.kind_ranges, self.ranges)):
            if distance(traits, ranges) > 1:
                return UNLIKE, difference(traits, ranges)
        if (found_hz := Traits(*traits).bandwidth_hz) < self.needed_hz:
            ends = f"its sound ends near {found_hz // 10 * 10:,.0f} Hz"
            return NARROW, f"{ends}, and the model needs {self.needed_hz:,.0f} Hz or more"
        return None


def _low_end(values: np.ndarray, subjects: np.ndarray, share: float) -> float:
    """A low quantile of each person's lowest value, so that every kind of recording counts."""
    # Only fitting needs pandas, which is slow to import.
    import pandas as pd

    from medsound.corpus.privacy import blurred_quantiles

    lowest = pd.Series(values, dtype=float).groupby(subjects).min()
    blurred = blurred_quantiles(lowest.to_numpy(), lowest.index.to_numpy(), [share])
    return round(blurred[0] if blurred else float(lowest.mean()), 2)
