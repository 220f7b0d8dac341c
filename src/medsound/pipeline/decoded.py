"""One recording in the decode cache. Workers import this, so it stays light."""

import json
from pathlib import Path

import numpy as np

from medsound.audio.recording import Recording, read_recording
from medsound.errors import UserError
from medsound.files import replacing
from medsound.settings import Segment


def store_decoded(task: tuple[Path, Path], settings: Segment) -> None:
    """Decode a file into the entry that is named after its digest: a JSON line, then samples."""
    entry, file = task
    found = read_recording(file, settings)
    if found.file_digest not in ("", entry.name):
        raise UserError(f"{file} changed during the run. Run `dvc repro` again.")
    header = vars(found) | {"segments": [len(segment) for segment in found.segments]}
    with replacing(entry) as partial, partial.open("wb") as target:
        target.write(json.dumps(header).encode() + b"\n")
        target.writelines(segment.tobytes() for segment in found.segments)


def load_decoded(entry: Path | None, file: Path, settings: Segment) -> Recording:
    """A file that could not be opened has no entry, and is asked again for the reason."""
    if entry is None:
        return read_recording(file, settings)
    line, _, samples = entry.read_bytes().partition(b"\n")
    header = json.loads(line)
    segments = np.split(
        np.frombuffer(samples, np.float32), np.cumsum(header["segments"], dtype=int)
    )
    return Recording(**header | {"segments": segments[:-1]})
