"""The clips of some pairs, with their parts traded. Workers import this, so it stays light."""

from dataclasses import dataclass

import numpy as np

from medsound.audio.pad import Clip, pad
from medsound.audio.trading import traded
from medsound.features.extractor import Extractor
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


def inputs_of(extractor: Extractor | None, trade: Trade) -> np.ndarray:
    """What a model's graph takes: the extractor's measures, or without one the samples."""
    clips = trade.read()
    return extractor(clips) if extractor else np.array([clip.samples for clip in clips])
