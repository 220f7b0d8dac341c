"""Settings that make each of medsound's own processes quicker."""

import atexit
import ctypes
import gc
import platform
from functools import cache


@cache
def tune_process() -> None:
    # Imports make many objects that are no garbage. Searching them, as they come and again at
    # exit, takes most of a second.
    gc.set_threshold(500_000)
    atexit.register(gc.freeze)
    # glibc returns each large freed block to the kernel, and the next step faults it back in.
    if platform.libc_ver()[0] == "glibc":
        trim_threshold, mmap_max = -1, -4
        libc = ctypes.CDLL(None)
        libc.mallopt(trim_threshold, 2**30)
        libc.mallopt(mmap_max, 0)
