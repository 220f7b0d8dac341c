import errno
import io
import os
from pathlib import Path

import pytest
from helpers import DEFAULTS, cough, encode

from medsound.audio import recording
from medsound.audio.recording import read_recording


@pytest.fixture
def path(tmp_path):
    return encode(tmp_path / "a.flac", cough(0), codec="flac", container="flac")


def outcome(path):
    found = read_recording(path, DEFAULTS.segment)
    return found.problem, found.detail, found.passing, len(found.segments)


def once_reading(monkeypatch, position, happen):
    """Let something happen, a single time, when a file is read at or after `position`."""
    pending = [happen]

    class File(io.FileIO):
        def read(self, count):
            if self.tell() >= position and pending:
                pending.pop()()
            return super().read(count)

    monkeypatch.setattr(Path, "open", lambda path, mode: File(path))


@pytest.mark.parametrize("position", [0, 40000])
@pytest.mark.parametrize("code", ["EIO", "ESTALE", "ENOMEM", "EMFILE", "EACCES"])
def test_a_failed_read_is_not_damage(path, monkeypatch, code, position):
    number = getattr(errno, code)

    def fail():
        raise OSError(number, os.strerror(number))

    once_reading(monkeypatch, position, fail)
    assert outcome(path) == ("unreadable audio", os.strerror(number), True, 0)
    assert outcome(path)[:3] == ("", "", False)


def test_a_file_that_vanishes_or_is_absent(path, monkeypatch):
    once_reading(monkeypatch, 40000, path.unlink)
    assert outcome(path) == outcome(path) == ("file not found", "", True, 0)


def test_a_file_that_shrinks_while_it_is_read(path, monkeypatch):
    once_reading(monkeypatch, 20000, lambda: os.truncate(path, 50000))
    assert outcome(path) == ("unreadable audio", "the file changed while it was read", True, 0)


def test_no_memory(path, monkeypatch):
    monkeypatch.setattr(recording, "find_events", lambda *_: bytearray(2**62))
    assert outcome(path) == ("unreadable audio", "out of memory", True, 0)


def test_a_bad_file_is_no_passing_failure(path):
    for content in (b"", b"no audio" * 50, path.read_bytes()[:20]):
        path.write_bytes(content)
        problem, _, passing, _ = outcome(path)
        assert problem and not passing
