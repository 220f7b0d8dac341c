"""What the benchmarks share: running commands, timing them and printing tables."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

# A child's peak memory starts from its parent's, so a small Python stands between.
MEASURE = (
    "import resource as r, subprocess as s, sys, time;"
    "t = time.perf_counter(); s.run(sys.argv[1:], stdout=s.DEVNULL, check=True);"
    "print(time.perf_counter() - t, r.getrusage(r.RUSAGE_CHILDREN).ru_maxrss)"
)


class Timing(NamedTuple):
    seconds: float
    megabytes: float  # of the largest process

    def __str__(self) -> str:
        return f"{self.seconds:.1f} ({self.megabytes:,.0f})"


def timed(command: list, cwd: Path) -> Timing:
    arguments = [sys.executable, "-S", "-c", MEASURE, *map(str, command)]
    done = subprocess.run(arguments, cwd=cwd, capture_output=True, text=True, check=False)
    if done.returncode:
        sys.exit(done.stderr)
    seconds, peak = map(float, done.stdout.split())
    return Timing(seconds, peak / (2**20 if sys.platform == "darwin" else 2**10))


def median_of(rounds: int, command: list, cwd: Path) -> Timing:
    return sorted(timed(command, cwd) for _ in range(rounds))[rounds // 2]


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """A folder for studies, with this environment's commands first on the path."""
    os.environ["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    with tempfile.TemporaryDirectory() as folder:
        yield Path(folder)


def print_table(header: list[str], rows: list[list]) -> None:
    for cells in [header, ["---"] * len(header), *rows]:
        print(f"| {' | '.join(map(str, cells))} |")
    print(flush=True)
