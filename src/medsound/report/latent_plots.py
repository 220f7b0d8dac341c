"""The figure of the latent space."""

import math
from typing import Any

import pandas as pd

from medsound.corpus.variable import Variable
from medsound.report.canvas import COLOURS, MARKERS, Canvas, short

SHORT_NAME = 12  # Two such fit side by side under a panel.
DOTS: Any = {"s": 14, "alpha": 0.8, "linewidths": 0}


def plot_tsne(canvas: Canvas, points: pd.DataFrame, colourings: dict[str, Variable]) -> None:
    """The paper's Fig. 4: one embedding, coloured by the label and by each attribute."""
    columns = min(3, len(colourings))
    rows = math.ceil(len(colourings) / columns)
    x, y = points["x"].to_numpy(), points["y"].to_numpy()
    with canvas.figure("tsne", 3 * columns, 3.6 * rows) as figure:
        for index, (name, variable) in enumerate(colourings.items(), start=1):
            axes = figure.add_subplot(
                rows, columns, index, title=short(name, 30), xticks=[], yticks=[]
            )
            axes.scatter(x[~variable.known], y[~variable.known], color="#d9dde2", **DOTS)
            if variable.numeric:
                shaded, bar = axes.scatter(x, y, c=variable.values, **DOTS), (0.1, -0.1, 0.8, 0.05)
                figure.colorbar(shaded, axes.inset_axes(bar), orientation="horizontal")
                continue
            levels = variable.levels()
            dots = [
                axes.scatter(x[chosen], y[chosen], **_look(i))
                for i, chosen in enumerate(variable.values == level for level in levels)
            ]
            if 0 < len(levels) <= len(COLOURS):
                names = [short(level, 24) for level in levels]
                beneath: Any = {"loc": "upper center", "bbox_to_anchor": (0.5, 0)}
                wide = max(map(len, names)) > SHORT_NAME
                axes.legend(dots, names, ncols=1 if wide else 2, handletextpad=0.1, **beneath)


def _look(number: int) -> dict[str, Any]:
    """Every other category is hollow, so that two stay apart in grey however small the dots."""
    colour, marker = COLOURS[number % len(COLOURS)], MARKERS[number % len(MARKERS)]
    hollow = {"facecolors": "none", "edgecolors": colour, "linewidths": 0.7}
    return DOTS | {"marker": marker} | (hollow if number % 2 else {"color": colour})
