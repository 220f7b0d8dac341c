"""Whether a recording is of the kind that `segment.expect` names.

The ranges were set on half of the speakers and files that benchmarks/guard.py reads, with rooms,
noise, filters and murmurs added, and that benchmark measures them on the other half.
"""

import numpy as np

from medsound.audio.ranges import Range, difference, distance
from medsound.audio.spans import Span
from medsound.audio.traits import measure_traits
from medsound.errors import UnusableAudio

# The reason for an exclusion, and the ranges, of each kind.
KINDS = {
    "vowel": (
        "not a sustained vowel",
        {
            "change": Range(0.7, high=1.9),
            "flutter": Range(2.1, low=-3.6, high=0.2),
            "rhythm": Range(0.7, high=0.3),
            "timbre_change": Range(2, high=0.2),
            "harmonics": Range(0.2, low=0.49),
            "persistence": Range(1, low=0.3),
            "flatness": Range(3, high=-5.5),
            "richness": Range(16, low=-12),
            "height": Range(1.1, low=7.6),
            "bass": Range(22, high=-25),
            "treble": Range(18, high=-16),
        },
    ),
    "heart": (
        "not a heart sound",
        {
            "change": Range(3, low=1),
            "contrast": Range(1.1, low=3.5),
            "rhythm": Range(0.35, low=0.34),
            "harmonics": Range(0.11, high=0.35),
            "flatness": Range(8, high=-8),
            "height": Range(1.5, high=7),
            "bass": Range(15, low=-8),
            "middle": Range(9, high=-13),
        },
    ),
}


def expected_traits(samples: np.ndarray, rate: int, events: list[Span], kind: str) -> np.ndarray:
    """The events' traits. If they are not of this kind, `UnusableAudio` says what is amiss."""
    traits, (reason, ranges) = measure_traits(samples, rate, events), KINDS[kind]
    if distance(traits, ranges) > 1:
        raise UnusableAudio(reason, difference(traits, ranges))
    return traits
