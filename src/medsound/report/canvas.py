"""The look that all figures share, on the page and in print, and the warnings that they carry."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import matplotlib
import matplotlib.rcsetup
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine

# Okabe and Ito's palette, which colour-blind readers can tell apart, and four more.
COLOURS = [
    *("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9"),
    *("#332288", "#882255", "#999933", "#44aa99"),
]
# In grey the colours run together, so each comes with a line and a marker of its own.
LINES: list[Any] = ["-", "--", ":", "-.", (0, (7, 1.5)), (0, (3, 1, 1, 1, 1, 1))]
MARKERS = "o^sDvP*X<>"
INK, GREY = "#222222", "#8a929c"
GUIDE: Any = {"color": GREY, "linewidth": 0.7, "linestyle": ":"}
ONE_COLUMN, TWO_COLUMNS = 85 / 25.4, 175 / 25.4  # of a journal, in inches
STYLE: Any = {
    "axes.prop_cycle": matplotlib.rcsetup.cycler(color=COLOURS),
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": GREY,
    "axes.titlesize": "medium",
    "font.size": 9,
    "legend.frameon": False,
    "text.parse_math": False,  # a label with dollar signs is text
}
IN_PRINT: Any = {"font.size": 7.5, "pdf.fonttype": 42}  # Journals ask for TrueType fonts.
NOTES = {"synthetic": "Synthetic data", "leaky": "Split by segment: leaky protocol"}


@dataclass(frozen=True)
class Canvas:
    """Where figures go. In print, each is a PDF and a 300 dpi PNG, one or two columns wide."""

    folder: Path
    marks: dict[str, Any]
    in_print: bool = False
    drawn: list[Path] = field(default_factory=list)  # the PNG files so far

    @contextmanager
    def figure(self, name: str, width: float, height: float) -> Iterator[Figure]:
        """A figure, sized in inches, that is saved at the end. Its files hold no date."""
        scale, dpi, style = 1.0, 160, STYLE
        if self.in_print:
            scale = (ONE_COLUMN if width < 1.5 * ONE_COLUMN else TWO_COLUMNS) / width
            dpi, style = 300, STYLE | IN_PRINT
        with matplotlib.rc_context(style), warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Glyph .* missing")
            figure = Figure((scale * width, scale * height), dpi, layout="constrained")
            yield figure
            if caption := " · ".join(note for mark, note in NOTES.items() if self.marks.get(mark)):
                figure.suptitle(caption, x=0.995, ha="right", color="#b3261e", fontsize="medium")
            # Left to `savefig`, the layout would cost one more drawing for each file.
            if figure.axes:
                ConstrainedLayoutEngine().execute(figure)
            figure.set_layout_engine(None)
            self.folder.mkdir(parents=True, exist_ok=True)
            self.drawn.append(file := self.folder / f"{name}.png")
            figure.savefig(file, metadata={"Software": None}, pil_kwargs={"compress_level": 3})
            if self.in_print:
                unsigned = dict.fromkeys(("Creator", "Producer", "CreationDate"))
                figure.savefig(file.with_suffix(".pdf"), metadata=unsigned)


def line_style(number: int) -> dict[str, Any]:
    return {"color": COLOURS[number % len(COLOURS)], "linestyle": LINES[number % len(LINES)]}


def short(text: str, length: int) -> str:
    """A user's text on one line of a figure. A long one loses its middle, as ends often differ."""
    text = " ".join("".join(c if c.isprintable() else " " for c in text).split())
    return text if len(text) <= length else f"{text[: length - 7]}\u2026{text[-6:]}"
