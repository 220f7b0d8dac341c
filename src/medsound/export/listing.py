"""The files that a prediction is asked for."""

from collections.abc import Iterable
from os import PathLike, fspath
from pathlib import Path

from medsound.errors import UserError

Paths = str | PathLike[str] | Iterable[str | PathLike[str]]
NOT_AUDIO = {".csv", ".tsv", ".xlsx", ".json", ".txt", ".md", ".pdf", ".db", ".ini"}


def expand(paths: Paths) -> list[str]:
    """Files as given; folders give their files, less hidden ones, tables and notes."""
    files = []
    for given in [paths] if isinstance(paths, str | PathLike) else paths:
        folder = Path(given)
        if not folder.is_dir():
            files.append(fspath(given))
            continue
        found = [
            f"{fspath(given).rstrip('/')}/{path.relative_to(folder)}"
            for path in sorted(folder.rglob("*"))
            if not path.is_dir()
            and path.suffix.lower() not in NOT_AUDIO
            and not any(part.startswith(".") for part in path.relative_to(folder).parts)
        ]
        if not found:
            raise UserError(f"The folder {folder} holds no recordings.")
        files += found
    return files
