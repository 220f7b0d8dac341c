"""Digests, JSON, safe writing, and cache files that show when they are damaged."""

import hashlib
import json
import os
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

SEAL_BYTES = 4


def study_root() -> Path:
    """The user's own study folder, even while a queued experiment runs in a copy."""
    return Path(os.environ.get("DVC_ROOT", ".")).absolute()


def in_study(name: str) -> Path:
    """A path from the params. A relative one starts from the user's own study folder."""
    return study_root() / Path(name).expanduser()


def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:32]


def content_digest(sources: list[Path]) -> str:
    """Of these files, and of all that is in these folders."""
    files = [file for path in sources for file in (path, *sorted(path.rglob("*")))]
    return value_digest([file_digest(file) for file in files if file.is_file()])


def value_digest(*values: object) -> str:
    """A digest of plain values and dataclasses, by their printed form."""
    return hashlib.sha256(repr(values).encode()).hexdigest()[:32]


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A temporary path that becomes `path` on success, so no reader ever sees half a file."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{os.getpid()}.{path.name}")
    try:
        yield partial
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def write_text(path: Path, text: str) -> None:
    with replacing(path) as partial:
        partial.write_text(text, encoding="utf-8")


def write_json(path: Path, content: Any) -> None:
    write_text(path, json.dumps(content, indent=2, allow_nan=False) + "\n")


def read_json(path: Path) -> Any:
    return json.loads(path.read_bytes())


@contextmanager
def sealing(path: Path) -> Iterator[BinaryIO]:
    """A cache file to write. A checksum is added at its end, for `is_sealed` to compare."""
    with replacing(path) as partial, partial.open("w+b") as file:
        yield file
        file.write(_seal(file, file.seek(0, os.SEEK_END)))


def is_sealed(path: Path) -> bool:
    """Whether a cache file is there and as it was written, which a crash or a copy can undo."""
    try:
        with path.open("rb") as file:
            return _seal(file, file.seek(0, os.SEEK_END) - SEAL_BYTES) == file.read()
    except FileNotFoundError:
        return False


def read_sealed(path: Path) -> bytes:
    return path.read_bytes()[:-SEAL_BYTES]


def remember(path: Path, content: Any) -> None:
    with sealing(path) as file:
        file.write(json.dumps(content).encode())


def recall(path: Path) -> Any:
    """What `remember` stored, or None if it is absent or damaged."""
    return json.loads(read_sealed(path)) if is_sealed(path) else None


def _seal(file: BinaryIO, length: int) -> bytes:
    """The checksum of the file's first `length` bytes."""
    file.seek(0)
    checksum, block = 1, 2**20
    for start in range(0, length, block):
        checksum = zlib.crc32(file.read(min(block, length - start)), checksum)
    return checksum.to_bytes(SEAL_BYTES)
