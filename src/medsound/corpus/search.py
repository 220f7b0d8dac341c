"""Finding a table's files at any depth under `data.audio`, and never another person's namesake."""

import posixpath
import re
from collections.abc import Iterable
from itertools import takewhile

from medsound.corpus.layout import name_key, name_keys
from medsound.errors import UserError

Parts = tuple[str, ...]

_ROOT = re.compile(r"([A-Za-z]:|~)?[/\\]")


class Search:
    """A file fits a listed path if its own path ends with that one.

    So `p1/a` finds `2019/P1/a.wav`, and never `p2/a.wav`. Where that finds nothing in a whole
    table, the leading folders that all its rows share are passed over, since they tell nobody
    apart. An absolute path also finds a file whose whole path it ends with.
    """

    def __init__(self, files: list[str]) -> None:
        self.folders = {file: _parts(file)[:-1] for file in files}
        self.by_ending: dict[Parts, list[str]] = {}
        self.by_whole_path: dict[Parts, list[str]] = {}
        for file, folders in self.folders.items():
            for name in name_keys(posixpath.basename(file)):
                self.by_whole_path.setdefault((*folders, name), []).append(file)
                for start in range(len(folders) + 1):
                    self.by_ending.setdefault((*folders[start:], name), []).append(file)

    def find(self, listed: dict[str, list[str]]) -> dict[str, dict[str, str]]:
        """For each table and the paths that it lists, the file of each path that has one.

        If the audio is sorted into folders that are named like the tables or their folders, each
        table finds files in its own only.
        """
        marks = _marks(list(listed))
        found = {table: self._in_table(paths, marks[table]) for table, paths in listed.items()}
        if any(marks.values()) and not any(found.values()):
            marks = dict.fromkeys(listed, frozenset())
            found = {table: self._in_table(paths, marks[table]) for table, paths in listed.items()}
        _check_nothing_is_shared(found)
        return found

    def _in_table(self, paths: list[str], marks: frozenset[str]) -> dict[str, str]:
        def own(files: Iterable[str]) -> list[str]:
            return [file for file in files if marks.issubset(self.folders[file])]

        listed = {path: parts for path in sorted(set(paths)) if (parts := _parts(path))}
        fitting: dict[str, list[str]] = {}
        for skipped in range(_shared_folders(listed.values()) + 1):
            fitting = {
                path: own(self.by_ending.get(parts[skipped:] or parts, []))
                for path, parts in listed.items()
            }
            if any(fitting.values()):
                break
        found = {}
        for path, files in fitting.items():
            if (exact := posixpath.normpath(path.replace("\\", "/"))) in files:
                files = [exact]
            if not files and _ROOT.match(path):
                tails = (listed[path][start:] for start in range(1, len(listed[path])))
                files = next(filter(None, (own(self.by_whole_path.get(t, [])) for t in tails)), [])
            if len(files) > 1:
                raise UserError(
                    f"The table's '{path}' is ambiguous: it could be {files[0]} or {files[1]}. "
                    "Write it with its folder and extension, or narrow data.audio."
                )
            if files:
                found[path] = files[0]
        return found


def _shared_folders(paths: Iterable[Parts]) -> int:
    """How many leading folders are the same in every path that has any."""
    levels = zip(*(parts[:-1] for parts in paths if parts[1:]), strict=False)
    return len(list(takewhile(lambda names: len(set(names)) == 1, levels)))


def _parts(path: str) -> Parts:
    parts = name_key(path).replace("\\", "/").split("/")
    return tuple(part for part in parts if part not in ("", ".", ".."))


def _marks(tables: list[str]) -> dict[str, frozenset[str]]:
    """The folders that set each table apart from the others, or else its own name."""
    if len(tables) == 1:
        return {tables[0]: frozenset()}
    parts = {table: _parts(posixpath.splitext(table)[0]) for table in tables}
    common = frozenset.intersection(*map(frozenset, parts.values()))
    return {t: frozenset(own[:-1]) - common or frozenset(own) - common for t, own in parts.items()}


def _check_nothing_is_shared(found: dict[str, dict[str, str]]) -> None:
    """Stop if paths in different folders lead to one file, since one of theirs must be missing."""
    claims: dict[str, tuple[Parts, str]] = {}
    for table, files in found.items():
        for path, file in files.items():
            claim = (table, *_parts(path)[:-1]), f"'{path}' in {table}"
            if (first := claims.setdefault(file, claim))[0] != claim[0]:
                raise UserError(
                    f"Both {first[1]} and {claim[1]} could be {file} under data.audio, so one of "
                    "them may be another person's recording. Restore the missing file, or leave "
                    "its row out."
                )
