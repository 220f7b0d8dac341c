"""medsound beside nkululeko on vowels: acoustic features and an SVM, in 10 folds by speaker."""

import shutil
from pathlib import Path

import pandas as pd
from timing import Timing, median_of, print_table, timed

ROUNDS = 3
OURS = ["train.enabled=false", "baselines.models=[svm]", "evaluate.primary=svm", "split.folds=10"]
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


def compare(table: Path, python: Path, scratch: Path) -> None:
    """`table` has the columns path, speaker and label, and `python` has nkululeko."""
    rows = pd.read_csv(table)
    files = [table.parent / path for path in rows["path"]]
    theirs = pd.DataFrame({"file": files, "speaker": rows["speaker"], "diagnosis": rows["label"]})
    theirs.to_csv(scratch / "vowels.csv", index=False)
    (scratch / "vowels.ini").write_text(THEIRS)
    study, config = scratch / "vowels", ["--config", "vowels.ini"]
    init = ["medsound", "init", study, "--preset=voice", "--data", table]

    cold: tuple[list[Timing], list[Timing]] = [], []
    for _ in range(ROUNDS):
        for folder in (study, scratch / "results"):
            shutil.rmtree(folder, ignore_errors=True)
        timed([*init, *(f"--set={setting}" for setting in OURS)], scratch)
        cold[0].append(timed(["dvc", "repro", "evaluate"], study))
        cold[1].append(timed([python, "-m", "nkululeko.nkululeko", *config], scratch))

    timed(["dvc", "repro", "export"], study)
    timed([python, "-m", "nkululeko.bundle", *config, "--output", "bundle"], scratch)
    one_file = [
        ["medsound", "predict", "--model", study / "artifacts/export/svm", files[0]],
        [python, "-m", "nkululeko.infer", "bundle", "--file", files[0]],
    ]
    results = {
        "From cold to metrics": [sorted(timings)[ROUNDS // 2] for timings in cold],
        "One file from a cold start": [median_of(5, command, scratch) for command in one_file],
    }
    print_table(
        ["Seconds (peak MB)", "medsound", "nkululeko", "Lead"],
        [[name, a, b, f"{b.seconds / a.seconds:.1f}x"] for name, (a, b) in results.items()],
    )
