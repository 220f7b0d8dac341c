"""The look that all figures share, and the warnings that they all carry."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import matplotlib
import matplotlib.rcsetup
from matplotlib.figure import Figure

# Okabe and Ito's palette, which colour-blind readers can tell apart, and four more.
COLOURS = [
    *("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9"),
    *("#332288", "#882255", "#999933", "#44aa99"),
]
GREY = "#8a929c"
STYLE: Any = {
    "axes.prop_cycle": matplotlib.rcsetup.cycler(color=COLOURS),
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": GREY,
    "axes.titlesize": 10,
    "font.size": 9,
    "legend.frameon": False,
    "text.parse_math": False,  # a label with dollar signs is text
}


@contextmanager
def canvas(path: Path, width: float, height: float, marks: dict[str, Any]) -> Iterator[Figure]:
    """A figure, sized in inches, that is saved to `path` at the end."""
    with matplotlib.rc_context(STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure = Figure((width, height), layout="constrained")
        yield figure
        notes = {"synthetic": "Synthetic data", "leaky": "Split by segment: leaky protocol"}
        if caption := " · ".join(note for mark, note in notes.items() if marks.get(mark)):
            figure.suptitle(caption, x=0.995, ha="right", color="#b3261e", fontsize=9)
        path.parent.mkdir(parents=True, exist_ok=True)
        figure.savefig(path, dpi=160, metadata={"Software": None})
