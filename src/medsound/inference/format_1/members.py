"""Opening one member of a model of format 1."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.torch
from torch import nn

from medsound.config.catalogue import resolve
from medsound.estimators.training.device import infer
from medsound.features.extractor import Extractor, make_extractor
from medsound.files import read_json
from medsound.inference.bundle import SAMPLES
from medsound.inference.format_1.parts import Columns
from medsound.inference.format_1.spectrograms import LogMelByFft, StftByFft

# A stored model names its parts and their arguments, so those of these classes never change.
MODULES = {
    "inference.format_1.parts": ["Columns", "RbfSvm", "Mixtures", "Trees"],
    "estimators.training.parts": ["Standardise", "Affine", "Head", "LogOdds"],
    "estimators.classical.aann": ["AutoAssociators"],
    "estimators.networks.autoencoder": ["ConvEncoder"],
    "estimators.agedr.network": ["LinearEncoder"],
    "estimators.agedr.erasure": ["GroupMaps"],
    "estimators.networks.dacnn": ["Dacnn"],
    "estimators.networks.stock": ["MobileNet", "Ast"],
    "estimators.networks.disenib": ["DisenIb"],
    "estimators.networks.ibd_sr": ["IbdSr"],
}
PARTS = {name: f"medsound.{module}:{name}" for module, names in MODULES.items() for name in names}
SPECTROGRAMS = {"logmel": LogMelByFft, "stft": StftByFft}


def open_member(
    folder: Path, measures: dict[str, Extractor]
) -> tuple[str, Callable[[Any, str], np.ndarray]]:
    """What a member reads, which it may add to `measures`, and what gives its named outputs."""
    saved = read_json(folder / "extractor/extractor.json")
    kind = saved.pop("kind")
    make: Any = SPECTROGRAMS.get(kind) or partial(make_extractor, kind)
    extractor = make(**saved, folder=folder / "extractor")
    stored = read_json(folder / "scorer/scorer.json")
    parts = [resolve(PARTS[entry["part"]])(**entry["config"]) for entry in stored]
    scorer = nn.Sequential(*parts)
    scorer.load_state_dict(safetensors.torch.load_file(folder / "scorer/weights.safetensors"))
    # A head on a latent space starts by choosing its columns.
    head = next((index for index, part in enumerate(parts) if isinstance(part, Columns)), 0)

    def run(rows: Any, output: str) -> np.ndarray:
        if extractor.has_graph:
            rows = rows.features(extractor)
        if output == "features":
            return rows
        return infer(nn.Sequential(*parts[:head]) if output == "latent" else scorer, rows)

    if extractor.has_graph:
        return SAMPLES, run
    measures[folder.name] = extractor
    return folder.name, run
