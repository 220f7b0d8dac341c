"""Every stage and command, with peak memory, beside the plain ways and an alternative."""

import argparse
import shutil
import subprocess
import time
from pathlib import Path

import alternative
import pandas as pd
import plain
import training
from corpora import enlarge
from timing import Timing, median_of, print_table, scratch_folder, timed

from medsound.corpus import demo
from medsound.files import read_json

TO_FEATURES = ["scan", "source", "filter", "segment", "pad", "features"]
STAGES = [*TO_FEATURES, "split", "covariates", "channel", "pretrain", "classify", "baseline svm"]
STAGES += ["evaluate", "analyze", "export", "measures", "cues", "manuscript", "listen", "report"]
PARTS = ["studies", "scale", "training", "alternative"]
IDLE, FOLDER = "`dvc repro`, nothing to do", "`predict`, the folder"
PLAIN_FILES = 100


def time_stages(study: Path, options: list, stages: list[str]) -> dict[str, Timing]:
    init = ["medsound", "init", study, "--set=baselines.models=[svm]", *options]
    rows = {"`medsound init`": timed(init, study.parent)}
    rows |= {stage: timed(["sh", "stages/run", *stage.split()], study) for stage in stages}
    targets = [stage.replace(" ", "@") for stage in stages]
    subprocess.run(["dvc", "commit", "--force", "--quiet", *targets], cwd=study, check=True)
    return rows | {IDLE: median_of(5, ["dvc", "repro", stages[-1]], study)}


def time_study(study: Path, audio: Path, options: list) -> dict[str, object]:
    rows = time_stages(study, options, STAGES)
    model = ["--model", study / "artifacts/export/agedr_nn"]
    first = pd.read_csv(study / "artifacts/split/folds.csv")["recording"][0]
    commands = {
        "`medsound --help`": (5, ["--help"]),
        "`predict`, one file": (5, ["predict", *model, next(audio.glob(f"{first}.*"))]),
        FOLDER: (1, ["predict", *model, audio]),
        "`embed`, the folder": (1, ["embed", *model, audio]),
        "`validate`, the folder": (1, ["validate", *model, audio, "--per-recording"]),
    }
    rows |= {name: median_of(n, ["medsound", *line], study) for name, (n, line) in commands.items()}
    clips = read_json(study / "metrics/pretrain.json")["segments_seen"]
    files = read_json(study / "metrics/filter.json")["steps"]["rows"]["recordings"]
    return rows | {
        "`pretrain`, clips a second": f"{clips / rows['pretrain'].seconds:,.0f}",
        "`predict`, files a second": f"{files / rows[FOLDER].seconds:.0f}",
    }


def studies(coughvid: Path | None, scratch: Path) -> None:
    """Ten times the recordings get a tenth of the epochs."""
    plans = {"demo": (scratch / "demo/artifacts/source/demo", [])}
    if coughvid:
        size = 10 * len(pd.read_csv(coughvid / "metadata_compiled.csv"))
        tenfold = enlarge(coughvid, scratch / "tenfold", size, all_in_study=False)
        plans["COUGHVID"] = coughvid, ["--preset=coughvid", "--data", coughvid]
        plans["Tenfold"] = tenfold, ["--preset=coughvid", "--data", tenfold, "--set=train.epochs=6"]
    print_columns({name: time_study(scratch / name, *plan) for name, plan in plans.items()})


def scale(source: Path, sizes: list[int], scratch: Path) -> None:
    plain_s = plain_seconds_a_file(source)
    columns = {}
    for size in sizes:
        audio, study = (
            enlarge(source, scratch / "files", size, all_in_study=True),
            scratch / "large",
        )
        rows = time_stages(study, ["--preset=coughvid", "--data", audio], TO_FEATURES)
        ours_s = sum(rows[stage].seconds for stage in TO_FEATURES) / size
        columns[f"{size:,} files"] = rows | {"File to log-mel, ms": f"{1000 * ours_s:.1f}"}
        if plain_s:
            lead = {f"Against the plain {1000 * plain_s:.0f} ms": f"{plain_s / ours_s:.1f}x"}
            columns[f"{size:,} files"] |= lead
        for folder in (audio, study):
            shutil.rmtree(folder)
    print_columns(columns)


def plain_seconds_a_file(source: Path) -> float | None:
    """On the files that `scale` begins with. The plain way needs an ffmpeg program."""
    if not shutil.which("ffmpeg"):
        return None
    with scratch_folder() as scratch:
        files = list(enlarge(source, scratch / "a", PLAIN_FILES, all_in_study=True).glob("*.webm"))
        plain.log_mels(files[0])  # librosa compiles on its first call
        started = time.perf_counter()
        for file in files:
            plain.log_mels(file)
        return (time.perf_counter() - started) / len(files)


def print_columns(columns: dict[str, dict]) -> None:
    names = next(iter(columns.values()))
    rows = [[name, *(column[name] for column in columns.values())] for name in names]
    print_table(["Seconds (peak MB)", *columns], rows)


def main() -> None:
    def absolute(text: str) -> Path:
        return Path(text).absolute()

    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--coughvid", type=absolute, help="a folder of COUGHVID recordings")
    parser.add_argument("--scale", type=int, nargs="+", default=[2000], help="numbers of files")
    parser.add_argument("--vowels", type=absolute, help="a table of path, speaker and label")
    parser.add_argument("--nkululeko", type=absolute, help="a Python that has nkululeko")
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
    given = parser.parse_args()
    with scratch_folder() as scratch:
        if "studies" in given.only:
            studies(given.coughvid, scratch)
        if "scale" in given.only:
            source = given.coughvid or scratch / "generated"
            if not given.coughvid:
                demo.generate(source, 150, jobs=None)
            scale(source, given.scale, scratch)
        if "training" in given.only:
            training.main(list(training.WORK))
        if "alternative" in given.only and given.vowels and given.nkululeko:
            alternative.compare(given.vowels, given.nkululeko, scratch)


if __name__ == "__main__":
    main()
