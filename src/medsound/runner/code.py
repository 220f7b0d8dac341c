"""Digests of the code that something runs: its files, those that they import, and libraries."""

import importlib.util
import re
import sys
from collections.abc import Iterable, Iterator
from functools import cache
from importlib import metadata
from pathlib import Path

from medsound.config.paths import PACKAGE
from medsound.files import file_digest, value_digest
from medsound.version import __version__

_IMPORT = re.compile(r"^[ \t]*(?:from +([\w.]+) +)?import +(\([^)]*\)|[^#;\n]*)", re.MULTILINE)
_TEMPLATE = re.compile(r'"([\w.]+\.(?:html|css|onnx))"')
# What stands in these reaches a stage as values, and the values are fingerprinted.
_NOT_FOLLOWED = re.compile(r"medsound(\.config\b.*)?")
_CHANGE_NO_RESULT = {"distributed", "joblib", "pooch", "threadpoolctl", "tqdm"}
# Finding a distribution by its module is slow, so ours that have another name are listed.
_DISTRIBUTIONS = {
    "docx": "python-docx",
    "parselmouth": "praat-parselmouth",
    "sklearn": "scikit-learn",
    "yaml": "pyyaml",
}


class Code:
    """Reads each file once, so a new one is needed to see an edit."""

    def __init__(self) -> None:
        self._read, self._version = cache(_read), cache(_version)

    def digest(self, sources: Iterable[str | Path]) -> str:
        """Of the release, and of `sources`: our stage scripts, modules, or the user's files."""
        pending: list[tuple[Path, Path | None]] = []  # each with the user's folder of modules
        seen, libraries = set(), set()
        for source in sources:
            if isinstance(source, Path):
                pending.append((source, None))
            elif source.startswith("medsound."):
                pending += [(file, None) for file in _files_of(source, PACKAGE.parent)]
            elif source.endswith(".py"):
                pending.append((Path(source), Path(source).parent))
            elif root := _source_folder(source):
                pending += [(file, root) for file in _files_of(source, root)]
            else:
                libraries.add(source.partition(".")[0])
        while pending:
            if (place := pending.pop()) not in seen and place[0].is_file():
                seen.add(place)
                _, files, names = self._read(*place)
                pending += [(file, place[1]) for file in files]
                libraries |= names
        libraries -= {*sys.stdlib_module_names, *_CHANGE_NO_RESULT}
        digests = sorted({self._read(*place)[0] for place in seen})
        return value_digest(__version__, digests, list(map(self._version, sorted(libraries))))


def _read(file: Path, root: Path | None) -> tuple[str, list[Path], set[str]]:
    """A file's digest, the files that it needs from the package or `root`, and its libraries."""
    source = file.read_text(encoding="utf-8", errors="replace")
    files, libraries = [file.with_name(name) for name in _TEMPLATE.findall(source)], set()
    for module in _modules(source):
        name = module.lstrip(".")
        if _NOT_FOLLOWED.fullmatch(module):
            continue
        if module.startswith("medsound."):
            files += _files_of(name, PACKAGE.parent)
        elif name != module:
            files += _files_of(name, file.parents[len(module) - len(name) - 1])
        elif root and (found := _files_of(name, root)):
            files += found
        else:
            libraries.add(name.partition(".")[0])
    return file_digest(file), files, libraries


def _modules(source: str) -> Iterator[str]:
    """Every dotted name that is imported. What follows `from x import` may be a module too."""
    for origin, imported in _IMPORT.findall(source):
        names = re.findall(r"(?:^|[,(])\s*([\w.]+)", imported)
        if origin:
            yield from [origin, *(f"{origin.removesuffix('.')}.{name}" for name in names)]
        else:
            yield from names


def _files_of(module: str, root: Path) -> list[Path]:
    """A module's file under `root`, and those of the user's packages that it lies in."""
    parts = module.split(".")
    stems = [root.joinpath(*parts[: count + 1]) for count in range(len(parts))]
    if parts[0] == "medsound":
        return [file] if (file := stems[-1].with_suffix(".py")).is_file() else []
    files = [file for stem in stems for file in (stem / "__init__.py", Path(f"{stem}.py"))]
    return [file for file in files if file.is_file()]


def _source_folder(module: str) -> Path | None:
    """Where a module is imported from, if it is edited in place and so is no library."""
    spec = importlib.util.find_spec(module.partition(".")[0])
    if not (spec and spec.origin) or re.search("(site|dist)-packages", spec.origin):
        return None
    return Path(spec.origin).parents[bool(spec.submodule_search_locations)]


def _version(module: str) -> str:
    try:
        return metadata.version(_DISTRIBUTIONS.get(module, module))
    except metadata.PackageNotFoundError:
        if importlib.util.find_spec(module) is None:
            return ""
        return " ".join(map(metadata.version, metadata.packages_distributions().get(module, [])))
