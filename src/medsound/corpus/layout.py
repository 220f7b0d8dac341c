"""Where a corpus keeps its table and its audio. Light to import, since every run starts here."""

import os
import unicodedata
from collections.abc import Iterable
from pathlib import Path

from medsound.errors import UserError

TABLE_NAME = "metadata_compiled.csv"
ORIGINAL_SUFFIXES = (".webm", ".ogg")


def coughvid_table(location: Path) -> Path:
    """`location` is the table, its folder, or the folder that the archive was unpacked in."""
    if location.is_file():
        return location
    if not location.is_dir():
        raise UserError(f"There is nothing at {location}. Check data.path.")
    if (location / TABLE_NAME).is_file():
        return location / TABLE_NAME
    found = list(location.glob(f"*/{TABLE_NAME}"))
    if len(found) != 1:
        raise UserError(
            f"Expected one {TABLE_NAME} in {location} or just below it, but found {len(found)}."
        )
    return found[0]


def table_path(location: Path, source: str) -> Path:
    if source != "table":
        return coughvid_table(location)
    if location.is_dir():
        raise UserError(f"data.path must be the table of recordings, but {location} is a folder.")
    if not location.exists():
        raise UserError(f"There is no table at {location}. Check data.path.")
    return location


def audio_paths(location: Path, source: str, files: Iterable[str]) -> list[str]:
    """`files` are paths relative to a user's table, or COUGHVID's uuids."""
    folder = str(table_path(location, source).parent)
    if source == "table":
        return [_as_on_disk(os.path.join(folder, file.replace("\\", "/"))) for file in files]
    names = [name for name in os.listdir(folder) if not name.endswith((".json", ".csv"))]
    # Where a recording also has a converted copy, the original comes later and wins.
    names.sort(key=lambda name: (name.endswith(ORIGINAL_SUFFIXES), name))
    by_uuid = {name.partition(".")[0]: name for name in names}
    return [f"{folder}/{by_uuid.get(uuid, uuid + '.webm')}" for uuid in files]


def _as_on_disk(path: str) -> str:
    """A Mac may spell an accented name with other code points than a spreadsheet does."""
    if path.isascii():
        return path
    spellings = (path, unicodedata.normalize("NFC", path), unicodedata.normalize("NFD", path))
    return next(filter(os.path.exists, spellings), path)
