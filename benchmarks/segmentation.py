"""Event F1 of the segmenters, and the pass rates of the cough check, on COUGHVID recordings.

    python benchmarks/segmentation.py COUGHVID_FOLDER BOUNDARIES_CSV

The boundaries have the columns uuid, start_s and end_s. The settings were tuned on every other
recording in uuid order, starting with the first; the figures are for the rest.
"""

import sys
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from medsound.audio.cough import holds_cough
from medsound.audio.levels import frame_levels_db
from medsound.audio.mono import read_samples
from medsound.audio.segment import hysteresis, silence
from medsound.config.loading import load_params
from medsound.corpus.layout import audio_paths, coughvid_table

SETTINGS = load_params(Path(__file__).parents[1] / "params.yaml").segment
RATE = SETTINGS.sample_rate
SEGMENTERS = {
    "silence": partial(silence, rate=RATE, range_db=SETTINGS.range_db, dip_db=SETTINGS.dip_db),
    "hysteresis": partial(hysteresis, rate=RATE),
}


def untuned_half(folder: Path, uuids: pd.Series) -> dict[str, np.ndarray]:
    names = sorted(set(uuids))[1::2]
    files = audio_paths(folder, "coughvid", names)
    return {n: read_samples(Path(file), RATE, "mix") for n, file in zip(names, files, strict=True)}


def with_noise(samples: np.ndarray) -> np.ndarray:
    spread = 10 ** ((frame_levels_db(samples, RATE).max() - 35) / 20)
    return samples + np.random.default_rng(0).normal(0, spread, len(samples)).astype(np.float32)


def matches(found: np.ndarray, marked: np.ndarray) -> int:
    """Events whose overlap over union is above a half."""
    starts, ends = (found[:, None, 0], marked[:, 0]), (found[:, None, 1], marked[:, 1])
    overlap, union = (
        np.minimum(*ends) - np.maximum(*starts),
        np.maximum(*ends) - np.minimum(*starts),
    )
    return int((overlap > union / 2).any(axis=0).sum())


def main(folder: Path, boundaries: pd.DataFrame) -> None:
    sounds = untuned_half(folder, boundaries["uuid"])
    marked = [
        boundaries.loc[boundaries["uuid"] == n, ["start_s", "end_s"]].to_numpy() for n in sounds
    ]
    print(f"{len(sounds)} recordings, {sum(map(len, marked))} coughs")
    conditions = {
        "as recorded": np.asarray,
        "a tenth of the gain": lambda x: x / 10,
        "noise at -35 dB": with_noise,
    }
    for name, segment in SEGMENTERS.items():
        for condition, change in conditions.items():
            found = [np.reshape(segment(change(x)), (-1, 2)) / RATE for x in sounds.values()]
            f1 = 2 * sum(map(matches, found, marked)) / sum(map(len, [*found, *marked]))
            print(f"{name}, {condition}: F1 {f1:.2f}")
        same = sum(segment(x) == segment(x / 10) for x in sounds.values())
        print(f"{name}: the same segments at a tenth of the gain in {same} recordings")

    table = pd.read_csv(coughvid_table(folder))
    groups = {"marked coughs": sounds}
    groups["cough_detected under 0.1"] = untuned_half(
        folder, table["uuid"][table["cough_detected"] < 0.1]
    )
    for name, group in groups.items():
        passed = sum(holds_cough(x, RATE, SEGMENTERS["silence"](x)) for x in group.values())
        print(f"cough check, {name}: {passed} of {len(group)} pass")


if __name__ == "__main__":
    main(Path(sys.argv[1]), pd.read_csv(sys.argv[2]))
