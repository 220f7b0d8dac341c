"""What the report stage gathers for its figures, and what it tells the user."""

import subprocess
from pathlib import Path

import numpy as np

from medsound.audio.mono import read_samples
from medsound.catalogue import AGEDR_HEADS
from medsound.corpus.cohort import Cohort
from medsound.corpus.layout import audio_paths
from medsound.corpus.stretches import spans
from medsound.errors import UnusableAudio, UserError
from medsound.evaluation.calibration import Calibration
from medsound.files import read_json
from medsound.pipeline import paths
from medsound.report.result_plots import Waveform
from medsound.settings import Params
from medsound.tables import read_csv

SHOWN_RECORDINGS = 4
WAVEFORM_RATE = 16000


def sample_waveforms(params: Params, cohort: Cohort) -> list[Waveform]:
    """A few recordings at random, taking the classes in turn."""
    shuffled = cohort.units.drop_duplicates("recording").sample(frac=1, random_state=0)
    turns = shuffled.groupby("label").cumcount()
    shown = shuffled.iloc[np.argsort(turns, kind="stable")[:SHOWN_RECORDINGS]]
    files = audio_paths(paths.data_location(params), params.data.source, shown["file"])
    segments = read_csv(paths.SEGMENT / "segments.csv")
    waveforms = []
    for name, label, file, span in zip(
        shown["recording"], shown["label"], files, spans(shown), strict=True
    ):
        try:
            samples = read_samples(Path(file), WAVEFORM_RATE, params.segment.channel, span)
        except UnusableAudio as error:
            raise UserError(f"{file} can no longer be read ({error}).") from None
        events = segments.loc[segments["recording"] == name, ["start_s", "end_s"]].astype(float)
        events -= span[0] if span else 0
        waveforms.append(Waveform(label, samples, WAVEFORM_RATE, events.to_numpy().tolist()))
    return waveforms


def scored_swaps(cohort: Cohort) -> list[list[tuple[str, np.ndarray]]]:
    """The final model's swaps by attribute, each titled with the score that `agedr_nn` gives it."""
    fit, model = cohort.fits[-1].name, AGEDR_HEADS[0]
    folder = paths.PRETRAIN / fit
    if not (folder / "swaps.npz").exists():
        return []
    from medsound.export.scorers import load_scorer, split_agedr
    from medsound.training.device import infer

    swaps = np.load(folder / "swaps.npz")
    _, head = split_agedr(load_scorer(paths.CLASSIFY / model / fit))
    calibration = Calibration(**read_json(paths.EVALUATE / "calibration.json")[model][fit])
    scores = calibration.probabilities(infer(head, swaps["latents"])[..., None])[:, -1]
    rows: list[list[tuple[str, np.ndarray]]] = []
    for entry, score, clip in zip(
        read_json(folder / "swaps.json"), scores, swaps["decoded"], strict=True
    ):
        if entry["value"] is None:
            rows.append([(f"as recorded\nscore {score:.2f}", clip)])
        else:
            title = f"{entry['attribute']}: {entry['value']}"[:28]
            rows[-1].append((f"{title}\nscore {score:.2f} ({score - scores[0]:+.2f})", clip))
    return rows


def baseline_is_committed() -> bool:
    """`dvc metrics diff` has nothing to compare with until the metrics are in git."""
    command = ["git", "cat-file", "-e", "HEAD:./metrics/classification.json"]
    return subprocess.run(command, capture_output=True, check=False).returncode == 0
