"""Diagnosis from medical sound. A `Study` trains and evaluates, and a `Model` scores recordings."""

import importlib
from os import PathLike
from typing import TYPE_CHECKING, Any

from medsound.errors import UserError
from medsound.version import __version__

if TYPE_CHECKING:
    from medsound.estimators.base import Estimator
    from medsound.inference.model import Model
    from medsound.study import Study

__all__ = ["Estimator", "Model", "Study", "UserError", "__version__", "load_model"]

# These are slow to import, so each waits until it is used.
_MODULES = {"Estimator": "estimators.base", "Model": "inference.model", "Study": "study"}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'medsound' has no attribute '{name}'")
    return getattr(importlib.import_module(f"medsound.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return __all__


def load_model(folder: str | PathLike[str], channel: int | str | None = None) -> "Model":
    """Open an exported model.

    Args:
        folder: A folder under a study's `artifacts/export/`.
        channel: The channel of each file to use, counted from 1, or "mix". By default, the study's.

    Returns:
        The `Model`.

    Example:
        >>> medsound.load_model("study/artifacts/export/agedr_nn").card["format"]
        2
    """
    return __getattr__("Model")(folder, channel)
