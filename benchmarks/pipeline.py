"""Every stage and command with its peak memory: for the presets, and for very many recordings.

python benchmarks/pipeline.py presets DATA_FOLDER [--only NAME ...] [--keep FOLDER]
python benchmarks/pipeline.py scale 2000 34434
"""

import argparse
import sys
from pathlib import Path

import pandas as pd
from timing import absolute, median_of, print_table, scratch_folder, timed, timed_stages

from medsound.corpus import demo
from medsound.corpus.layout import TABLE_NAME

NO_SUBJECTS = "data.columns.subject=none"
COVID = [NO_SUBJECTS, "data.columns.label=covid19", "data.positive=True", "segment.channel=mix"]
# Each preset's data, its params, and the model that is used.
PRESETS = {
    "demo": (None, [], "agedr_nn"),
    "coughvid": ("coughvid", [], "agedr_nn"),
    "cough": ("covid19-cough/recordings.csv", COVID, "agedr_nn"),
    "voice": ("svd/recordings.csv", [], "ensemble"),
    "heart": ("heart/recordings.csv", [NO_SUBJECTS], "beats"),
}
FILES = 100
IN_PYTHON = "import medsound, sys; medsound.load_model(sys.argv[1]).predict(sys.argv[2:])"


def time_study(study: Path, preset: str, data: Path | None, params: list[str]) -> dict[str, object]:
    options = [*(["--data", data] if data else []), *(f"--set={param}" for param in params)]
    init = timed(["medsound", "init", study, "--preset", preset, *options], study.parent)
    stages = timed_stages(["dvc", "repro"], study)
    return {
        "`medsound init`": init,
        "`dvc repro`": stages.pop("whole"),
        **stages,
        "`dvc repro`, nothing to do": median_of(3, ["dvc", "repro"], study),
    }


def time_model(study: Path, model: str, audio: Path) -> dict[str, object]:
    """On files of the study, so that each one is scored."""
    names = pd.read_csv(study / "artifacts/split/folds.csv")["recording"][:FILES]
    files = [next(audio.glob(f"{name}*")) for name in names]
    folder, run = study / "artifacts/export" / model, "import medsound; medsound.Study('.').run()"
    predict, embed = (["medsound", name, "--model"] for name in ("predict", "embed"))
    commands = {
        "`Study.run`, nothing to do": [sys.executable, "-c", run],
        "`predict`, one file": [*predict, folder, files[0]],
        "`Model.predict`, one file": [sys.executable, "-c", IN_PYTHON, folder, files[0]],
        f"`predict`, {FILES} files": [*predict, folder, *files],
        f"`Model.predict`, {FILES} files": [sys.executable, "-c", IN_PYTHON, folder, *files],
        f"`embed`, {FILES} files": [*embed, folder.with_name("agedr_nn"), *files],
    }
    return {name: timed(command, study) for name, command in commands.items()}


def presets(data: Path, names: list[str], scratch: Path) -> dict[str, dict]:
    columns = {}
    for name in names:
        table, params, model = PRESETS[name]
        study, place = scratch / name, table and data / table
        audio = place or study / "artifacts/source/demo"
        columns[f"`{name}`"] = time_study(study, name, place, params)
        columns[f"`{name}`"] |= time_model(study, model, audio.parent if audio.suffix else audio)
    return columns


def scale(sizes: list[int], scratch: Path) -> dict[str, dict]:
    """The `coughvid` preset with one epoch, on the demo's coughs, which are each of one person."""
    if not (table := scratch / "coughs" / TABLE_NAME).exists():
        demo.generate(table.parent, max(sizes), jobs=None)
    rows, columns = pd.read_csv(table, dtype=str), {}
    for size in sizes:
        rows[:size].to_csv(part := table.with_name(f"{size}.csv"), index=False)
        study = scratch / f"scale-{size}"
        columns[f"{size:,}"] = time_study(study, "coughvid", part, ["train.epochs=1"])
    return columns


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=["presets", "scale"])
    parser.add_argument("inputs", nargs="+", help="the folder of data, or numbers of recordings")
    parser.add_argument("--only", nargs="+", choices=PRESETS, default=list(PRESETS))
    parser.add_argument("--keep", type=absolute, help="a folder in which to leave the studies")
    given = parser.parse_args()
    with scratch_folder(given.keep) as scratch:
        if given.part == "presets":
            columns = presets(absolute(given.inputs[0]), given.only, scratch)
        else:
            columns = scale(list(map(int, given.inputs)), scratch)
    names = dict.fromkeys(name for column in columns.values() for name in column)
    rows = [[name, *(column.get(name, "") for column in columns.values())] for name in names]
    print_table(["Seconds (peak MB)", *columns], rows)
