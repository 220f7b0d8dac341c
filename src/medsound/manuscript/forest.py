"""A forest plot of the AUCs of the models, the controls and the sites."""

from typing import Any

from medsound.config.catalogue import CONTROLS
from medsound.manuscript.tables import estimate, model_rows, site_rows, stricter_rows
from medsound.report.canvas import COLOURS, GUIDE, INK, TWO_COLUMNS, Canvas, short
from medsound.report.wording import Figures

ROW_INCHES = 0.165
MOST_SITES = 24  # The table of sites has them all.
PLOT_FROM, PLOT_TO = 0.36, 0.8  # of the figure's width


def plot_forest(canvas: Canvas, metrics: dict[str, Any], primary: str, people: str) -> None:
    rows: list[tuple[str, Figures | None]] = []
    for title, section in forest_sections(metrics, primary, people).items():
        rows += [(title, None), *section.items()]
    with canvas.figure("forest", TWO_COLUMNS, ROW_INCHES * len(rows) + 0.7) as figure:
        widths = [PLOT_FROM, PLOT_TO - PLOT_FROM, 1 - PLOT_TO]
        names, axes, numbers = figure.subplots(1, 3, sharey=True, width_ratios=widths)
        for place, (name, figures) in enumerate(rows):
            if figures is None:
                names.text(0, place, name, va="center", weight="bold", in_layout=False)
                continue
            names.text(0.04, place, short(name, 40), va="center", in_layout=False)
            numbers.text(1, place, estimate(figures, "auc"), va="center", ha="right")
            if "auc" in figures:
                colour = INK if name in CONTROLS else COLOURS[0]
                axes.hlines(place, figures["auc_low"], figures["auc_high"], color=colour, lw=1)
                shape: Any = {
                    "marker": "D" if place == 1 else "o",
                    "markersize": 4,
                    "color": colour,
                }
                axes.plot(
                    figures["auc"], place, mfc="white" if name in CONTROLS else colour, **shape
                )
        numbers.text(1, 0, "AUC (95% interval)", va="center", ha="right", weight="bold")
        lowest = min(figures.get("auc_low", 1) for _, figures in rows if figures is not None)
        axes.axvline(0.5, **GUIDE)
        axes.set(xlabel="AUC", yticks=[], xlim=(min(lowest, 0.4) - 0.02, 1.02))
        axes.set_ylim(len(rows) - 0.4, -0.6)
        axes.spines["left"].set_visible(False)
        names.set_axis_off()
        numbers.set_axis_off()


def forest_sections(metrics: dict[str, Any], primary: str, people: str) -> dict[str, Figures]:
    """The rows under each heading, by their names."""
    results = metrics["classification"]
    sections = {
        **model_rows(results, primary),
        "Primary model, stricter comparisons": stricter_rows(results[primary], sites=False),
        "Each class against the rest": metrics["classes"][primary].get("classes", {}),
    }
    for way, title in (("within", "Within each site"), ("unseen", "At a site that it never met")):
        sections[title] = site_rows(metrics, primary, people, way, MOST_SITES)
    return {title: rows for title, rows in sections.items() if rows}
