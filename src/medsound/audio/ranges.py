"""How far a recording's traits lie outside the ranges that are usual for some kind of sound."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from medsound.audio.traits import Traits

# What is said of a sound whose trait is too low, and too high.
WORDS = {
    "change": ("its level is too even", "its level changes too much"),
    "flutter": ("it is as steady as a machine", "its level is too restless"),
    "contrast": ("it has too few pauses or beats", "its pauses are too deep"),
    "rhythm": ("it has too little rhythm", "it has too much rhythm"),
    "timbre_change": ("its timbre is too even", "its timbre changes too much"),
    "harmonics": ("it has too little pitch", "it has too clear a pitch"),
    "persistence": ("it holds no note", "it holds a note"),
    "flatness": ("it is too tonal", "it is too like noise"),
    "richness": ("it is too like a pure tone", "its spectrum is too broad"),
    "height": ("it is too low", "it is too high"),
    "bass": ("it has too little under 70 Hz", "it has too much under 70 Hz"),
    "middle": ("it has too little above 450 Hz", "it has too much above 450 Hz"),
    "treble": ("it has too little above 1,800 Hz", "it has too much above 1,800 Hz"),
}


class Range(NamedTuple):
    tolerance: float  # So far outside the range, a trait rules a recording out by itself.
    low: float | None = None
    high: float | None = None


Ranges = Mapping[str, Range]  # by trait


def distance(traits: np.ndarray, ranges: Ranges) -> np.ndarray:
    """0 within all the ranges, and above 1 for another kind of sound. `traits` may have rows."""
    return np.linalg.norm(list(_excesses(traits, ranges).values()), axis=0)


def difference(traits: np.ndarray, ranges: Ranges) -> str:
    """What sets a recording apart, in words: the traits that make up most of its distance."""
    excesses = _excesses(traits, ranges)
    first, second = sorted(excesses, key=lambda name: -abs(excesses[name]))[:2]
    named = [first, second] if abs(excesses[second]) > abs(excesses[first]) / 2 else [first]
    return ", and ".join(WORDS[name][bool(excesses[name] > 0)] for name in named)


def _excesses(traits: np.ndarray, ranges: Ranges) -> dict[str, np.ndarray]:
    values = dict(zip(Traits._fields, traits.T, strict=True))
    return {
        name: (values[name] - np.clip(values[name], low, high)) / tolerance
        for name, (tolerance, low, high) in ranges.items()
    }
