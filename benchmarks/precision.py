"""Held-out AUC in float32 and in bf16, over seeds, on one fixed split.

    python benchmarks/precision.py MODEL SEEDS [options of `medsound init`]

MODEL is `agedr_nn`, or a baseline that the options list in `baselines.models`.
SEEDS is how many to run.
"""

import subprocess
import sys
from pathlib import Path

import numpy as np
import yaml
from timing import print_table, scratch_folder

from medsound.config.catalogue import HEADS
from medsound.files import read_json


def held_out_auc(study: Path, model: str, precision: str, seed: int) -> float:
    """Runs stages without DVC, which would split again for another seed."""
    params = yaml.safe_load((study / "params.yaml").read_bytes())
    params["seed"], params["compute"]["precision"] = seed, precision
    (study / "params.yaml").write_text(yaml.safe_dump(params, sort_keys=False))
    fitting = ["pretrain", "classify"] if model in HEADS else [f"baseline {model}"]
    for stage in ["scan", *fitting, "evaluate"]:
        subprocess.run(["sh", "stages/run", *stage.split()], cwd=study, check=True)
    return read_json(study / "metrics/classification.json")[model]["auc"]


def main(model: str, seeds: str, *options: str) -> None:
    with scratch_folder() as study:
        init = ["medsound", "init", study, *options, f"--set=evaluate.primary={model}"]
        subprocess.run(init, stdout=sys.stderr, check=True)
        prepare = ["dvc", "repro", "--quiet", "features", "covariates", "channel"]
        subprocess.run(prepare, cwd=study, stdout=sys.stderr, check=True)
        rows = []
        for precision in ("float32", "bfloat16"):
            aucs = [held_out_auc(study, model, precision, seed) for seed in range(int(seeds))]
            rows.append(
                [precision, ", ".join(f"{auc:.3f}" for auc in aucs), f"{np.mean(aucs):.3f}"]
            )
    print_table([f"`{model}`", "AUC by seed", "Mean"], rows)


if __name__ == "__main__":
    main(*sys.argv[1:])
