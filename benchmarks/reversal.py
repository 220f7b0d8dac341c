"""How much of a real difference a preset keeps when a planted channel difference is reversed.

The ill get a difference in the person. In the training part, most of the ill and few of the well
also get one in the channel; in the test part it is the other way round.

    python benchmarks/reversal.py DATA_FOLDER cough|vowel [--share 0.85] [--set KEY=VALUE ...]
"""

import argparse
import json
from pathlib import Path

import numpy as np
import pandas as pd
import planting
import planting_person as person
from scipy.io import wavfile
from timing import print_table, scratch_folder, timed

PEOPLE, STRENGTH = 200, 2
TRIALS = {"cough": ("cough", person.cough_resonance), "vowel": ("voice", person.jitter)}
CHANNELS = [planting.hum_60, planting.pink_noise, planting.high_pass]


def tested_auc(folder, sounds, rate, channel, share, options):
    """The primary model's AUC on the last two fifths of the people. The odd ones are ill."""
    rng, rows = np.random.default_rng(1), []
    folder.mkdir()
    for number, samples in enumerate(sounds):
        ill, tested = bool(number % 2), number >= 0.6 * len(sounds)
        changed = channel and rng.random() < (share if ill != tested else 1 - share)
        heard = channel(samples, rate, STRENGTH, rng) if changed else samples
        wavfile.write(folder / f"{number}.wav", rate, planting.as_stored(heard))
        label, fold = "ill" if ill else "healthy", "test" if tested else "train"
        rows.append((f"{number}.wav", label, f"p{number}", fold, "B" if changed else "A"))
    table = pd.DataFrame(rows, columns=["path", "label", "subject", "fold", "room"])
    table.to_csv(folder / "table.csv", index=False)
    timed(["medsound", "init", "study", "--data", "table.csv", *options], folder)
    timed(["dvc", "repro", "evaluate"], folder / "study")
    figures = json.loads((folder / "study/metrics/classification.json").read_text())
    return next(own["auc"] for own in figures.values() if own["role"] == "primary")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="holds coughvid/ and svd/")
    parser.add_argument("pool", choices=TRIALS)
    parser.add_argument("--share", type=float, default=0.85, help="of the ill who get the channel")
    parser.add_argument("--set", action="append", default=[], help="the channel's column is `room`")
    given = parser.parse_args()
    (preset, plant), rate = TRIALS[given.pool], planting.POOLS[given.pool][1]
    rng = np.random.default_rng(0)
    sounds = [
        plant(samples, rate, STRENGTH, rng) if number % 2 else samples
        for number, samples in enumerate(planting.load_pool(given.pool, given.data, PEOPLE))
    ]
    options = ["--preset", preset, *(f"--set={setting}" for setting in given.set)]
    with scratch_folder() as folder:
        aucs = {
            name: tested_auc(folder / name, sounds, rate, channel, given.share, options)
            for name, channel in [("none", None), *((c.__name__, c) for c in CHANNELS)]
        }
    kept = {name: (auc - 0.5) / (aucs["none"] - 0.5) for name, auc in aucs.items()}
    rows = [[name, f"{aucs[name]:.2f}", f"{kept[name]:.0%}"] for name in aucs]
    print_table(["Channel", "AUC, reversed", "Kept above chance"], rows)
