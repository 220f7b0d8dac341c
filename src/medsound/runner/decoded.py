"""One recording in the decode cache. Workers import this, so it stays light."""

import json
from pathlib import Path
from typing import NamedTuple

import numpy as np

from medsound.audio.decode import Stretch
from medsound.audio.recording import Recording, read_recording
from medsound.config.schema import Segment
from medsound.errors import UserError
from medsound.files import sealing


class Audio(NamedTuple):
    """What a row of the table stands for."""

    file: Path
    stretch: Stretch | None
    digest: str  # of the file; empty if it could not be read


def store_decoded(task: tuple[Path, Audio], settings: Segment) -> None:
    """Decode into a cache entry: a JSON line, then samples. Only a file's own faults are kept."""
    entry, (file, stretch, digest) = task
    found = read_recording(file, settings, stretch)
    if found.passing:
        cause = ": ".join(filter(None, (found.problem, found.detail)))
        raise UserError(f"{file} could not be read just now ({cause}). Run `dvc repro` again.")
    if found.file_digest not in ("", digest):
        raise UserError(f"{file} changed during the run. Run `dvc repro` again.")
    header = vars(found) | {
        "file_digest": digest,
        "segments": [len(segment) for segment in found.segments],
    }
    with sealing(entry) as target:
        target.write(json.dumps(header).encode() + b"\n")
        target.writelines(segment.data for segment in found.segments)


def load_decoded(entry: Path) -> Recording:
    with entry.open("rb") as file:
        header = json.loads(file.readline())
        segments = [np.frombuffer(file.read(4 * size), np.float32) for size in header["segments"]]
    return Recording(**header | {"segments": segments})
