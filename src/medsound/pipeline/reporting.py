"""What the report stage gathers for its figures, and what it tells the user."""

import subprocess

import numpy as np

from medsound.audio.decode import decode, to_mono
from medsound.corpus.cohort import Cohort
from medsound.corpus.layout import audio_paths
from medsound.pipeline import paths
from medsound.report.result_plots import Waveform
from medsound.settings import Params
from medsound.tables import read_csv

SHOWN_RECORDINGS = 4


def sample_waveforms(params: Params, cohort: Cohort) -> list[Waveform]:
    """A few recordings at random, taking the classes in turn."""
    shuffled = cohort.units.drop_duplicates("recording").sample(frac=1, random_state=0)
    turns = shuffled.groupby("label").cumcount()
    shown = shuffled.iloc[np.argsort(turns, kind="stable")[:SHOWN_RECORDINGS]]
    files = audio_paths(paths.data_location(params), params.data.source, shown["file"])
    segments = read_csv(paths.SEGMENT / "segments.csv")
    waveforms = []
    for name, label, file in zip(shown["recording"], shown["label"], files, strict=True):
        channels, rate = decode(paths.root() / file)
        events = segments.loc[segments["recording"] == name, ["start_s", "end_s"]].astype(float)
        waveforms.append(Waveform(label, to_mono(channels), rate, events.to_numpy().tolist()))
    return waveforms


def baseline_is_committed() -> bool:
    """`dvc metrics diff` has nothing to compare with until the metrics are in git."""
    command = ["git", "cat-file", "-e", "HEAD:./metrics/classification.json"]
    return subprocess.run(command, capture_output=True, check=False).returncode == 0
