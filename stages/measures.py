"""Give each recording its named acoustic measures: the means over its clips."""

import pandas as pd

from medsound.config import paths
from medsound.features.named import MEASURES
from medsound.runner.clips import Clips
from medsound.runner.measuring import measure_clips
from medsound.runner.stage import Stage
from medsound.tables import read_csv, write_csv


def run(stage: Stage) -> None:
    segments = read_csv(paths.SEGMENT / "segments.csv").set_index("recording").astype(float)
    quality = read_csv(paths.SEGMENT / "quality.csv").set_index("recording").loc[segments.index]
    rates = quality["sample_rate"].to_numpy(dtype=float)
    values = measure_clips(Clips.load(), rates, stage.params.jobs)
    clips = pd.DataFrame(values, segments.index, list(MEASURES)).assign(
        duration_s=quality["duration_s"].to_numpy(dtype=float),
        level_dbfs=quality["level_db"].to_numpy(dtype=float),
        segments_n=quality["segments"].to_numpy(dtype=float),
        segment_s=(segments["end_s"] - segments["start_s"]).to_numpy(),
    )
    recordings = clips.groupby("recording", sort=False).mean().round(4)
    write_csv(paths.MEASURES / "measures.csv", recordings.reset_index())
