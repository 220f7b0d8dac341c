"""Wall time and peak memory of every stage and command, beside the plain way to log-mels.

    python benchmarks/pipeline.py [--coughvid FOLDER] [--scale RECORDINGS]

It times the demo, and with --coughvid the `coughvid` preset on that folder. --scale adds a corpus
of that many distinct files, up to `features`: copies of the folder's, or else generated ones.
The plain way needs an ffmpeg program, and is left out without one.
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
import time
from itertools import cycle
from pathlib import Path

import pandas as pd
import plain

from medsound.corpus.layout import coughvid_table

STAGES = ["scan", "source", "filter", "segment", "pad", "features", "split", "covariates"]
STAGES += ["pretrain", "classify", "evaluate", "analyze", "export", "report"]
TO_FEATURES = STAGES[: STAGES.index("features") + 1]
PLAIN_FILES = 100

# A child's peak memory starts from its parent's, so a small Python stands between.
MEASURE = (
    "import resource as r, subprocess as s, sys;"
    "s.run(sys.argv[1:], stdout=s.DEVNULL, check=True);"
    "print(r.getrusage(r.RUSAGE_CHILDREN).ru_maxrss)"
)


def timed(command: list, cwd: Path) -> tuple[float, float]:
    """Seconds, and the megabytes of the largest process."""
    started = time.perf_counter()
    arguments = [sys.executable, "-S", "-c", MEASURE, *map(str, command)]
    done = subprocess.run(arguments, cwd=cwd, capture_output=True, text=True, check=False)
    if done.returncode:
        sys.exit(done.stderr)
    return time.perf_counter() - started, int(done.stdout) / (
        2**20 if sys.platform == "darwin" else 2**10
    )


def time_study(study: Path, options: list, stages: list[str]) -> dict[str, tuple[float, float]]:
    rows = {"`medsound init`": timed(["medsound", "init", study, *options], study.parent)}
    rows |= {stage: timed(["sh", "stages/run", stage], study) for stage in stages}
    subprocess.run(["dvc", "commit", "--force", "--quiet", *stages], cwd=study, check=True)
    timed(["dvc", "repro", stages[-1]], study)
    rows["`dvc repro`, nothing to do"] = timed(["dvc", "repro", stages[-1]], study)
    return rows


def time_commands(study: Path, audio: Path) -> dict[str, tuple[float, float]]:
    model = ["--model", study / "artifacts/export/agedr_nn"]
    first = pd.read_csv(study / "artifacts/split/folds.csv")["recording"][0]
    commands = {
        "`medsound --help`": ["--help"],
        "`predict`, one file": ["predict", *model, next(audio.glob(f"{first}.*"))],
        "`predict`, the folder": ["predict", *model, audio],
        "`embed`, the folder": ["embed", *model, audio],
        "`validate`, the folder": ["validate", *model, audio, "--per-recording"],
    }
    return {name: timed(["medsound", *arguments], study) for name, arguments in commands.items()}


def enlarge(source: Path, target: Path, count: int) -> None:
    """Copies that differ in a few trailing bytes, so that no cache takes one for another."""
    table = pd.read_csv(coughvid_table(source)).query("cough_detected >= 0.8")
    files = [file for uuid in table["uuid"] for file in source.glob(f"{uuid}.webm")]
    target.mkdir()
    for index, file in zip(range(count), cycle(files), strict=False):
        void_element = b"\xec\x88" + index.to_bytes(8)
        (target / f"{index}.webm").write_bytes(file.read_bytes() + void_element)
    labels = [("healthy", "COVID-19")[index % 2] for index in range(count)]
    rows = pd.DataFrame({"uuid": range(count), "status": labels, "cough_detected": 1})
    rows.to_csv(target / "metadata_compiled.csv", index=False)


def main(coughvid: Path | None, scale: int | None, scratch: Path) -> None:
    audio = scratch / "demo/artifacts/source/demo"
    columns = {
        "demo": time_study(scratch / "demo", [], STAGES) | time_commands(scratch / "demo", audio)
    }
    if coughvid:
        audio, study = coughvid.absolute(), scratch / "coughvid"
        columns["COUGHVID"] = time_study(study, ["--preset", "coughvid", "--data", audio], STAGES)
        columns["COUGHVID"] |= time_commands(study, audio)
    if scale:
        enlarge(audio, scratch / "files", scale)
        options = ["--preset", "coughvid", "--data", scratch / "files"]
        large = columns[f"{scale:,} files"] = time_study(scratch / "large", options, TO_FEATURES)

    print(f"| Seconds (peak MB) | {' | '.join(columns)} |\n|---|{'---|' * len(columns)}")
    for name in columns["demo"]:
        cells = [
            "{:.1f} ({:.0f})".format(*rows[name]) if name in rows else ""
            for rows in columns.values()
        ]
        print(f"| {name} | {' | '.join(cells)} |")
    if scale and shutil.which("ffmpeg"):
        files = sorted((scratch / "files").glob("*.webm"))[:PLAIN_FILES]
        plain.log_mels(files[0])  # librosa compiles on its first call
        started = time.perf_counter()
        for file in files:
            plain.log_mels(file)
        theirs = (time.perf_counter() - started) / len(files)
        ours = sum(large[stage][0] for stage in TO_FEATURES) / scale
        print(f"\nFile to log-mel: {ours:.4f} s, plain {theirs:.4f} s: {theirs / ours:.1f}x")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--coughvid", type=Path)
    parser.add_argument("--scale", type=int)
    os.environ["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    with tempfile.TemporaryDirectory() as folder:
        main(**vars(parser.parse_args()), scratch=Path(folder))
