"""One recording in the cache. Workers import this, so it stays light."""

import hashlib
import json
import os
from pathlib import Path
from typing import NamedTuple

import numpy as np

from medsound.audio.decode import Stretch
from medsound.audio.descriptions import Describers
from medsound.audio.fingerprint import FINGERPRINT, fingerprint
from medsound.audio.recording import Recording, read_recording
from medsound.audio.traits import TRAITS, measure_traits
from medsound.channel.measures import measure_channel
from medsound.config.catalogue import CHANNEL
from medsound.config.schema import Segment
from medsound.errors import UserError
from medsound.files import is_sealed, sealing, value_digest
from medsound.runner.clips import COUNT_BYTES

# Each becomes artifacts/segment/<name>.npz, with an array for each row of quality.csv.
DESCRIBERS: Describers = {
    FINGERPRINT: fingerprint,
    CHANNEL: measure_channel,
    TRAITS: measure_traits,
}


class Audio(NamedTuple):
    """What a row of the table stands for."""

    file: Path
    stretch: Stretch | None
    digest: str  # of the file; empty if it could not be read

    @property
    def entry(self) -> str:
        return self.digest and value_digest(self.digest, self.stretch)


class Decoded(NamedTuple):
    """A recording, less the samples of its segments."""

    recording: Recording
    lengths: list[int]
    samples_digest: str


def store_decoded(folder: Path, settings: Segment, audio: Audio) -> None:
    """Decode into an entry: the segments end to end, a line of JSON, and then the descriptions.

    Only a file's own faults are kept.
    """
    found = read_recording(audio.file, settings, audio.stretch, describers=DESCRIBERS)
    if found.passing:
        cause = ": ".join(filter(None, (found.problem, found.detail)))
        raise UserError(
            f"{audio.file} could not be read just now ({cause}). Run `dvc repro` again."
        )
    if found.file_digest not in ("", audio.digest):
        raise UserError(f"{audio.file} changed during the run. Run `dvc repro` again.")
    lengths, digest = [len(segment) for segment in found.segments], hashlib.sha256()
    fields = {"file_digest": audio.digest, "segments": [], "descriptions": list(found.descriptions)}
    with sealing(folder / audio.entry) as target:
        target.write(sum(lengths).to_bytes(COUNT_BYTES))
        for segment in found.segments:
            target.write(segment.data)
            digest.update(segment.data)
        target.write(json.dumps([vars(found) | fields, lengths, digest.hexdigest()]).encode())
        target.write(b"\n")
        for description in found.descriptions.values():
            np.save(target, description)


def load_decoded(entry: Path) -> Decoded:
    with entry.open("rb") as file:
        file.seek(4 * int.from_bytes(file.read(COUNT_BYTES)), os.SEEK_CUR)
        fields, lengths, digest = json.loads(file.readline())
        fields["descriptions"] = {name: np.load(file) for name in fields["descriptions"]}
    return Decoded(Recording(**fields), lengths, digest)


def holds(entry: Path, samples: int) -> bool:
    """Whether the entry is whole and has this many samples."""
    return is_sealed(entry) and np.fromfile(entry, ">u8", 1)[0] == samples
