"""Diagnosis from medical sound. `load_model` opens an exported model."""

from os import PathLike
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from medsound.export.model import Model

__version__ = "0.2.0"


def load_model(folder: str | PathLike[str], channel: int | str | None = None) -> "Model":
    """Open a folder under a study's artifacts/export/."""
    from medsound.export.model import Model  # slow to import

    model = Model(folder, channel)
    _ = model.scorers  # read now: a later run of the study may replace the folder
    return model
