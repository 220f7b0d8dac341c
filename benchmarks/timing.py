"""What the benchmarks share: running commands, timing them and printing tables."""

import os
import re
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

SAMPLE_EVERY_S = 0.2


class Timing(NamedTuple):
    seconds: float
    megabytes: float  # of the largest process

    def __str__(self) -> str:
        return f"{self.seconds:.1f} ({self.megabytes:,.0f})"


def timed_stages(command: list, cwd: Path) -> dict[str, Timing]:
    """The `whole` command's timing, after that of each DVC stage that it runs."""
    starts, sizes, printed = {"": time.perf_counter()}, [], []
    process = subprocess.Popen(
        list(map(str, command)),
        cwd=cwd,
        env=os.environ | {"PYTHONUNBUFFERED": "1"},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        start_new_session=True,
    )
    threading.Thread(target=_sample_memory, args=(process, sizes), daemon=True).start()
    for line in process.stdout:
        printed.append(line)
        if stage := re.match("Running stage '(.+)'", line):
            starts[stage[1]] = time.perf_counter()
    if process.wait():
        sys.exit("".join(printed[-40:]))
    times = [*starts.values(), time.perf_counter()]
    spans = dict(zip(starts, pairwise(times), strict=True))
    spans["whole"] = spans.pop("")[0], times[-1]
    return {
        name: Timing(end - start, max((mb for at, mb in sizes if start <= at < end), default=0))
        for name, (start, end) in spans.items()
    }


def timed(command: list, cwd: Path) -> Timing:
    return timed_stages(command, cwd)["whole"]


def _sample_memory(process: subprocess.Popen, sizes: list[tuple[float, float]]) -> None:
    """The process that runs the stages is nobody's child, so the whole session is watched."""
    import psutil  # The training benchmark runs without it.

    while process.returncode is None:
        for pid in psutil.pids():
            with suppress(OSError, psutil.Error):
                if os.getsid(pid) == process.pid:
                    megabytes = psutil.Process(pid).memory_info().rss / 2**20
                    sizes.append((time.perf_counter(), megabytes))
        time.sleep(SAMPLE_EVERY_S)


def median_of(rounds: int, command: list, cwd: Path) -> Timing:
    return sorted(timed(command, cwd) for _ in range(rounds))[rounds // 2]


@contextmanager
def scratch_folder(kept: Path | None = None) -> Iterator[Path]:
    """A folder for studies, with this environment's commands first on the path."""
    os.environ["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    with tempfile.TemporaryDirectory() as folder:
        yield kept or Path(folder)


def absolute(text: str) -> Path:
    return Path(text).absolute()


def print_table(header: list[str], rows: list[list]) -> None:
    for cells in [header, ["---"] * len(header), *rows]:
        print(f"| {' | '.join(map(str, cells))} |")
    print(flush=True)
