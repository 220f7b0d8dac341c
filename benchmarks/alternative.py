"""medsound beside a script, nkululeko and an earlier release of its own, each in one run.

python benchmarks/alternative.py DATA_FOLDER script
python benchmarks/alternative.py DATA_FOLDER nkululeko --other ENVIRONMENT/bin
python benchmarks/alternative.py DATA_FOLDER release --other ENVIRONMENT/bin
"""

import argparse
import os
import shutil
import sys
from collections.abc import Callable, Iterator
from pathlib import Path

import pandas as pd
from corpora import enlarge
from timing import Timing, absolute, print_table, scratch_folder, timed

OWN = Path(sys.executable).parent
LOG_MEL_FILES = (100, 2000)
SVM = ["train.enabled=false", "baselines.models=[svm]", "evaluate.primary=svm"]
SVM += ["split.folds=10", "split.repeats=1"]
THEIRS = """\
[EXP]
root = ./results
name = vowels
save = True
[DATA]
databases = ['vowels']
vowels = ./vowels.csv
vowels.type = csv
vowels.split_strategy = speaker_split
target = diagnosis
[FEATS]
type = ['os']
scale = standard
[MODEL]
type = svm
logo = 10
save = True
"""

Way = Callable[[], Timing]
Rows = Iterator[list]


def row(name: str, rounds: int, ours: Way, theirs: Way) -> list:
    """The two take turns, and each gives its median."""
    pairs = [(ours(), theirs()) for _ in range(rounds)]
    a, b = (sorted(timings)[rounds // 2] for timings in zip(*pairs, strict=True))
    return [name, a, b, f"{b.seconds / a.seconds:.2f}x"]


def running(*command: object) -> Way:
    return lambda: timed(list(command), Path())


def from_cold(study: Path, options: list, *targets: str, programs: Path = OWN) -> Way:
    """`dvc repro` in a new study, with the medsound that is among these `programs`."""
    environment = ["env", f"PATH={programs}{os.pathsep}{os.environ['PATH']}"]

    def run() -> Timing:
        shutil.rmtree(study, ignore_errors=True)
        timed([*environment, "medsound", "init", study, *options], study.parent)
        return timed([*environment, "dvc", "repro", *targets], study)

    return run


def script(data: Path, _: Path, scratch: Path) -> Rows:
    for size in LOG_MEL_FILES:
        audio = enlarge(data / "coughvid", scratch / f"files-{size}", size)
        ours = from_cold(scratch / "log-mels", ["--preset=coughvid", "--data", audio], "features")
        program = Path(__file__).with_name("log_mels.py")
        theirs = running(sys.executable, program, audio, scratch / "log-mels.npy")
        yield row(f"{size:,} coughs to log-mels", 3, ours, theirs)


def nkululeko(data: Path, other: Path, scratch: Path) -> Rows:
    rows = pd.read_csv(table := data / "svd/recordings.csv")
    files = [table.parent / path for path in rows["path"]]
    listed = pd.DataFrame({"file": files, "speaker": rows["speaker"], "diagnosis": rows["label"]})
    listed.to_csv(scratch / "vowels.csv", index=False)
    (scratch / "vowels.ini").write_text(THEIRS)
    study, module, config = scratch / "vowels", [other / "python", "-m"], ["--config", "vowels.ini"]

    def theirs() -> Timing:
        shutil.rmtree(scratch / "results", ignore_errors=True)
        return timed([*module, "nkululeko.nkululeko", *config], scratch)

    options = ["--preset=voice", "--data", table, *(f"--set={param}" for param in SVM)]
    yield row("SVD, from cold to metrics", 3, from_cold(study, options, "evaluate"), theirs)
    timed(["dvc", "repro", "export"], study)
    timed([*module, "nkululeko.bundle", *config, "--output", "bundle"], scratch)
    ours = running("medsound", "predict", "--model", study / "artifacts/export/svm", files[0])
    infer = running(*module, "nkululeko.infer", scratch / "bundle", "--file", files[0])
    yield row("`predict`, one file", 5, ours, infer)


def release(data: Path, other: Path, scratch: Path) -> Rows:
    """Each side predicts with the model that it trained."""
    coughs = [f for f in data.glob("coughvid/*") if f.suffix in (".webm", ".ogg", ".wav")]
    vowels = sorted(data.glob("svd/audio/*"))[::3][:300]
    trials = {
        "demo": (3, [], "agedr_nn", coughs),
        "voice": (1, ["--data", data / "svd/recordings.csv"], "ensemble", vowels),
    }
    for preset, (rounds, options, model, files) in trials.items():
        sides = {scratch / preset: OWN, scratch / f"{preset}-released": other}
        options = ["--preset", preset, *options]
        runs = (from_cold(study, options, programs=programs) for study, programs in sides.items())
        yield row(f"The `{preset}` preset", rounds, *runs)
        ours, theirs = (sum(f.stat().st_size for f in study.rglob("*")) for study in sides)
        yield [
            "Its disk, MB",
            f"{ours / 1e6:,.0f}",
            f"{theirs / 1e6:,.0f}",
            f"{theirs / ours:.2f}x",
        ]
        predicting = (
            running(own / "medsound", "predict", f"--model={at}/artifacts/export/{model}", *files)
            for at, own in sides.items()
        )
        yield row(f"`predict`, {len(files)} files with its `{model}`", 3, *predicting)


if __name__ == "__main__":
    comparisons = {function.__name__: function for function in (script, nkululeko, release)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=absolute, help="holds coughvid/ and svd/")
    parser.add_argument("against", choices=comparisons)
    parser.add_argument("--other", type=absolute, help="the programs of the other's environment")
    parser.add_argument("--keep", type=absolute, help="a folder in which to leave the studies")
    given = parser.parse_args()
    with scratch_folder(given.keep) as scratch:
        rows = list(comparisons[given.against](given.data, given.other, scratch))
    print_table(["Seconds (peak MB)", "medsound", given.against, "Lead"], rows)
