"""The figures of the page."""

from pathlib import Path
from typing import Any

import pandas as pd

from medsound.config import paths
from medsound.config.schema import Params
from medsound.protocol.plan import Plan
from medsound.report.canvas import Canvas
from medsound.report.figures import draw_backgrounds, draw_latents
from medsound.report.result_plots import plot_curves
from medsound.report.segment_plots import plot_segmentations, sample_waveforms
from medsound.report.stored import load_curves
from medsound.report.training_plots import plot_losses


def draw_figures(params: Params, plan: Plan, metrics: dict[str, Any]) -> dict[str, Path]:
    """Write the figures, and return their files by name."""
    cohort = plan.cohort
    page, tracked = Canvas(paths.REPORT, cohort.marks), Canvas(paths.FIGURES, cohort.marks)
    plot_curves(page, load_curves(params, cohort, metrics))
    plot_segmentations(page, sample_waveforms(params, cohort))
    draw_backgrounds(page, metrics)
    if params.train.enabled:
        plot_losses(tracked, pd.read_csv(paths.LOSSES))
        draw_latents(tracked, plan, swaps_on=page)
    else:
        for name in ("losses", "reconstructions", "tsne"):  # DVC expects these of every study.
            with Canvas(paths.FIGURES, {}).figure(name, 4, 0.6) as figure:
                figure.text(0.5, 0.5, "train.enabled is false", ha="center", va="center")
    files = [*page.drawn, *tracked.drawn, *paths.MANUSCRIPT.glob("cues.png")]
    return {file.stem: file for file in files}
