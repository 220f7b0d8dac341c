"""Scorers on disk: their parts in JSON and their tensors in safetensors."""

from pathlib import Path

import safetensors.torch
from torch import nn

from medsound.catalogue import PARTS, resolve
from medsound.files import read_json, write_json
from medsound.models.parts import Columns


def save_scorer(folder: Path, scorer: nn.Sequential) -> None:
    parts = [{"part": type(part).__name__, "config": part.config} for part in scorer]
    write_json(folder / "scorer.json", parts)
    tensors = {name: tensor.cpu().contiguous() for name, tensor in scorer.state_dict().items()}
    (folder / "weights.safetensors").write_bytes(safetensors.torch.save(tensors))


def load_scorer(folder: Path) -> nn.Sequential:
    parts = [
        resolve(f"{PARTS[entry['part']]}:{entry['part']}")(**entry["config"])
        for entry in read_json(folder / "scorer.json")
    ]
    scorer = nn.Sequential(*parts)
    scorer.load_state_dict(safetensors.torch.load_file(folder / "weights.safetensors"))
    return scorer.eval()


def split_agedr(scorer: nn.Sequential) -> tuple[nn.Sequential, nn.Sequential]:
    """The encoder and the head, which starts by choosing its latent columns."""
    parts = list(scorer)
    start = next(index for index, part in enumerate(parts) if isinstance(part, Columns))
    return nn.Sequential(*parts[:start]), nn.Sequential(*parts[start:])
