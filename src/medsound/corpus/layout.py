"""Where a corpus keeps its table and its audio. Light to import, since every run starts here."""

import os
import re
import unicodedata
from collections.abc import Iterable
from contextlib import suppress
from itertools import islice
from pathlib import Path

from medsound.config import paths
from medsound.config.schema import Params
from medsound.errors import UserError
from medsound.files import in_study

TABLE_NAME = "metadata_compiled.csv"
ORIGINAL_SUFFIXES = (".webm", ".ogg")
AUDIO_SUFFIXES = {
    *(".wav", ".flac", ".mp3", ".m4a", ".aac", ".ogg", ".oga", ".opus", ".webm", ".caf", ".aif"),
    *(".aiff", ".amr", ".3gp", ".wma", ".nsp", ".au", ".mp4", ".mov"),
}
WFDB_SUFFIXES = (".hea", ".dat")
FOLDERS_SEARCHED = 2000
_WINDOWS_ROOT = re.compile(r"[A-Za-z]:/|//")


def coughvid_table(location: Path) -> Path:
    """`location` is the table, its folder, or the folder that the archive was unpacked in."""
    if location.is_file():
        return location
    if not location.is_dir():
        raise UserError(f"There is nothing at {location}. Check data.path.")
    if len(found := coughvid_tables(location)) != 1:
        raise UserError(
            f"Expected one {TABLE_NAME} in {location} or just below it, but found {len(found)}."
        )
    return found[0]


def coughvid_tables(folder: Path) -> list[Path]:
    """COUGHVID's table in the folder, or else all that lie just below it."""
    return list(folder.glob(TABLE_NAME)) or list(folder.glob(f"*/{TABLE_NAME}"))


def table_path(location: Path, source: str) -> Path:
    """COUGHVID's table, or the user's own table or folder."""
    if source != "table":
        return coughvid_table(location)
    if not location.exists():
        raise UserError(f"There is no table or folder at {location}. Check data.path.")
    return location


def audio_paths(location: Path, source: str, files: Iterable[str]) -> list[str]:
    """`files` are paths relative to a user's table or folder, or COUGHVID's uuids."""
    folder = str(_folder(table_path(location, source)))
    if source == "table":
        return list(map(_Finder(folder), files))
    names = [name for name in os.listdir(folder) if not name.endswith((".json", ".csv"))]
    # Where a recording also has a converted copy, the original comes later and wins.
    names.sort(key=lambda name: (name.endswith(ORIGINAL_SUFFIXES), name))
    by_uuid = {name.partition(".")[0]: name for name in names}
    return [f"{folder}/{by_uuid.get(uuid, uuid + '.webm')}" for uuid in files]


def _folder(location: Path) -> Path:
    return location if location.is_dir() else location.parent


class _Finder:
    """Finds a listed file as its author's computer would, or as its author surely meant it.

    Case and the code points of accents do not matter, the extension may be left out, and a path on
    a Windows drive is looked for under the table's folder. A file is never taken from a folder
    that the path does not name, since a namesake there may be another person's.
    """

    def __init__(self, folder: str) -> None:
        self.folder = folder
        self.listings: dict[str, dict[str, list[str]]] = {}

    def __call__(self, file: str) -> str:
        """The path on disk, or the path as listed if there is no such file."""
        file = file.replace("\\", "/")
        path = os.path.join(self.folder, file)
        if os.path.isfile(path):
            return path
        parts = [part for part in file.split("/") if part]
        if _WINDOWS_ROOT.match(file):
            attempts = [(self.folder, parts[skipped:]) for skipped in range(1, len(parts))]
        else:
            attempts = [("/" if file.startswith("/") else self.folder, parts)]
        for top, tail in attempts:
            found = sorted(filter(os.path.isfile, self._matches(top, tail)))
            if len(found) > 1:
                raise UserError(
                    f"The table's '{file}' could be {found[0]} or {found[1]}. Write it exactly."
                )
            if found:
                return found[0]
        return path

    def _matches(self, top: str, parts: list[str]) -> list[str]:
        found = [top]
        for part in parts:
            found = [os.path.join(path, name) for path in found for name in self._names(path, part)]
        return found

    def _names(self, folder: str, wanted: str) -> list[str]:
        if wanted in (".", ".."):
            return [wanted]
        if folder not in self.listings:
            listing = self.listings.setdefault(folder, {})
            with suppress(OSError):
                for name in os.listdir(folder):
                    for key in name_keys(name):
                        listing.setdefault(key, []).append(name)
        return self.listings[folder].get(name_key(wanted), [])


def name_key(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()


def name_keys(name: str) -> list[str]:
    """The ways in which a table may name a file."""
    stem, suffix = os.path.splitext(key := name_key(name))
    return [key, stem] if suffix in AUDIO_SUFFIXES else [key]


def is_audio(name: str) -> bool:
    return os.path.splitext(name)[1].lower() in AUDIO_SUFFIXES


def why_not_found(path: str, location: Path, audio: str | None) -> str:
    """A sentence on a listed file that is not at `path`, with any namesake among the data."""
    top = _folder(location)
    wanted = name_key(os.path.splitext(os.path.basename(path))[0])
    for folder, _, names in islice(
        os.walk(top / os.path.expanduser(audio or "")), FOLDERS_SEARCHED
    ):
        for name in sorted(names):
            is_record = name_key(name) == f"{wanted}.hea"
            if not is_record and wanted not in name_keys(name):
                continue
            found = os.path.relpath(os.path.join(folder, name), top)
            advice = "Write each path with its own folder and extension."
            if is_record:
                advice = "That is a WFDB record, which has to be converted to WAV first."
            elif not audio and name_key(os.path.basename(path)) in name_keys(name):
                advice = "To look for the files at any depth, add --set data.audio=."
            return f"There is no {path}, but there is '{found}'. {advice}"
    if audio:
        return f"There is no {path}, nor a file of that name at any depth under data.audio."
    return (
        f"There is no {path}. Paths are relative to the table's folder, unless data.audio names "
        "the folder to look in."
    )


def data_location(params: Params) -> Path:
    """The user's table or folder, or COUGHVID's folder, which is downloaded if need be."""
    if params.data.synthetic:
        return (paths.SOURCE / "demo").absolute()
    if params.data.path:
        return in_study(params.data.path)
    from medsound.corpus.archive import fetch

    return fetch(params.source.archive_url, params.source.archive_md5)
