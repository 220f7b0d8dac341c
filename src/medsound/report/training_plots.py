"""The figures of `pretrain`."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from medsound.report.canvas import COLOURS, GREY, canvas

TITLES = {
    "vae": "VAE",
    "disen": "Disentanglement",
    "attri": "Attribute alignment",
    "cls": "Classification",
}


def plot_losses(path: Path, losses: pd.DataFrame, marks: dict[str, Any]) -> None:
    """The paper's Fig. 3, with a grey line for each fold."""
    with canvas(path, 9, 2.5, marks) as figure:
        for axes, (term, title) in zip(figure.subplots(1, 4), TITLES.items(), strict=True):
            for name, rows in losses.groupby("fit", sort=False):
                final = str(name).startswith("final")
                colour, width = (COLOURS[0], 1.5) if final else (GREY, 0.6)
                axes.plot(rows["epoch"], rows[term], color=colour, linewidth=width)
            axes.set(title=title, xlabel="epoch", ylim=(0, None))


def plot_reconstructions(
    path: Path, originals: np.ndarray, rebuilt: np.ndarray, marks: dict[str, Any]
) -> None:
    with canvas(path, 9, 3.8, marks) as figure:
        grid = figure.subplots(2, len(originals), squeeze=False)
        scale = {"vmin": originals.min(), "vmax": originals.max()}
        for row, name, clips in zip(
            grid, ("held out", "decoded"), (originals, rebuilt), strict=True
        ):
            for axes, clip in zip(row, clips, strict=True):
                axes.imshow(clip, origin="lower", aspect="auto", cmap="magma", **scale)
                axes.set(xticks=[], yticks=[])
            row[0].set_ylabel(name)
