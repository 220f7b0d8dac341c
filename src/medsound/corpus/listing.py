"""The files that a user's data consist of. Light to import, since every run fingerprints them."""

import os
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

from medsound.config.schema import Data
from medsound.corpus.patterns import PathPattern, is_pattern
from medsound.errors import UserError
from medsound.files import file_digest, value_digest

TABLE_SUFFIXES = (".csv", ".tsv", ".xlsx", ".xls", ".ods")
# Operating systems and spreadsheets leave these behind.
HIDDEN = (".", "~$", "__MACOSX", "Thumbs.db", "desktop.ini")
# A study may lie among its data, and what it writes is no part of them.
STUDY_FILES = {"artifacts", "metrics", "stages", "dvc.yaml", "dvc.lock", "params.yaml"}

# Each table by its path from the data's folder, with the columns that this path holds.
Tables = dict[str, dict[str, str]]


class Listing:
    """What `data` names at `location`, which is a table or a folder.

    Every path is relative to `folder`, which is that folder or the table's.
    """

    def __init__(self, location: Path, data: Data) -> None:
        self.location, self.data = location, data
        self.is_folder = location.is_dir()
        self.folder = location if self.is_folder else location.parent

    @cached_property
    def files(self) -> list[str]:
        return list_files(self.folder)

    @cached_property
    def audio_folder(self) -> str:
        """`data.audio`, or nothing where the audio lies in `folder`."""
        name = os.path.expanduser(self.data.audio or "").replace("\\", "/")
        if name and self.is_folder and not self.data.tables:
            raise UserError(
                "data.audio says where a table's files are, but data.path is a folder and "
                "data.tables names no table in it."
            )
        if not (self.folder / name).is_dir():
            raise UserError(f"There is no folder {self.folder / name}. Check data.audio.")
        return name

    @cached_property
    def audio_files(self) -> list[str]:
        """The files under `audio_folder`. A lone table without `data.audio` needs no listing."""
        if self.audio_folder:
            return list_files(self.folder / self.audio_folder)
        return self.files if self.is_folder else []

    @cached_property
    def tables(self) -> Tables:
        """The tables of recordings. A folder whose paths say everything has none."""
        if not self.is_folder:
            if self.data.tables:
                raise UserError("data.tables names tables in a folder, but data.path is a file.")
            return {self.location.name: {}}
        found: Tables = {}
        for entry in self.data.tables or []:
            found |= self._matching(entry, "data.tables")
        joined = {name for tables in self.joined for name in tables}
        if found and set(found) <= joined:
            raise UserError("data.join names every table of data.tables, so none lists recordings.")
        return {name: found[name] for name in sorted(set(found) - joined)}

    @cached_property
    def joined(self) -> list[Tables]:
        """The tables of subjects, for each entry of `data.join`."""
        return [self._matching(entry, "data.join") for entry in sorted(set(self.data.join or []))]

    def digest(self) -> str:
        """A digest of every table that is read, and of the file names in any listed folder."""
        names = [name for tables in (self.tables, *self.joined) for name in tables]
        return value_digest([(n, file_digest(self.folder / n)) for n in names], self.audio_files)

    def tables_nearby(self) -> list[str]:
        return [name for name in self.files if name.lower().endswith(TABLE_SUFFIXES)]

    def _matching(self, entry: str, param: str) -> Tables:
        if is_pattern(entry):
            pattern = PathPattern(entry, param)
            found = {name: read for name in self.files if (read := pattern.read(name)) is not None}
        else:
            name = os.path.normpath(os.path.expanduser(entry).replace("\\", "/"))
            found = {name: {}} if (self.folder / name).is_file() else {}
        if not found:
            nearby = ", ".join(self.tables_nearby()[:5]) or "none"
            raise UserError(
                f"{param} names '{entry}', but there is no such table in {self.folder}. "
                f"Tables there: {nearby}."
            )
        return found


def list_files(folder: Path) -> list[str]:
    """The path of every file below `folder` that is not hidden, in the alphabet's order."""
    return sorted(_walk(str(folder), "", frozenset()))


def _walk(folder: str, prefix: str, above: frozenset[str]) -> Iterator[str]:
    """Links to folders are followed, unless they lead back to a folder `above`."""
    if (real := os.path.realpath(folder)) in above:
        return
    with os.scandir(folder) as found:
        entries = {entry.name: entry for entry in found if not entry.name.startswith(HIDDEN)}
    is_study = {"dvc.yaml", "stages"} <= entries.keys()
    for name in entries.keys() - (STUDY_FILES if is_study else set()):
        if entries[name].is_dir():
            yield from _walk(entries[name].path, f"{prefix}{name}/", above | {real})
        else:
            # A name that is not UTF-8 could not be written into a table of results.
            yield os.fsencode(prefix + name).decode(errors="replace")
