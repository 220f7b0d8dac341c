"""The real recordings that the detector learns from, each dealt to training, tuning or test."""

import argparse
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from medsound.corpus.layout import audio_paths, coughvid_table
from medsound.files import file_digest

# Speakers, or whatever else must stay together, are dealt these parts in the order of their names.
DEAL = ["training", "test", "training", "tuning", "training", "test", "training", "training"]
# The segmenter's settings were tuned on COUGHVID's even places, so all the odd ones are for test.
HALVES = ["training", "test", "training", "test", "training", "test", "tuning", "test"]
FOLDERS = {
    "coughvid": "recordings in COUGHVID's layout",
    "boundaries": "a table of coughs marked in those: uuid, start_s, end_s",
    "coughs": "covid19-cough, with its recordings.csv and near_copies.csv",
    "other-sounds": "a folder for each kind of sound that is no cough, with speech/ among them",
}


class Source(NamedTuple):
    path: Path
    kind: str
    part: str
    holds_coughs: bool = False
    marks_s: np.ndarray | None = None  # the start and end of each cough, where they are known


def add_folders(parser: argparse.ArgumentParser) -> None:
    for name, meaning in FOLDERS.items():
        parser.add_argument(f"--{name}", type=Path, required=True, help=meaning)


def real_sources(folders: argparse.Namespace) -> list[Source]:
    return [
        *_coughvid(folders.coughvid, pd.read_csv(folders.boundaries)),
        *_unmarked_coughs(folders.coughs),
        *_other_sounds(folders.other_sounds),
    ]


def audio_files(folder: Path) -> list[Path]:
    suffixes = {".flac", ".mp3", ".ogg", ".opus", ".wav", ".webm"}
    if not (files := sorted(path for path in folder.rglob("*") if path.suffix in suffixes)):
        raise SystemExit(f"{folder} holds no audio.")
    return files


def _dealt(groups, deal=DEAL):
    parts = {group: deal[place % len(deal)] for place, group in enumerate(sorted(set(groups)))}
    return [parts[group] for group in groups]


def _coughvid(folder, boundaries):
    marks = {
        uuid: rows[["start_s", "end_s"]].to_numpy() for uuid, rows in boundaries.groupby("uuid")
    }
    table = pd.read_csv(coughvid_table(folder), index_col="uuid").drop(list(marks))
    # A high cough_detected is often wrong, so only the experts' ratings say that there is a cough.
    ratings = table.filter(like="quality_")
    rated, denied = ratings.notna().any(axis=1), (ratings == "no_cough").any(axis=1)
    unlikely = ~rated & (table["cough_detected"] < 0.1)
    kinds = {
        "coughvid, marked": (list(marks), True),
        "coughvid, rated a cough": (list(table.index[rated & ~denied]), True),
        "coughvid, rated no cough": (list(table.index[denied]), False),
        "coughvid, cough_detected under 0.1": (list(table.index[unlikely]), False),
    }
    for kind, (uuids, holds_coughs) in kinds.items():
        files = audio_paths(folder, "coughvid", uuids)
        for uuid, file, part in zip(uuids, files, _dealt(uuids, HALVES), strict=True):
            yield Source(Path(file), kind, part, holds_coughs, marks.get(uuid))


def _unmarked_coughs(folder):
    """Copies are left out, so that no recording is in two parts."""
    table = pd.read_csv(folder / "recordings.csv")
    table["digest"] = [file_digest(folder / path) for path in table["path"]]
    copies = table["digest"][table["path"].isin(pd.read_csv(folder / "near_copies.csv")["b"])]
    table = table[~table["digest"].isin(copies)].drop_duplicates("digest")
    for row, part in zip(table.itertuples(), _dealt(table["path"]), strict=True):
        yield Source(folder / row.path, f"covid19-cough, {row.source}", part, holds_coughs=True)


def _other_sounds(folder):
    """LibriSpeech names a file `speaker-chapter-number`, and ESC `fold-original-take`."""
    for kind in sorted(path for path in folder.iterdir() if path.is_dir()):
        files = audio_files(kind)
        origins = [file.stem.split("-")[kind.name != "speech"] for file in files]
        for file, part in zip(files, _dealt(origins), strict=True):
            yield Source(file, kind.name, part)
