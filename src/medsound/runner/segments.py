"""The segment stage's files, and the cache that spares decoding a recording twice."""

from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from medsound.audio.decode import Stretch
from medsound.audio.descriptions import NO_DESCRIPTION, Describers, save_descriptions
from medsound.audio.fingerprint import FINGERPRINT, fingerprint
from medsound.audio.recording import Recording, read_recording
from medsound.audio.traits import TRAITS, measure_traits
from medsound.channel.measures import measure_channel
from medsound.config import paths
from medsound.config.catalogue import CHANNEL
from medsound.config.schema import Segment
from medsound.errors import UserError
from medsound.files import is_sealed, value_digest
from medsound.parallel import map_parallel
from medsound.runner.decoded import Audio, load_decoded, store_decoded
from medsound.runner.digests import file_digests
from medsound.tables import write_csv

# Each becomes artifacts/segment/<name>.npz, with an array for each row of quality.csv.
DESCRIBERS: Describers = {
    FINGERPRINT: fingerprint,
    CHANNEL: measure_channel,
    TRAITS: measure_traits,
}
FIGURES = ["duration_s", "sample_rate", "channels", "clipped_share", "level_db", "noise_db"]
PARALLEL_FROM_FILES = 60
CHANGED = "Some recordings changed or went away during the run. Run `dvc repro` again."


def read_all(
    files: list[str], stretches: Sequence[Stretch | None], settings: Segment, jobs: int | None
) -> Iterator[Recording]:
    """Decode what is not in the cache, and then stream every recording from there."""
    digests = file_digests(files)
    # DVC files this stage's result under what `scan` saw, so a file must not be away only now.
    if (paths.SCAN / "data" / "audio").read_text() not in ("none", value_digest(digests)):
        raise UserError(CHANGED)
    code = (paths.SCAN / "code" / "segment").read_text()
    folder = paths.cache() / "segments" / value_digest(settings, code)
    rows = list(map(Audio, map(Path, files), stretches, digests))
    entries = {row: folder / value_digest(row.digest, row.stretch) for row in rows if row.digest}
    missing = {entry: row for row, entry in entries.items() if not is_sealed(entry)}
    store = partial(store_decoded, settings=settings, describers=DESCRIBERS)
    tasks = list(missing.items())
    list(map_parallel(store, tasks, "decode", jobs=jobs, worthwhile_from=PARALLEL_FROM_FILES))
    if file_digests(files) != digests:
        for entry in missing:
            entry.unlink()
        raise UserError(CHANGED)
    for row in rows:
        # A file that could not be opened has no entry, and is asked again for the reason.
        yield load_decoded(entries[row]) if row.digest else read_recording(row.file, settings)


def write_segments(names: pd.Series, recordings: Iterator[Recording]) -> pd.DataFrame:
    """Write the segments' samples end to end, the descriptions and the two tables.

    Returns the quality table.
    """
    segments, quality = [], []
    described: dict[str, list[np.ndarray]] = {kind: [] for kind in DESCRIBERS}
    with (paths.SEGMENT / "samples.f32").open("wb") as samples:
        for name, found in zip(names, recordings, strict=True):
            for number, audio in enumerate(found.segments):
                samples.write(audio.data)
                segments.append((name, number, *found.events_s[number], len(audio)))
            for kind, arrays in described.items():
                arrays.append(found.descriptions.get(kind, NO_DESCRIPTION))
            quality.append(
                {
                    "recording": name,
                    **{figure: str(found.quality.get(figure, "")) for figure in FIGURES},
                    "segments": len(found.segments),
                    "problem": found.problem,
                    "detail": found.detail,
                    "file_digest": found.file_digest,
                    "audio_digest": found.audio_digest,
                }
            )
    for kind, arrays in described.items():
        save_descriptions(paths.SEGMENT, kind, arrays)
    columns = ["recording", "segment", "start_s", "end_s", "samples"]
    write_csv(paths.SEGMENT / "segments.csv", pd.DataFrame(segments, columns=columns))
    write_csv(paths.SEGMENT / "quality.csv", table := pd.DataFrame(quality))
    return table
