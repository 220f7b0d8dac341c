"""New files to the inputs of a model's members. Workers import this, so it stays light."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from medsound.audio.decode import Stretch
from medsound.audio.descriptions import Describers
from medsound.audio.pad import Clip, filled, heard
from medsound.audio.recording import Recording, read_recording
from medsound.config.schema import Pad, Segment
from medsound.features.extractor import Extractor
from medsound.inference.bundle import SAMPLES
from medsound.parallel import chunks

CLIPS_AT_ONCE = 64
SAMPLES_IN_BATCH = 2**24


@dataclass(frozen=True)
class PaddedClips:
    """Segments that act as an array of clips. Filled, a long file's would take much room."""

    segments: list[np.ndarray]  # as `heard`
    settings: Pad

    @property
    def shape(self) -> tuple[int, int]:
        return len(self), self.settings.samples

    def __len__(self) -> int:
        return len(self.segments)

    def __getitem__(self, rows: slice) -> np.ndarray:
        return np.array([clip.samples for clip in self._clips(self.segments[rows])])

    def features(self, extractor: Extractor) -> np.ndarray:
        parts = chunks(self.segments, CLIPS_AT_ONCE)
        return np.concatenate([extractor(self._clips(part)) for part in parts])

    def _clips(self, segments: list[np.ndarray]) -> list[Clip]:
        return [filled(segment, self.settings) for segment in segments]


@dataclass(frozen=True)
class Batch:
    recordings: list[Recording]  # without their audio, so that memory does not grow with it
    inputs: dict[str, Any]  # `SAMPLES` and each measure, with a row for each clip; empty if none


@dataclass(frozen=True)
class Reader:
    segment: Segment
    pad: Pad
    measures: dict[str, Extractor]  # Each is computed once, however many members read it.
    as_format_1: bool
    describers: Describers = field(default_factory=dict)

    def __call__(self, files: list[tuple[Path, Stretch | None]]) -> Batch:
        """Of several files, only the first ones are read if all would take too much room."""
        recordings, clips = [], PaddedClips([], self.pad)
        for file, stretch in files:
            found = read_recording(
                file,
                self.segment,
                stretch,
                as_format_1=self.as_format_1,
                describers=self.describers,
            )
            kept = [heard(s, self.pad, self.segment.sample_rate) for s in found.segments]
            found.segments = []
            if len(files) > 1:
                if sum(map(len, clips.segments + kept)) > SAMPLES_IN_BATCH:
                    break
                kept = [segment.copy() for segment in kept]  # A view would hold all of its file.
            recordings.append(found)
            clips.segments.extend(kept)
        if not clips:
            return Batch(recordings, {})
        measured = {name: clips.features(extractor) for name, extractor in self.measures.items()}
        return Batch(recordings, {SAMPLES: clips, **measured})
