"""Decode each recording, judge its quality and find its segments."""

from collections import Counter

import pandas as pd

from medsound.audio.recording import NO_COUGH
from medsound.config import paths
from medsound.corpus.recordings import count_by_class
from medsound.files import write_json
from medsound.runner.segments import write_segments
from medsound.runner.stage import Stage
from medsound.tables import read_csv


def run(stage: Stage) -> None:
    params = stage.params
    recordings = read_csv(paths.FILTER / "recordings.csv")
    quality = write_segments(recordings, params)

    usable = quality["problem"] == ""
    metrics = {
        "synthetic": params.data.synthetic,
        **count_by_class(recordings[usable]),
        "segments": int(quality["segments"].sum()),
        "segments_per_class": quality["segments"].groupby(recordings["label"]).sum().to_dict(),
        "excluded": dict(Counter(quality["problem"][~usable]).most_common()),
        # The cough detector can turn away more of one class, which would bias the study.
        "excluded_share_per_class": _shares(~usable, recordings["label"]),
        "no_cough_share_per_class": _shares(quality["problem"] == NO_COUGH, recordings["label"]),
    }
    write_json(paths.METRICS / "segment.json", metrics)


def _shares(chosen: pd.Series, labels: pd.Series) -> dict[str, float]:
    return chosen.groupby(labels).mean().round(4).to_dict()
