"""New files to a model's inputs. Workers import this, so it stays light."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from medsound.audio.decode import Stretch
from medsound.audio.pad import Clip, pad
from medsound.audio.recording import Recording, read_recording
from medsound.features.extractor import Extractor
from medsound.settings import Pad, Segment


@dataclass(frozen=True)
class Batch:
    recordings: list[Recording]  # without their audio, so that memory does not grow with it
    clip_counts: list[int]  # of each usable recording
    features: dict[int, np.ndarray]  # by member, from the extractors that a worker runs
    clips: list[Clip]  # only where other extractors need them


@dataclass(frozen=True)
class Reader:
    segment: Segment
    pad: Pad
    extractors: dict[int, Extractor]
    keep_clips: bool
    keep_offset: bool

    def __call__(self, files: list[tuple[Path, Stretch | None]]) -> Batch:
        recordings, counts, clips = [], [], []
        for file, stretch in files:
            found = read_recording(file, self.segment, stretch, keep_offset=self.keep_offset)
            recordings.append(found)
            clips += [pad(segment, self.pad) for segment in found.segments]
            counts += [] if found.problem else [len(found.segments)]
            found.segments = []
        features = {member: run(clips) for member, run in self.extractors.items() if clips}
        return Batch(recordings, counts, features, clips if self.keep_clips else [])
