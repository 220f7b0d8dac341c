"""The segment stage's files. The samples stand once, in the cache, and can be decoded again."""

from dataclasses import asdict
from functools import partial
from pathlib import Path

import pandas as pd

from medsound.audio.descriptions import NO_DESCRIPTION, save_descriptions
from medsound.audio.recording import read_recording
from medsound.config import paths
from medsound.config.schema import Params, Segment
from medsound.corpus.layout import audio_paths, data_location
from medsound.corpus.stretches import spans
from medsound.errors import UserError
from medsound.files import is_sealed, read_json, value_digest, write_json
from medsound.parallel import map_parallel, progress
from medsound.runner.cache import keep_only
from medsound.runner.clips import decoded_folder
from medsound.runner.decoded import DESCRIBERS, Audio, Decoded, holds, load_decoded, store_decoded
from medsound.runner.digests import file_digests
from medsound.tables import read_csv, write_csv

FIGURES = ["duration_s", "sample_rate", "channels", "clipped_share", "level_db", "noise_db"]
PARALLEL_FROM_FILES = 60
CHANGED = "Some recordings changed or went away during the run. Run `dvc repro` again."


def write_segments(recordings: pd.DataFrame, params: Params) -> pd.DataFrame:
    """Decode the filter's recordings, and write what was found. Returns the quality table."""
    entries, decoded = _decode(recordings, params, params.segment)
    segments, quality = [], []
    for name, (found, lengths, _) in zip(recordings["recording"], decoded, strict=True):
        segments += [(name, n, *found.events_s[n], length) for n, length in enumerate(lengths)]
        quality.append(
            {
                "recording": name,
                **{figure: str(found.quality.get(figure, "")) for figure in FIGURES},
                "segments": len(lengths),
                "problem": found.problem,
                "detail": found.detail,
                "file_digest": found.file_digest,
                "audio_digest": found.audio_digest,
            }
        )
    for kind in DESCRIBERS:
        arrays = [each.recording.descriptions.get(kind, NO_DESCRIPTION) for each in decoded]
        save_descriptions(paths.SEGMENT, kind, arrays)
    digest = value_digest([each.samples_digest for each in decoded])
    audio = {"segment": asdict(params.segment), "samples": digest, "entries": entries}
    write_json(paths.AUDIO, audio)
    columns = ["recording", "segment", "start_s", "end_s", "samples"]
    write_csv(paths.SEGMENT / "segments.csv", pd.DataFrame(segments, columns=columns))
    write_csv(paths.SEGMENT / "quality.csv", table := pd.DataFrame(quality))
    return table


def restore_audio(params: Params) -> None:
    """Decode again what the segment stage found, where the cache has lost it."""
    stored = read_json(paths.AUDIO)
    folder = decoded_folder(settings := Segment(**stored["segment"]))
    checked = progress(stored["entries"], "check the cache")
    if all(holds(folder / entry, sum(lengths)) for entry, lengths in checked):
        return
    entries, _ = _decode(read_csv(paths.FILTER / "recordings.csv"), params, settings)
    if entries != stored["entries"]:
        raise UserError(
            "The recordings now give other segments than the study holds, as they can on another "
            "machine. Run `dvc repro --force`."
        )


def _decode(
    recordings: pd.DataFrame, params: Params, settings: Segment
) -> tuple[list[list], list[Decoded]]:
    """The entries that have segments, with their lengths, and what is known of each recording."""
    files = audio_paths(data_location(params), params.data.source, recordings["file"])
    digests = file_digests(files)
    # DVC files a stage's result under what `scan` saw, so a file must not be away only now.
    if (paths.SCAN / "data" / "audio").read_text() not in ("none", value_digest(digests)):
        raise UserError(CHANGED)
    rows = list(map(Audio, map(Path, files), spans(recordings), digests))
    distinct = {row.entry: row for row in rows if row.entry}
    keep_only(folder := decoded_folder(settings), distinct)
    missing = [
        row
        for entry, row in progress(distinct.items(), "check the cache")
        if not is_sealed(folder / entry)
    ]
    store, jobs = partial(store_decoded, folder, settings), params.jobs
    list(map_parallel(store, missing, "decode", jobs=jobs, worthwhile_from=PARALLEL_FROM_FILES))
    if file_digests(files) != digests:
        for row in missing:
            (folder / row.entry).unlink()
        raise UserError(CHANGED)
    decoded = [
        # A file that could not be opened has no entry, and is asked again for the reason.
        load_decoded(folder / row.entry)
        if row.entry
        else Decoded(read_recording(row.file, settings), [], "")
        for row in progress(rows, "gather")
    ]
    pairs = zip(rows, decoded, strict=True)
    return [[row.entry, found.lengths] for row, found in pairs if found.lengths], decoded
