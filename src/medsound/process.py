"""How medsound's own processes behave. A program that imports medsound is left alone."""

import atexit
import ctypes
import gc
import os
import platform
import threading
import time
from contextlib import suppress
from functools import cache

WATCH_EVERY_S = 0.1


@cache
def tune_process() -> None:
    # Imports make many objects that are no garbage. Searching them, as they come and again at
    # exit, takes most of a second.
    gc.set_threshold(500_000)
    atexit.register(gc.freeze)
    # glibc returns each large freed block to the kernel, and the next step faults it back in.
    if libc := _glibc():
        trim_threshold, mmap_max = -1, -4
        libc.mallopt(trim_threshold, 2**30)
        libc.mallopt(mmap_max, 0)


def release_memory() -> None:
    """Give back what is no longer used. Whatever remains is never searched for garbage again."""
    gc.collect()
    gc.freeze()
    if libc := _glibc():
        libc.malloc_trim(0)


def _glibc() -> ctypes.CDLL | None:
    return ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None


def stage_starter() -> int:
    """The process that runs this stage. Some shells, such as dash, stay between the two."""
    import psutil

    starter = psutil.Process(os.getppid())
    with suppress(psutil.Error, IndexError):
        while "stages/run" in starter.cmdline()[-1] and (parent := starter.parent()):
            starter = parent
    return starter.pid


def has_ended(pid: int) -> bool:
    import psutil

    with suppress(psutil.Error):
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    return True


@cache
def end_with(starter: int) -> None:
    """End this process when the one that started it ends, so that it writes into no later run."""
    parent = os.getppid()

    def watch() -> None:
        try:
            while os.getppid() == parent and not has_ended(starter):
                time.sleep(WATCH_EVERY_S)
        finally:
            os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
