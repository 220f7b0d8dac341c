"""The clips of some pairs, with their parts traded. Workers import this, so it stays light."""

from dataclasses import dataclass

import numpy as np

from medsound.audio.pad import Clip, pad
from medsound.audio.trading import traded
from medsound.features.extractor import Extractor
from medsound.inference.bundle import SAMPLES
from medsound.runner.clips import Clips


@dataclass(frozen=True)
class Trade:
    pair: Clips
    edges_hz: list[float]

    def read(self) -> list[Clip]:
        """Each of the two as recorded, followed by it with each part of the other."""
        sounds = [clip.samples[clip.sound] for clip in self.pair.read()]
        return [
            pad(sound, self.pair.settings, self.pair.rate)
            for own, other in (sounds, sounds[::-1])
            for sound in (own, *traded(own, other, self.pair.rate, self.edges_hz))
        ]


def inputs_of(extractors: dict[str, Extractor], trade: Trade) -> dict[str, np.ndarray]:
    """All that a model's graphs take, by name: the samples, and each extractor's measures."""
    clips = trade.read()
    measured = {name: extractor(clips) for name, extractor in extractors.items()}
    return {SAMPLES: np.array([clip.samples for clip in clips]), **measured}
