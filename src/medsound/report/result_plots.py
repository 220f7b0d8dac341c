"""The ROC, calibration and decision curves, and the backgrounds of the classes."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import LogLocator

from medsound.channel.spectra import LOWEST_DB
from medsound.config.catalogue import CHANNEL, COVARIATES
from medsound.evaluation.intervals import share_interval
from medsound.report.canvas import COLOURS, GUIDE, INK, ONE_COLUMN, Canvas, line_style, short

CONTROL_STYLES = {
    COVARIATES: {"color": INK, "linestyle": "--"},
    CHANNEL: {"color": INK, "linestyle": "-."},
}
UNIT_SQUARE: Any = {"xlim": (-0.02, 1.02), "ylim": (-0.02, 1.02)}


@dataclass(frozen=True)
class Curves:
    tables: dict[str, pd.DataFrame]  # `roc`, `calibration` and `decision`, of every model
    band: pd.DataFrame  # of the primary model's ROC
    models: list[str]  # the primary one first
    scores: int  # in the calibration curve: one for each person and margin

    def of(self, model: str, table: str) -> pd.DataFrame:
        return self.tables[table][self.tables[table]["model"] == model]

    def draw(self, axes: Axes, table: str, x: str, y: str, *, everyone: bool = False) -> None:
        """The primary model, which stands out, and the controls; or else every model."""
        for index, model in enumerate(self.models):
            if not (everyone or index == 0 or model in CONTROL_STYLES):
                continue
            style: Any = {"linewidth": 2 if index == 0 else 1, "zorder": 3 if index == 0 else 2}
            style |= CONTROL_STYLES.get(model, {"color": COLOURS[index % len(COLOURS)]})
            own = self.of(model, table)
            axes.plot(own[x], own[y], label=short(model, 24), **style)


def draw_roc(axes: Axes, curves: Curves, *, everyone: bool = False) -> None:
    axes.plot([0, 1], [0, 1], **GUIDE)
    curves.draw(axes, "roc", "false_positive_rate", "true_positive_rate", everyone=everyone)
    shade: Any = {"color": COLOURS[0], "alpha": 0.2, "linewidth": 0, "label": "95% band"}
    axes.fill_between("false_positive_rate", "low", "high", data=curves.band, **shade)
    axes.set(xlabel="1 \u2212 specificity", ylabel="Sensitivity", **UNIT_SQUARE)


def draw_calibration(axes: Axes, curves: Curves) -> None:
    axes.plot([0, 1], [0, 1], **GUIDE)
    bins = curves.of(curves.models[0], "calibration")
    size = curves.scores // len(bins)
    ends = [
        share_interval(np.array([x]), size, cross_validated=False)[1:] for x in bins["observed"]
    ]
    axes.vlines(bins["predicted"], *np.transpose(ends), color=COLOURS[0], linewidth=0.7)
    axes.plot(bins["predicted"], bins["observed"], "o-", color=COLOURS[0], markersize=4)
    axes.set(xlabel="Predicted probability", ylabel="Observed share", **UNIT_SQUARE)


def draw_decision(axes: Axes, curves: Curves) -> None:
    table = curves.tables["decision"]
    curves.draw(axes, "decision", "risk", "net_benefit")
    axes.plot("risk", "treat_all", data=table.drop_duplicates("risk"), label="_", **GUIDE)
    axes.axhline(0, **GUIDE)
    top = max(table["net_benefit"].max(), 0.01)
    axes.set(xlabel="Risk at which one acts", ylabel="Net benefit", ylim=(-0.15 * top, 1.1 * top))


def plot_curves(canvas: Canvas, curves: Curves) -> None:
    """All three side by side, for the page."""
    with canvas.figure("curves", 10, 3.9) as figure:
        roc, calibration, decision = figure.subplots(1, 3)
        draw_roc(roc, curves, everyone=True)
        draw_calibration(calibration, curves)
        draw_decision(decision, curves)
        roc.set_title("ROC")
        calibration.set_title("Calibration")
        decision.set_title("Decision curve")
        figure.legend(*roc.get_legend_handles_labels(), loc="outside lower center", ncols=7)


def plot_each_curve(canvas: Canvas, curves: Curves) -> None:
    with canvas.figure("roc", ONE_COLUMN, 3.7) as figure:
        draw_roc(figure.subplots(), curves)
        figure.legend(loc="outside lower center", ncols=2, handlelength=3)
    with canvas.figure("calibration", ONE_COLUMN, 3.3) as figure:
        draw_calibration(figure.subplots(), curves)


def plot_backgrounds(canvas: Canvas, quartiles: pd.DataFrame) -> None:
    """Each class's median background, in the band between its quartiles."""
    # A band that no file reaches would only flatten the rest.
    heard = quartiles.groupby("hz")["high"].transform("max") > LOWEST_DB + 1
    quartiles = quartiles[heard] if heard.any() else quartiles
    bands = np.sort(quartiles["hz"].unique())
    # A line breaks where bands were not measured, as within a voice.
    gaps = bands[:-1][bands[1:] > 3 * bands[:-1]] + 1
    with canvas.figure("backgrounds", 9, 3.4) as figure:
        axes, names = figure.subplots(), []
        for number, (label, rows) in enumerate(quartiles.groupby("label", sort=False)):
            own, style = rows.set_index("hz").reindex(np.union1d(bands, gaps)), line_style(number)
            axes.plot(own.index, own["middle"], **style)
            axes.fill_between(own.index, own["low"], own["high"], alpha=0.15, **style)
            names.append(short(str(label), 30))
        axes.set(xscale="log", xlabel="Frequency (Hz)", ylabel="dB under full scale, in 1 Hz")
        axes.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
        axes.xaxis.set_major_formatter("{x:,.0f}")
        axes.xaxis.set_minor_formatter("")
        axes.legend(axes.lines, names, handlelength=3)
