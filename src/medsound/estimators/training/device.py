"""Choosing the devices, and computing on them."""

import math
from typing import TypeVar

import numpy as np
import torch
from torch import nn

from medsound.config.schema import Compute
from medsound.errors import UserError
from medsound.estimators.run import CPU_CLIP_BYTES, Run
from medsound.rows import Inputs, in_batches

INFERENCE_CELLS = 2**20  # a batch holds about this many input values
GPU_CLIP_SHARE = 0.4  # of a GPU's free memory, for all of its fits together

Model = TypeVar("Model", bound=nn.Module)


def begin(run: Run) -> None:
    """Call before building a model: from here on, the same seed gives the same numbers."""
    torch.manual_seed(run.seed)
    torch.set_num_threads(run.threads)
    torch.backends.cudnn.deterministic = True
    exact_float32()


def autocast(run: Run) -> torch.autocast:
    return torch.autocast(torch.device(run.device).type, torch.bfloat16, enabled=run.bf16)


def placed(model: Model, run: Run) -> Model:
    return model.to(run.device, memory_format=torch.channels_last)  # type: ignore[call-overload]


def device_name(device: str) -> str:
    return "cpu" if device == "cpu" else torch.cuda.get_device_name(device)


def choose_devices(settings: Compute) -> tuple[list[str], bool]:
    """The devices to spread fits over, and whether to use bf16 on them."""
    count = torch.cuda.device_count() if settings.device != "cpu" else 0
    gpus = [device for index in range(count) if _works(device := f"cuda:{index}")]
    if settings.device == "cuda" and not gpus:
        raise UserError(
            "compute.device is cuda, but there is no GPU that this build of PyTorch can use. "
            "Set it to auto, or install a build that suits the card."
        )
    if gpus:
        native_bf16 = all(torch.cuda.get_device_capability(gpu)[0] >= 8 for gpu in gpus)
    else:
        native_bf16 = torch.cpu._is_avx512_bf16_supported()
    bf16 = native_bf16 if settings.precision == "auto" else settings.precision == "bfloat16"
    return gpus or ["cpu"], bf16


def room_for_clips(device: str, fits: int) -> int:
    """The bytes of clips that each of `fits` may keep on one device."""
    if device == "cpu":
        return CPU_CLIP_BYTES
    return int(GPU_CLIP_SHARE * torch.cuda.mem_get_info(device)[0] / fits)


def exact_float32() -> None:
    """By default a GPU rounds the inputs of float32 convolutions to ten bits (TF32)."""
    torch.backends.cudnn.allow_tf32 = torch.backends.cuda.matmul.allow_tf32 = False


def _works(gpu: str) -> bool:
    """PyTorch lists cards for which its build has no kernels, so one is tried."""
    try:
        return (torch.ones(1, device=gpu) + 1).item() == 2
    except RuntimeError:
        return False


@torch.no_grad()
def infer(
    model: nn.Module, inputs: Inputs, device: str = "cpu", dtype: type = np.float32
) -> np.ndarray:
    """The model's outputs in evaluation mode, computed in float32, a batch at a time."""
    model.to(device).eval()
    size = min(2048, max(1, INFERENCE_CELLS // math.prod(inputs.shape[1:])))
    batches = map(torch.tensor, in_batches(inputs, size))
    outputs = (model(batch.to(device).float()).float().cpu().numpy() for batch in batches)
    return np.concatenate([output.astype(dtype) for output in outputs])
