"""What the primary model listens to, as a figure and in words."""

from matplotlib.axes import Axes

from medsound.features.named import MEASURES
from medsound.report.canvas import COLOURS, GUIDE, INK, TWO_COLUMNS, Canvas
from medsound.report.wording import Figures, interval, listing, quoted

SHOWN_MEASURES, NAMED_PARTS = 10, 3
FIFTHS = ["first", "second", "third", "fourth", "last"]
ASSOCIATION = (
    "Measures are traded in a regression of all held-out scores on each one's ranks within the "
    "classes, so measures that go together share the credit."
)


def plot_cues(canvas: Canvas, cues: Figures) -> None:
    """A panel each for the bands, the moments and the leading measures, where there are any."""
    if not (panels := _panels(cues)):
        return
    with canvas.figure(
        "cues", TWO_COLUMNS * len(panels) / 3, 2.9 * max(len(panels), 2) / 3
    ) as figure:
        row = figure.subplots(1, len(panels), sharex=True, squeeze=False)[0]
        for axes, (title, shifts) in zip(row, panels.items(), strict=True):
            _draw_shifts(axes, shifts)
            axes.set_title(title)
        figure.supxlabel("Shift towards the other class (SD of the score)", fontsize="medium")


def cues_summary(cues: Figures) -> str:
    """Only parts that are shown to count are named."""
    panels, sentences = _panels(cues), []
    if "why_not" in cues:
        sentences.append(
            f"The bands and moments that {cues['model']} listens to cannot be shown. "
            f"{cues['why_not']}"
        )
    elif named := _leading(panels["Band (Hz)"]):
        sentences.append(f"The primary model listens most at {listing(named)} Hz.")
    else:
        sentences.append("No single band is shown to carry the decision.")
    if named := _leading(panels.get("Measure", {})):
        sentences.append(
            f"Of the measures, its score goes most with {listing(list(map(quoted, named)))}."
        )
    return " ".join(sentences)


def cues_legend(cues: Figures) -> str:
    opening = "What the primary model listens to: how far its score moves towards the other class"
    if "why_not" in cues:
        return f"{opening} with each measure, with 95% intervals. {ASSOCIATION}"
    return (
        f"{opening} when {cues['pairs']} pairs of held-out people of different classes trade "
        "one band, or one fifth, of a clip. Lines are 95% intervals. Trading the whole clip moves "
        f"it by {interval(cues['whole'], 'shift')}. "
        f"{ASSOCIATION}"
    )


def _panels(cues: Figures) -> dict[str, Figures]:
    """The rows of each panel from the top, by their labels."""
    bands = cues.get("bands", [])[::-1]
    measures = list(cues["measures"].items())[:SHOWN_MEASURES]
    panels = {
        "Band (Hz)": {"{:,.0f}\u2013{:,.0f}".format(*band["hz"]): band for band in bands},
        "Fifth of the sound": dict(zip(FIFTHS, cues.get("moments", []), strict=False)),
        "Measure": {MEASURES[name].label: figures for name, figures in measures},
    }
    return {title: rows for title, rows in panels.items() if rows}


def _leading(shifts: Figures) -> list[str]:
    """The largest that are shown to count, down to half of the first."""
    sizes = {name: row["shift"] for name, row in shifts.items() if row["counts"]}
    named = sorted(sizes, key=lambda name: -sizes[name])[:NAMED_PARTS]
    return [name for name in named if sizes[name] >= sizes[named[0]] / 2]


def _draw_shifts(axes: Axes, shifts: Figures) -> None:
    places = range(len(shifts))
    values, lows, highs = (
        [row[f"shift{end}"] for row in shifts.values()] for end in ("", "_low", "_high")
    )
    axes.barh(places, values, 0.7, color=COLOURS[5])
    axes.hlines(places, lows, highs, color=INK, linewidth=0.9)
    axes.axvline(0, **GUIDE)
    axes.set_yticks(places, list(shifts))
    axes.set_ylim(len(shifts) - 0.5, -0.5)
    axes.tick_params(axis="y", length=0)
