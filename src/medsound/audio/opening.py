"""Opening a file so that a failure of the system is never mistaken for a fault of the file."""

import errno
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

import av

from medsound.errors import PassingFailure, UnusableAudio


class NamelessFile:
    """A file's bytes from `origin` on, without the name from which FFmpeg would guess a format.

    FFmpeg takes a failed read for damage or for the end, so the error is kept in `failure`.
    """

    def __init__(self, file: BinaryIO, size: int) -> None:
        self.file, self.size = file, size
        self.origin = 0
        self.failure: OSError | MemoryError | None = None

    def read(self, count: int) -> bytes:
        try:
            return self.file.read(count)
        except (OSError, MemoryError) as error:
            self.failure = error
            return b""

    def read_at(self, position: int, count: int) -> bytes:
        return self.read(count) if self.seek(position) >= 0 else b""

    def seek(self, position: int, whence: int = os.SEEK_SET) -> int:
        try:
            start = self.origin if whence == os.SEEK_SET else 0
            return self.file.seek(start + position, whence) - self.origin
        except OSError as error:
            if error.errno != errno.EINVAL:  # which a damaged header causes by pointing nowhere
                self.failure = error
            return -1

    def tell(self) -> int:
        return self.file.tell() - self.origin


@contextmanager
def opened(path: Path) -> Iterator[NamelessFile]:
    """If the system fails or the file changes meanwhile, that replaces any other outcome."""
    with failures_as_reasons():
        if not path.is_file():
            raise PassingFailure("file not found")
        before = path.stat()
        if before.st_size == 0:
            raise UnusableAudio("empty file")
        with path.open("rb") as named:
            file = NamelessFile(named, before.st_size)
            try:
                yield file
            finally:
                if file.failure:
                    raise file.failure
                after = path.stat()
                if (after.st_size, after.st_mtime_ns) != (before.st_size, before.st_mtime_ns):
                    raise changed_meanwhile()


def changed_meanwhile() -> PassingFailure:
    return PassingFailure("unreadable audio", "the file changed while it was read")


@contextmanager
def failures_as_reasons() -> Iterator[None]:
    """Turn the errors of the system and of FFmpeg into `UnusableAudio`."""
    try:
        yield
    except MemoryError as error:
        raise PassingFailure("unreadable audio", "out of memory") from error
    except av.FFmpegError as error:
        # FFmpeg opens no file itself, so even its "input/output error" is about the content.
        raise UnusableAudio("unreadable audio", error.strerror or "") from error
    except FileNotFoundError as error:
        raise PassingFailure("file not found") from error
    except OSError as error:
        raise PassingFailure("unreadable audio", error.strerror or "") from error
