"""The flow of participants, from the table to the classes."""

import textwrap
from typing import Any

from medsound.config.catalogue import CONTROLS, GIVEN
from medsound.corpus.cohort import Cohort
from medsound.protocol.folds import NEVER_TESTED
from medsound.report.canvas import INK, ONE_COLUMN, Canvas, short

# In inches.
LINE, PADDING, GAP, SPINE, SIDE_BOX = 0.135, 0.07, 0.16, 0.3, 0.6
WIDE_CHARACTERS, SIDE_CHARACTERS = 52, 42
ARROW: Any = {"arrowstyle": "-|>", "color": INK, "linewidth": 0.7, "shrinkA": 0, "shrinkB": 0}


def plot_flow(canvas: Canvas, cohort: Cohort, metrics: dict[str, Any]) -> None:
    boxes = [
        (side, [row for line in lines for row in _wrapped(line, side)])
        for side, lines in flow_boxes(cohort, metrics)
    ]
    heights = [len(lines) * LINE + 2 * PADDING for _, lines in boxes]
    total = sum(heights) + GAP * (len(boxes) - 1)
    with canvas.figure("flow", ONE_COLUMN, total + 0.3) as figure:
        axes = figure.add_subplot(xlim=(-0.01, ONE_COLUMN + 0.01), ylim=(total + 0.01, -0.01))
        axes.set_axis_off()
        top = above = 0.0
        for (side, lines), height in zip(boxes, heights, strict=True):
            left, middle = SIDE_BOX if side else 0, top + height / 2
            box: Any = {"facecolor": "white" if side else "#eef2f6", "edgecolor": INK, "lw": 0.7}
            axes.broken_barh([(left, ONE_COLUMN - left)], (top, height), **box)
            for number, line in enumerate(lines):
                place = left + PADDING, top + PADDING + (number + 0.5) * LINE
                axes.text(*place, line, va="center", weight="normal" if number else "bold")
            if side:
                axes.annotate("", (left, middle), (SPINE, middle), arrowprops=ARROW)
            elif top:
                axes.annotate("", (SPINE, top), (SPINE, above), arrowprops=ARROW)
            above = above if side else top + height
            top += height + GAP


def flow_boxes(cohort: Cohort, metrics: dict[str, Any]) -> list[tuple[bool, list[str]]]:
    """Each box's lines, and whether it stands to the side, for those who left the study."""
    units, excluded = cohort.units, metrics["split"]["excluded"]

    def count(rows: Any) -> str:
        if cohort.leaky:  # One person's segments may be in any box.
            return f"{len(rows):,} segments"
        recordings = f"{rows['recording'].nunique():,} recordings"
        return (
            f"{rows['subject'].nunique():,} subjects, {recordings}"
            if cohort.has_subjects
            else recordings
        )

    def by_class(rows: Any) -> list[str]:
        return [f"{short(c, 40)}: {count(rows[rows['label'] == c])}" for c in cohort.classes]

    boxes = [
        (False, ["Assessed", f"{metrics['filter']['steps']['rows']['recordings']:,} recordings"])
    ]
    if excluded:
        reasons = [f"{short(reason, 120)}: {number:,}" for reason, number in excluded.items()]
        boxes.append((True, [f"Excluded: {sum(excluded.values()):,}", *reasons]))
    boxes.append((False, ["Included", count(units)]))
    if (untested := units["fold"] == NEVER_TESTED).any():
        boxes.append((True, ["Used for training only", count(units[untested])]))
    folds = units.loc[~untested, "fold"].nunique()
    trained_here = set(metrics["classification"]) - {GIVEN, *CONTROLS}
    title = f"Tested, in {folds} folds" if folds > 1 and trained_here else "Tested"
    return [*boxes, (False, [title, *by_class(units[~untested])])]


def _wrapped(line: str, side: bool) -> list[str]:
    return textwrap.wrap(
        line, SIDE_CHARACTERS if side else WIDE_CHARACTERS, subsequent_indent="   "
    )
