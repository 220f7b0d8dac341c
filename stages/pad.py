"""Decide which samples of each segment its clip keeps. The fill is added when a clip is read."""

import numpy as np

from medsound.audio.pad import centre_crop
from medsound.config import paths
from medsound.runner.clips import save_clips
from medsound.runner.stage import Stage
from medsound.tables import read_csv


def run(stage: Stage) -> None:
    lengths = read_csv(paths.SEGMENT / "segments.csv")["samples"].to_numpy(dtype=int)
    crops = [centre_crop(length, stage.params.pad) for length in lengths]
    starts = lengths.cumsum() - lengths
    spans = np.array([(crop.start, crop.stop) for crop in crops]).reshape(-1, 2) + starts[:, None]
    save_clips(spans, stage.params.pad, stage.params.segment.sample_rate)
