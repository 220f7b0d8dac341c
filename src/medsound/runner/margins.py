"""What each fitted model leaves on disk, and which models a study has."""

from pathlib import Path

import safetensors.numpy

from medsound.config import paths
from medsound.config.catalogue import ENSEMBLE, HEADS, audio_models, ensemble_members
from medsound.config.schema import Params
from medsound.files import read_json
from medsound.protocol.plan import Margins

FITTED = "fitted.json"


def model_folder(model: str) -> Path:
    return (paths.CLASSIFY if model in HEADS else paths.BASELINES) / model


def save_margins(folder: Path, margins: Margins) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    arrays = {name: array.copy(order="C") for name, array in margins.items()}
    (folder / "margins.safetensors").write_bytes(safetensors.numpy.save(arrays))


def load_margins(folder: Path) -> Margins:
    return safetensors.numpy.load_file(folder / "margins.safetensors")


def hardware_of(model: str) -> dict[str, str]:
    return read_json(model_folder(model) / FITTED)["hardware"]


def steps_of(model: str, fit: str) -> dict[str, Path]:
    """The stored graphs that lead, one after another, from a recording to a fit's margins."""
    steps = read_json(model_folder(model) / FITTED)["steps"][fit]
    return {name: Path(file) for name, file in steps.items()}


def members_of(params: Params) -> dict[str, list[str]]:
    """Each audio model with the fitted models that it is made of: itself, but for the ensemble."""
    models = audio_models(params)
    members = {model: [model] for model in models}
    if ENSEMBLE in models:
        members[ENSEMBLE] = ensemble_members(
            models, read_json(model_folder(ENSEMBLE) / "chosen.json")
        )
    return members
