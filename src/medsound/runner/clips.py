"""Clips on disk. A clip is a span of its recording's entry in the cache, without the fill."""

from dataclasses import asdict, dataclass, replace
from pathlib import Path

import numpy as np

from medsound.audio.pad import Clip, centre_crop, pad
from medsound.config import paths
from medsound.config.schema import Pad, Segment
from medsound.files import read_json, value_digest, write_json
from medsound.runner.cache import current

SPAN = np.dtype([("entry", "U32"), ("start", np.int64), ("length", np.int64)])  # in samples
COUNT_BYTES = 8  # An entry begins with its number of samples, and they follow.


@dataclass(frozen=True)
class Clips:
    folder: Path
    spans: np.ndarray  # a `SPAN` for each clip
    settings: Pad
    rate: int

    @classmethod
    def load(cls) -> "Clips":
        """For a stage that has `paths.AUDIO` among its deps, since then the entries are there."""
        segment = Segment(**read_json(paths.AUDIO)["segment"])
        spans = np.load(paths.PAD / "spans.npy")
        return cls(decoded_folder(segment), spans, clip_settings(), segment.sample_rate)

    def take(self, rows: np.ndarray | slice) -> "Clips":
        return replace(self, spans=self.spans[rows])

    def read(self) -> list[Clip]:
        sounds = (
            np.fromfile(self.folder / entry, np.float32, length, offset=COUNT_BYTES + 4 * start)
            for entry, start, length in self.spans.tolist()
        )
        return [pad(sound, self.settings, self.rate) for sound in sounds]


def decoded_folder(settings: Segment) -> Path:
    """Where the cache has the recordings that were decoded and segmented in this way."""
    code = (paths.SCAN / "code" / "segment").read_text()
    return current(paths.cache() / "segments", value_digest(asdict(settings), code))


def clip_settings() -> Pad:
    """The `pad` params, with the bandwidth that the sites have in common."""
    return Pad(**read_json(paths.PAD / "clips.json"))


def save_clips(settings: Pad) -> None:
    """Note which samples of each segment its clip keeps."""
    spans = []
    for entry, lengths in read_json(paths.AUDIO)["entries"]:
        for length, end in zip(lengths, np.cumsum(lengths), strict=True):
            kept = centre_crop(length, settings)
            spans.append((entry, end - length + kept.start, kept.stop - kept.start))
    np.save(paths.PAD / "spans.npy", np.array(spans, SPAN))
    write_json(paths.PAD / "clips.json", asdict(settings))
