"""Scorers on disk: their parts in JSON and their tensors in safetensors."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import safetensors.torch
import torch
from torch import nn

from medsound.catalogue import PARTS, resolve
from medsound.files import read_json, write_json
from medsound.models.parts import Columns
from medsound.training.device import infer


class Scorers:
    """Those of an exported model's members."""

    def __init__(self, folders: list[Path]) -> None:
        self.scorers = list(map(load_scorer, folders))

    def margins(self, inputs: list[np.ndarray]) -> np.ndarray:
        """From each member's features, shaped (clips, margins, members)."""
        return np.stack(list(map(infer, self.scorers, inputs)), axis=2)

    def latents(self, inputs: np.ndarray) -> np.ndarray:
        return infer(split_agedr(self.scorers[0])[0], inputs)

    @staticmethod
    @contextmanager
    def threads(count: int | None) -> Iterator[None]:
        before = torch.get_num_threads()
        torch.set_num_threads(count or before)
        try:
            yield
        finally:
            torch.set_num_threads(before)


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
