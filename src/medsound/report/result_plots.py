"""The ROC and calibration curves, and recordings with their segments."""

from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from medsound.report.canvas import COLOURS, GREY, canvas

WAVEFORM_POINTS = 900


class Waveform(NamedTuple):
    label: str
    samples: np.ndarray
    rate: int
    events_s: list[tuple[float, float]]


def plot_curves(
    path: Path,
    roc: pd.DataFrame,
    calibration: pd.DataFrame,
    models: list[str],
    marks: dict[str, Any],
) -> None:
    """ROC and calibration curves; the first of `models` stands out."""
    with canvas(path, 9, 3.9, marks) as figure:
        left, right = figure.subplots(1, 2, subplot_kw={"aspect": "equal"})
        for index, model in enumerate(models):
            style: Any = {"linewidth": 2.4 if index == 0 else 1.1, "zorder": 3 if index == 0 else 2}
            style |= {"color": "#222", "linestyle": "--"} if model == "covariates" else {}
            rates, bins = roc[roc["model"] == model], calibration[calibration["model"] == model]
            left.plot(
                rates["false_positive_rate"], rates["true_positive_rate"], label=model, **style
            )
            right.plot(bins["predicted"], bins["observed"], marker="o", markersize=3, **style)
        left.set(title="ROC", xlabel="1 - specificity", ylabel="sensitivity")
        right.set(title="Calibration", xlabel="predicted probability", ylabel="observed share")
        for axes in (left, right):
            axes.plot([0, 1], [0, 1], color=GREY, linewidth=0.7, linestyle=":")
        figure.legend(loc="outside right center")


def plot_segmentations(path: Path, waveforms: list[Waveform], marks: dict[str, Any]) -> None:
    with canvas(path, 9, 1.15 * len(waveforms) + 0.5, marks) as figure:
        column = figure.subplots(len(waveforms), squeeze=False)[:, 0]
        for axes, (label, samples, rate, events_s) in zip(column, waveforms, strict=True):
            starts = np.arange(0, len(samples), max(1, len(samples) // WAVEFORM_POINTS))
            lows, highs = np.minimum.reduceat(samples, starts), np.maximum.reduceat(samples, starts)
            axes.fill_between(starts / rate, lows, highs, color="#39424e", linewidth=0.4)
            for start, end in events_s:
                axes.axvspan(start, end, facecolor=COLOURS[0], edgecolor=COLOURS[0], alpha=0.22)
            axes.set(yticks=[], ylabel=label[:14], xlim=(0, len(samples) / rate))
        column[-1].set_xlabel("seconds")
