"""Drawing all of a study's figures from what the other stages stored."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from medsound.audio.mono import read_samples
from medsound.config import paths
from medsound.config.catalogue import CHANNEL, HEADS
from medsound.config.schema import Params
from medsound.corpus.cohort import Cohort
from medsound.corpus.layout import audio_paths, data_location
from medsound.corpus.stretches import spans
from medsound.corpus.variable import Variable
from medsound.errors import UnusableAudio, UserError
from medsound.evaluation.calibration import Calibration
from medsound.files import read_json
from medsound.graphs.running import Session
from medsound.protocol.plan import Plan
from medsound.report.canvas import canvas
from medsound.report.latent_plots import plot_tsne
from medsound.report.page import ordered_models
from medsound.report.result_plots import Waveform, plot_backgrounds, plot_curves, plot_segmentations
from medsound.report.training_plots import plot_losses, plot_reconstructions, plot_swaps
from medsound.runner.margins import steps_of
from medsound.tables import read_csv

SHOWN_RECORDINGS = 4
WAVEFORM_RATE = 8000


def draw_figures(params: Params, plan: Plan, metrics: dict[str, Any]) -> dict[str, Path]:
    """Write the figures, and return their files by name."""
    marks, final = plan.cohort.marks, plan.finals[-1].name
    files = {name: paths.REPORT / f"{name}.png" for name in ("curves", "segmentations")}
    curves = {
        name: pd.read_csv(paths.EVALUATE / f"{name}.csv", converters={"model": str})
        for name in ("roc", "calibration", "decision")
    }
    models = ordered_models(metrics["classification"], params.evaluate.primary)
    plot_curves(files["curves"], curves, models, marks)
    plot_segmentations(files["segmentations"], _sample_waveforms(params, plan.cohort), marks)
    if backgrounds := metrics["audit"]["notes"][CHANNEL]["backgrounds"]:
        files["backgrounds"] = paths.REPORT / "backgrounds.png"
        plot_backgrounds(files["backgrounds"], pd.DataFrame(backgrounds), marks)

    latent = {name: paths.FIGURES / f"{name}.png" for name in ("losses", "reconstructions", "tsne")}
    if not params.train.enabled:
        for file in latent.values():  # DVC expects these files of every study.
            with canvas(file, 4, 0.6, {}) as figure:
                figure.text(0.5, 0.5, "train.enabled is false", ha="center", va="center")
        return files

    pictures = np.load(paths.PRETRAIN / final / "pictures.npz")
    names, *columns = np.load(paths.ANALYZE / "colourings.npz").values()
    colourings = dict(zip(names, map(Variable, columns), strict=True))
    plot_losses(latent["losses"], pd.read_csv(paths.LOSSES), marks)
    plot_reconstructions(
        latent["reconstructions"], pictures["originals"], pictures["rebuilt"], marks
    )
    plot_tsne(latent["tsne"], pd.read_csv(paths.ANALYZE / "tsne.csv"), colourings, marks)
    if "swapped" in pictures:
        latent["swaps"] = paths.REPORT / "swaps.png"
        plot_swaps(latent["swaps"], _scored_swaps(pictures, final), marks)
    return files | latent


def _sample_waveforms(params: Params, cohort: Cohort) -> list[Waveform]:
    """A few recordings at random, taking the classes in turn."""
    shuffled = cohort.units.drop_duplicates("recording").sample(frac=1, random_state=0)
    turns = shuffled.groupby("label").cumcount()
    shown = shuffled.iloc[np.argsort(turns, kind="stable")[:SHOWN_RECORDINGS]]
    files = audio_paths(data_location(params), params.data.source, shown["file"])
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


def _scored_swaps(pictures: Any, fit: str) -> list[list[tuple[str, np.ndarray]]]:
    """A final fit's swaps by attribute, each titled with the score that the first head gives it."""
    head = next(iter(HEADS))
    margins = Session(steps_of(head, fit)["margins"].read_bytes())(pictures["swap_latents"])
    calibration = Calibration(**read_json(paths.EVALUATE / "calibration.json")[head][fit])
    scores = calibration.probabilities(margins[..., None])[:, -1]
    rows: list[list[tuple[str, np.ndarray]]] = []
    for title, score, clip in zip(
        pictures["swap_titles"], scores, pictures["swapped"], strict=True
    ):
        if title:
            rows[-1].append((f"{title[:28]}\nscore {score:.2f} ({score - scores[0]:+.2f})", clip))
        else:
            rows.append([(f"as recorded\nscore {score:.2f}", clip)])
    return rows
