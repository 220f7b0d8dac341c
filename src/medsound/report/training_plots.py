"""Loss curves, and clips as the decoder makes them."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from medsound.features.spectra import SPECTRUM_BANDS
from medsound.report.canvas import COLOURS, GREY, Canvas

FAINT = "#c3c8ce"
TITLES = {
    "vae": "VAE",
    "disen": "Disentanglement",
    "attri": "Attribute alignment",
    "cls": "Classification",
}


def plot_losses(canvas: Canvas, losses: pd.DataFrame) -> None:
    """The paper's Fig. 3, with a grey line for each fold."""
    with canvas.figure("losses", 9, 2.5) as figure:
        for axes, (term, title) in zip(figure.subplots(1, 4), TITLES.items(), strict=True):
            for name, rows in losses.groupby("fit", sort=False):
                final = str(name).startswith("final")
                colour, width = (COLOURS[0], 1.5) if final else (GREY, 0.6)
                axes.plot(rows["epoch"], rows[term], color=colour, linewidth=width)
            axes.set(title=title, xlabel="epoch", ylim=(0, None))
            axes.locator_params(nbins=4)


def plot_reconstructions(canvas: Canvas, originals: np.ndarray, rebuilt: np.ndarray) -> None:
    with canvas.figure("reconstructions", 9, 3.8) as figure:
        grid = figure.subplots(2, len(originals), squeeze=False)
        limits = (originals.min(), originals.max())
        for row, name, clips in zip(
            grid, ("held out", "decoded"), (originals, rebuilt), strict=True
        ):
            for axes, clip in zip(row, clips, strict=True):
                draw_clip(axes, clip, limits)
            row[0].set_ylabel(name)


def plot_swaps(canvas: Canvas, rows: list[list[tuple[str, np.ndarray]]]) -> None:
    """A row of titled, decoded clips for each attribute; the first of each is unchanged."""
    columns = max(map(len, rows))
    with canvas.figure("swaps", 9, 2.3 * len(rows) + 0.2) as figure:
        for number, row in enumerate(rows):
            unchanged = row[0][1]
            for place, (title, clip) in enumerate(row, start=1):
                axes = figure.add_subplot(len(rows), columns, number * columns + place, title=title)
                if clip.ndim == 1:
                    draw_clip(axes, unchanged, None, FAINT)
                draw_clip(axes, clip, (unchanged.min(), unchanged.max()))


def draw_clip(
    axes: Axes, clip: np.ndarray, limits: tuple[float, float] | None, colour: str = COLOURS[0]
) -> None:
    """A log-mel as a spectrogram, or a profile as its long-term spectrum."""
    if clip.ndim == 1:
        axes.plot(clip[:SPECTRUM_BANDS], color=colour, linewidth=1)
    else:
        axes.imshow(clip, origin="lower", aspect="auto", cmap="magma", clim=limits)
    axes.set(xticks=[], yticks=[])
