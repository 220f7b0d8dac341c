"""Each model's margins on disk, and which models a study has."""

from pathlib import Path

import safetensors.numpy

from medsound.catalogue import AGEDR_HEADS, ENSEMBLE
from medsound.evaluation.covariates import Scores
from medsound.files import read_json
from medsound.params import audio_models, ensemble_members
from medsound.pipeline import paths
from medsound.settings import Params


def model_folder(model: str) -> Path:
    return (paths.CLASSIFY if model in AGEDR_HEADS else paths.BASELINES) / model


def save_scores(folder: Path, scores: Scores) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    arrays = {name: margins.copy(order="C") for name, margins in scores.items()}
    (folder / "margins.safetensors").write_bytes(safetensors.numpy.save(arrays))


def load_scores(folder: Path) -> Scores:
    return safetensors.numpy.load_file(folder / "margins.safetensors")


def members_of(params: Params) -> dict[str, list[str]]:
    """Each audio model with the fitted models that it is made of: itself, but for the ensemble."""
    models = audio_models(params)
    members = {model: [model] for model in models}
    if ENSEMBLE in models:
        members[ENSEMBLE] = ensemble_members(
            models, read_json(model_folder(ENSEMBLE) / "chosen.json")
        )
    return members


def hardware_of(members: list[str]) -> dict[str, dict[str, str]]:
    """The device and precision that each member was trained with."""
    folders = {m: paths.CLASSIFY if m in AGEDR_HEADS else model_folder(m) for m in members}
    return {member: read_json(folder / "hardware.json") for member, folder in folders.items()}
