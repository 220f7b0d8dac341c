"""The ROC, calibration and decision curves, and recordings with their segments."""

from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from medsound.config.catalogue import CHANNEL, COVARIATES
from medsound.report.canvas import COLOURS, GREY, canvas

WAVEFORM_POINTS = 900
CONTROL_STYLES = {
    COVARIATES: {"color": "#222", "linestyle": "--"},
    CHANNEL: {"color": "#222", "linestyle": "-."},
}


class Waveform(NamedTuple):
    label: str
    samples: np.ndarray
    rate: int
    events_s: list[tuple[float, float]]


def plot_curves(
    path: Path, curves: dict[str, pd.DataFrame], models: list[str], marks: dict[str, Any]
) -> None:
    """The `roc`, `calibration` and `decision` curves; the first of `models` stands out."""
    with canvas(path, 10, 3.9, marks) as figure:
        roc, calibration, decision = figure.subplots(1, 3, subplot_kw={"box_aspect": 1})
        for index, model in enumerate(models):
            style: Any = {"linewidth": 2.4 if index == 0 else 1.1, "zorder": 3 if index == 0 else 2}
            style |= CONTROL_STYLES.get(model, {"color": COLOURS[index % len(COLOURS)]})
            own = {name: table[table["model"] == model] for name, table in curves.items()}
            roc.plot(
                "false_positive_rate", "true_positive_rate", data=own["roc"], label=model, **style
            )
            if index == 0 or model in CONTROL_STYLES:
                bins = {"data": own["calibration"], "marker": "o", "markersize": 3}
                calibration.plot("predicted", "observed", **bins, **style)
                decision.plot("risk", "net_benefit", data=own["decision"], **style)
        roc.set(title="ROC", xlabel="1 - specificity", ylabel="sensitivity")
        calibration.set(
            title="Calibration", xlabel="predicted probability", ylabel="observed share"
        )
        guide: Any = {"color": GREY, "linewidth": 0.7, "linestyle": ":"}
        for axes in (roc, calibration):
            axes.plot([0, 1], [0, 1], **guide)
        decision.plot("risk", "treat_all", data=own["decision"], **guide)
        decision.axhline(0, **guide)
        top = max(curves["decision"]["net_benefit"].max(), 0.01)
        decision.set(title="Decision curve", xlabel="risk at which one acts", ylabel="net benefit")
        decision.set_ylim(-0.15 * top, 1.1 * top)
        figure.legend(*roc.get_legend_handles_labels(), loc="outside lower center", ncols=6)


def plot_backgrounds(path: Path, quartiles: pd.DataFrame, marks: dict[str, Any]) -> None:
    """Each class's median background, in the band between its quartiles."""
    bands = np.sort(quartiles["hz"].unique())
    # A line breaks where bands were not measured, as within a voice.
    gaps = bands[:-1][bands[1:] > 3 * bands[:-1]] + 1
    with canvas(path, 9, 3.2, marks) as figure:
        axes = figure.subplots()
        for label, rows in quartiles.groupby("label", sort=False):
            own = rows.set_index("hz").reindex(np.union1d(bands, gaps))
            (line,) = axes.plot(own.index, own["middle"], label=label)
            axes.fill_between(
                own.index, own["low"], own["high"], color=line.get_color(), alpha=0.18
            )
        axes.set(xscale="log", xlabel="frequency, Hz", ylabel="dB under full scale, in 1 Hz")
        axes.xaxis.set_major_formatter("{x:,.0f}")
        axes.legend(axes.lines, [str(line.get_label()) for line in axes.lines])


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
