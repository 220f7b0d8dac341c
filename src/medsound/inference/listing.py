"""The files that a prediction is asked for."""

import os
from collections.abc import Iterable, Iterator
from os import PathLike, fspath
from pathlib import Path

from medsound.errors import UserError

Paths = str | PathLike[str] | Iterable[str | PathLike[str]]
TABLES = {".csv", ".tsv", ".xlsx", ".xls", ".ods"}
NOT_AUDIO = {*TABLES, ".json", ".txt", ".md", ".pdf", ".db", ".ini"}


def lone_table(paths: list[str]) -> Path | None:
    """The table, if that is all that was given."""
    return Path(paths[0]) if len(paths) == 1 and Path(paths[0]).suffix.lower() in TABLES else None


def as_list(paths: Paths) -> list[str]:
    return [fspath(path) for path in ([paths] if isinstance(paths, str | PathLike) else paths)]


def expand(paths: Paths) -> list[str]:
    """Files as given; folders give their files, less hidden ones, tables and notes."""
    files = []
    for given in as_list(paths):
        found = list(_files_in(given, set())) if os.path.isdir(given) else [given]
        if not found:
            raise UserError(f"The folder {given} holds no recordings.")
        files += found
    return files


def _files_in(folder: str, entered: set[str]) -> Iterator[str]:
    """Linked folders are followed, but no folder is entered twice."""
    if (real := os.path.realpath(folder)) in entered:
        return
    entered.add(real)
    for name in sorted(name for name in os.listdir(folder) if not name.startswith(".")):
        path = os.path.join(folder, name)
        if os.path.isdir(path):
            yield from _files_in(path, entered)
        elif Path(name).suffix.lower() not in NOT_AUDIO:
            yield path
