"""`.cache/` keeps what the study's present data and code can use, and sheds the rest."""

import fcntl
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

from medsound.config import paths

_kept: dict[Path, set[str]] = {}


def keep_only(folder: Path, names: Iterable[str]) -> None:
    """All else in this folder of the cache is out of date, and goes once the stage has ended."""
    _kept[folder] = set(names)


def current(folder: Path, version: str) -> Path:
    """The place in `folder` for this version of something, which outdates the other versions."""
    keep_only(folder, [version])
    return folder / version


@contextmanager
def using_cache() -> Iterator[None]:
    """Run a stage. Queued experiments share the cache, so nothing is shed while another runs."""
    _kept.clear()
    paths.cache().mkdir(exist_ok=True)
    with (paths.cache() / "lock").open("a+") as lock:
        _lock(lock, fcntl.LOCK_SH)
        yield
        if _lock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB):
            for folder, names in _kept.items():
                for path in folder.glob("*"):
                    if path.name not in names:
                        _remove(path)


def _lock(file: IO[str], kind: int) -> bool:
    """Whether the lock was had. Some network file systems have none."""
    with suppress(OSError):
        fcntl.flock(file, kind)
        return True
    return False


def _remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path)
    else:
        path.unlink()
