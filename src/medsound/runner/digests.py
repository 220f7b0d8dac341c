"""Digests of the user's files, read again only when a file's size or times change."""

import os
import stat
from pathlib import Path

from medsound.config import paths
from medsound.files import file_digest, recall, remember


def file_digests(files: list[str]) -> list[str]:
    """Empty for a file that cannot be read."""
    store = paths.cache() / "digests"
    known = recall(store) or {}
    stamps = {file: _stamp(file) for file in files}
    stale = [file for file, stamp in stamps.items() if stamp and known.get(file, "")[33:] != stamp]
    if stale:
        from medsound.parallel import progress

        known = {file: entry for file, entry in known.items() if entry[33:] == _stamp(file)}
        known |= {file: _entry(file, stamps[file]) for file in progress(stale, "fingerprint")}
        remember(store, known)
    return [known[file][:32] if stamps[file] else "" for file in files]


def _stamp(file: str) -> str:
    try:
        status = os.stat(file)
    except (OSError, ValueError):
        return ""
    regular = stat.S_ISREG(status.st_mode)
    return f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}" if regular else ""


def _entry(file: str, stamp: str) -> str:
    try:
        return f"{file_digest(Path(file))} {stamp}"
    except OSError:
        return ""
