"""Clips on disk. A clip is stored as a span of its segment, without the fill."""

from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np

from medsound.audio.pad import Clip, pad
from medsound.config import paths
from medsound.config.schema import Pad
from medsound.files import read_json, write_json


@dataclass(frozen=True)
class Clips:
    samples: Path
    spans: np.ndarray  # (clips, 2): first sample and one past the last
    settings: Pad
    rate: int

    @classmethod
    def load(cls) -> "Clips":
        stored = read_json(paths.PAD / "clips.json")
        samples = (paths.SEGMENT / "samples.f32").absolute()
        return cls(samples, np.load(paths.PAD / "spans.npy"), Pad(**stored["pad"]), stored["rate"])

    def read(self) -> list[Clip]:
        samples = np.memmap(self.samples, np.float32, "r")
        return [
            pad(np.asarray(samples[start:end]), self.settings, self.rate)
            for start, end in self.spans
        ]


def save_clips(spans: np.ndarray, settings: Pad, rate: int) -> None:
    np.save(paths.PAD / "spans.npy", spans)
    write_json(paths.PAD / "clips.json", {"pad": asdict(settings), "rate": rate})
