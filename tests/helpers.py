"""Small corpora and studies for the tests."""

import contextlib
import json
import os
import re
import subprocess
import sys
import time
from dataclasses import replace
from pathlib import Path

import av
import numpy as np
import pandas as pd
import yaml

from medsound.config import paths
from medsound.config.editing import parse_override
from medsound.config.loading import load_params
from medsound.corpus.synthesis import synthesise
from medsound.runner.running import run_stage
from medsound.scaffold import create_study

ROOT = Path(__file__).parents[1]
BIN = Path(sys.executable).parent
DEFAULTS = load_params(ROOT / "params.yaml")
QUICK = [
    "train.epochs=1",
    "train.batch_size=16",
    "split.folds=2",
    "split.repeats=2",
    "classify.nn_steps=20",
    "evaluate.resamples=100",
]
SVM_ONLY = ["train.enabled=false", "baselines.models=[svm]", "evaluate.primary=svm"]
MANUSCRIPT = ("measures", "cues", "manuscript")
STAGES = [
    *("scan", "source", "filter", "segment", "pad", "features", "split", "covariates"),
    *("channel", "pretrain", "classify", "baseline", "evaluate", "analyze", "export"),
    *MANUSCRIPT,
    *("listen", "report"),
]


def changed(section, **values):
    return replace(getattr(DEFAULTS, section), **values)


def cough(seed, label="healthy", cough_type="dry", severity="mild"):
    """Two to four synthetic coughs at 48 kHz."""
    return synthesise(np.random.default_rng(seed), label, cough_type, severity)


def encode(path, samples, rate=48000, codec="pcm_f32le", container="wav", sample_format=None):
    """`samples` is mono, or shaped (channels, n)."""
    samples = np.atleast_2d(samples).astype(np.float32)
    layout = {1: "mono", 2: "stereo", 8: "7.1"}[len(samples)]
    path.parent.mkdir(parents=True, exist_ok=True)
    with av.open(str(path), "w", container) as output:
        stream = output.add_stream(codec, rate, layout=layout)
        if sample_format:
            stream.format = sample_format
        frame = av.AudioFrame.from_ndarray(samples.T.reshape(1, -1), format="flt", layout=layout)
        frame.sample_rate = rate
        output.mux([*stream.encode(frame), *stream.encode(None)])
    return path


def write_corpus(folder, count, first_seed=0):
    """A user's folder of coughs with its table; the label is audible. Returns the table."""
    rows = []
    for index in range(count):
        label, cough_type = ("COVID-19", "healthy")[index % 2], ("dry", "wet")[index // 2 % 2]
        encode(folder / f"audio/{index}.wav", cough(first_seed + index, label, cough_type))
        rows.append(
            {
                "path": f"audio/{index}.wav",
                "label": label,
                "subject": f"person-{index:03d}",
                "cough_type": cough_type,
                "sex": "FM"[index // 4 % 2],
                "age": 20 + index * 7 % 23,
            }
        )
    table = pd.DataFrame(rows)
    table.to_csv(folder / "recordings.csv", index=False)
    return table


def init(folder, preset, data, *overrides):
    """`medsound init` in this process. Returns what it would print."""
    return create_study(folder, preset, data, dict(map(parse_override, overrides)))


def new_study(folder, preset, data, *overrides):
    init(folder, preset, data, *QUICK, *overrides)
    return folder


def run_stages(study, first="scan", last="report", skip=()):
    """Run stages in this process, without DVC, which is quicker.

    Those of the `MANUSCRIPT` run only when `first` or `last` is one of them.
    """
    skip = skip if {first, last} & set(MANUSCRIPT) else (*skip, *MANUSCRIPT)
    with contextlib.chdir(study):
        models = yaml.safe_load(paths.PARAMS.read_text())["baselines"]["models"]
        for name in STAGES[STAGES.index(first) : STAGES.index(last) + 1]:
            for model in [] if name in skip else models if name == "baseline" else [""]:
                run_stage(name, model)
    return study


def set_param(study, key, value):
    document = section = yaml.safe_load((study / "params.yaml").read_text())
    *parents, last = key.split(".")
    for name in parents:
        section = section[name]
    section[last] = value
    (study / "params.yaml").write_text(yaml.safe_dump(document, sort_keys=False))


def metrics(study, name):
    return json.loads((study / "metrics" / f"{name}.json").read_text())


def artifact(study, name):
    return pd.read_csv(study / "artifacts" / name, dtype={"subject": str, "fold": str})


def stages_run(done):
    """The stages that a DVC command ran, but for `scan`, which always runs."""
    return set(re.findall(r"Running stage '(.+)'", done.stdout)) - {"scan"}


def command(*arguments, cwd=None, check=True, **environment):
    """Run a real command, as in an activated environment."""
    path = f"{BIN}{os.pathsep}{os.environ['PATH']}"
    env = {**os.environ, "PATH": path, "DVC_NO_ANALYTICS": "1", **environment}
    done = subprocess.run(
        list(map(str, arguments)), cwd=cwd, env=env, capture_output=True, text=True
    )
    assert not check or done.returncode == 0, done.stdout + done.stderr
    return done


def wait_for(condition):
    deadline = time.monotonic() + 180
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)
