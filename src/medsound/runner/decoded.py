"""One recording in the decode cache. Workers import this, so it stays light."""

import json
from pathlib import Path
from typing import NamedTuple

import numpy as np

from medsound.audio.decode import Stretch
from medsound.audio.descriptions import Describers
from medsound.audio.recording import Recording, read_recording
from medsound.config.schema import Segment
from medsound.errors import UserError
from medsound.files import sealing


class Audio(NamedTuple):
    """What a row of the table stands for."""

    file: Path
    stretch: Stretch | None
    digest: str  # of the file; empty if it could not be read


def store_decoded(task: tuple[Path, Audio], settings: Segment, describers: Describers) -> None:
    """Decode into a cache entry: a JSON line, then samples, then descriptions.

    Only a file's own faults are kept.
    """
    entry, (file, stretch, digest) = task
    found = read_recording(file, settings, stretch, describers=describers)
    if found.passing:
        cause = ": ".join(filter(None, (found.problem, found.detail)))
        raise UserError(f"{file} could not be read just now ({cause}). Run `dvc repro` again.")
    if found.file_digest not in ("", digest):
        raise UserError(f"{file} changed during the run. Run `dvc repro` again.")
    header = vars(found) | {
        "file_digest": digest,
        "segments": [len(segment) for segment in found.segments],
        "descriptions": list(found.descriptions),
    }
    with sealing(entry) as target:
        target.write(json.dumps(header).encode() + b"\n")
        target.writelines(segment.data for segment in found.segments)
        for description in found.descriptions.values():
            np.save(target, description)


def load_decoded(entry: Path) -> Recording:
    with entry.open("rb") as file:
        header = json.loads(file.readline())
        segments = [np.frombuffer(file.read(4 * size), np.float32) for size in header["segments"]]
        descriptions = {name: np.load(file) for name in header["descriptions"]}
    return Recording(**header | {"segments": segments, "descriptions": descriptions})
