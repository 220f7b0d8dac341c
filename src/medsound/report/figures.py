"""Drawing a study's figures from what the other stages stored."""

from typing import Any

import numpy as np
import pandas as pd

from medsound.config import paths
from medsound.config.catalogue import CHANNEL, HEADS
from medsound.corpus.variable import Variable
from medsound.evaluation.calibration import Calibration
from medsound.files import read_json
from medsound.graphs.running import Session
from medsound.protocol.plan import Plan
from medsound.report.canvas import Canvas, short
from medsound.report.latent_plots import plot_tsne
from medsound.report.result_plots import plot_backgrounds
from medsound.report.training_plots import plot_reconstructions, plot_swaps
from medsound.runner.margins import steps_of


def draw_backgrounds(canvas: Canvas, metrics: dict[str, Any]) -> None:
    if backgrounds := metrics["audit"]["notes"].get(CHANNEL, {}).get("backgrounds"):
        plot_backgrounds(canvas, pd.DataFrame(backgrounds))


def draw_latents(canvas: Canvas, plan: Plan, swaps_on: Canvas | None = None) -> None:
    """AGEDR's latent space, what is decoded from it, and any swaps of its blocks."""
    final = plan.finals[-1].name
    pictures = np.load(paths.PRETRAIN / final / "pictures.npz")
    names, *columns = np.load(paths.ANALYZE / "colourings.npz").values()
    colourings = dict(zip(names, map(Variable, columns), strict=True))
    plot_tsne(canvas, pd.read_csv(paths.ANALYZE / "tsne.csv"), colourings)
    plot_reconstructions(canvas, pictures["originals"], pictures["rebuilt"])
    if "swapped" in pictures:
        plot_swaps(swaps_on or canvas, _scored_swaps(pictures, final))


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
            rows[-1].append(
                (f"{short(str(title), 24)}\nscore {score:.2f} ({score - scores[0]:+.2f})", clip)
            )
        else:
            rows.append([(f"as recorded\nscore {score:.2f}", clip)])
    return rows
