"""Where and how one fit runs."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from torch import nn

from medsound.errors import UserError
from medsound.process import tune_process
from medsound.rows import Inputs
from medsound.settings import Compute

INFERENCE_CELLS = 2**20  # a batch holds about this many input values


@dataclass(frozen=True)
class Run:
    device: str = "cpu"
    bf16: bool = False
    threads: int = 1
    seed: int = 0
    checkpoint: Path | None = None
    progress: Callable[[Iterable[int]], Iterable[int]] = iter  # wraps the epochs
    graphs: bool = False  # needs the stream that `tuned.side_by_side` gives
    give_way: Callable[[], None] | None = None  # to the other fits of `tuned.side_by_side`

    def begin(self) -> None:
        """Call before building a model: from here on, the same seed gives the same numbers."""
        torch.manual_seed(self.seed)
        torch.set_num_threads(self.threads)
        torch.backends.cudnn.deterministic = True
        tune_process()

    def autocast(self) -> torch.autocast:
        return torch.autocast(torch.device(self.device).type, torch.bfloat16, enabled=self.bf16)

    def tensor(self, values: np.ndarray) -> torch.Tensor:
        return torch.tensor(values, device=self.device)


def choose_devices(settings: Compute) -> tuple[list[str], bool]:
    """The devices to spread fits over, and whether to use bf16 on them."""
    if settings.device == "cuda" and not torch.cuda.is_available():
        raise UserError("compute.device is cuda, but PyTorch finds no GPU. Set it to auto.")
    if settings.device != "cpu" and torch.cuda.is_available():
        devices = [f"cuda:{index}" for index in range(torch.cuda.device_count())]
        native_bf16 = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        devices = ["cpu"]
        native_bf16 = torch.cpu._is_avx512_bf16_supported()
    return (
        devices,
        native_bf16 if settings.precision == "auto" else settings.precision == "bfloat16",
    )


@torch.no_grad()
def infer(
    model: nn.Module, inputs: Inputs, device: str = "cpu", dtype: type = np.float32
) -> np.ndarray:
    """The model's outputs in evaluation mode, computed in float32, a batch at a time."""
    model.to(device).eval()
    size = min(2048, max(1, INFERENCE_CELLS // math.prod(inputs.shape[1:])))
    batches = (torch.tensor(inputs[at : at + size]) for at in range(0, len(inputs), size))
    outputs = (model(batch.to(device).float()).float().cpu().numpy() for batch in batches)
    return np.concatenate([output.astype(dtype) for output in outputs])
