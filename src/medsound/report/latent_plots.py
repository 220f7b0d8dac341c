"""The figure of the latent space."""

import math
from pathlib import Path
from typing import Any

import pandas as pd

from medsound.corpus.variable import Variable
from medsound.report.canvas import COLOURS, canvas

DOTS: Any = {"s": 14, "alpha": 0.8, "linewidths": 0}


def plot_tsne(
    path: Path, points: pd.DataFrame, colourings: dict[str, Variable], marks: dict[str, Any]
) -> None:
    """The paper's Fig. 4: one embedding, coloured by the label and by each attribute."""
    columns = min(3, len(colourings))
    rows = math.ceil(len(colourings) / columns)
    x, y = points["x"].to_numpy(), points["y"].to_numpy()
    with canvas(path, 3 * columns, 3.5 * rows, marks) as figure:
        for index, (name, variable) in enumerate(colourings.items(), start=1):
            axes = figure.add_subplot(rows, columns, index, title=name, xticks=[], yticks=[])
            axes.scatter(x[~variable.known], y[~variable.known], color="#d9dde2", **DOTS)
            if variable.numeric:
                figure.colorbar(axes.scatter(x, y, c=variable.values, **DOTS), location="bottom")
                continue
            levels = variable.levels()
            dots = [
                axes.scatter(x[chosen], y[chosen], color=COLOURS[i % len(COLOURS)], **DOTS)
                for i, chosen in enumerate(variable.values == level for level in levels)
            ]
            if 0 < len(levels) <= len(COLOURS):
                names = [level[:24] for level in levels]
                axes.legend(dots, names, loc="upper center", bbox_to_anchor=(0.5, 0), ncols=2)
