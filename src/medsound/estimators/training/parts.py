"""The small torch modules that several models are made from."""

from itertools import pairwise
from typing import Any, Self

import numpy as np
import torch
from torch import Tensor, nn

from medsound.rows import Inputs, in_batches


class Part(nn.Module):
    """A module whose numbers are worked out, and not trained."""

    def holding(self, **arrays: Any) -> Self:
        """Fill buffers and parameters by name."""
        for name, values in arrays.items():
            getattr(self, name).data.copy_(torch.as_tensor(np.array(values)))
        return self


class Standardise(Part):
    """Per-cell z-scores within +-10. A missing value becomes the mean."""

    LIMIT = 10.0

    def __init__(self, shape: list[int]) -> None:
        super().__init__()
        self.mean = nn.Buffer(torch.zeros(shape))
        self.scale = nn.Buffer(torch.ones(shape))

    @classmethod
    def fitted(cls, inputs: Inputs) -> Self:
        """A spectrogram's cell may be constant padding, so its deviation is at least 1 dB."""
        count, total, squares = (np.zeros(inputs.shape[1:]) for _ in range(3))
        for rows in in_batches(inputs, 64):
            chunk = torch.tensor(rows).double()
            count += (~chunk.isnan()).sum(0).numpy()
            total += chunk.nan_to_num_().sum(0).numpy()
            squares += chunk.square_().sum(0).numpy()
        mean = total / np.maximum(count, 1)
        deviation = np.sqrt(np.maximum(squares / np.maximum(count, 1) - mean**2, 0))
        scale = np.maximum(deviation, 1.0 if mean.ndim == 2 else 1e-6)
        return cls(list(mean.shape)).holding(mean=mean, scale=scale)

    def forward(self, inputs: Tensor) -> Tensor:
        return (inputs - self.mean).div_(self.scale).nan_to_num_(0).clamp_(-self.LIMIT, self.LIMIT)

    def undo(self, standardised: np.ndarray) -> np.ndarray:
        return standardised * self.scale.cpu().numpy() + self.mean.cpu().numpy()


class Affine(Part):
    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        self.weight = nn.Buffer(torch.zeros(outputs, inputs))
        self.bias = nn.Buffer(torch.zeros(outputs))

    @classmethod
    def of(cls, weight: np.ndarray, bias: np.ndarray) -> Self:
        return cls(weight.shape[1], weight.shape[0]).holding(weight=weight, bias=bias)

    def forward(self, inputs: Tensor) -> Tensor:
        return nn.functional.linear(inputs, self.weight, self.bias)


class Head(nn.Module):
    """A classifier of two layers."""

    def __init__(self, inputs: int, classes: int) -> None:
        super().__init__()
        self.layers = mlp(inputs, 32, classes)

    def forward(self, inputs: Tensor) -> Tensor:
        return self.layers(inputs)


class LogOdds(nn.Module):
    """Logits, shaped (n, classes), to margins."""

    def forward(self, logits: Tensor) -> Tensor:
        classes = logits.shape[1]
        if classes == 2:
            return logits[:, 1:] - logits[:, :1]
        own = torch.eye(classes, dtype=torch.bool, device=logits.device)
        return logits - logits[:, None].masked_fill(own, -torch.inf).logsumexp(dim=2)


def mlp(*widths: int) -> nn.Sequential:
    """Linear layers with batch norm and ReLU between them."""
    layers: list[nn.Module] = []
    for inputs, outputs in pairwise(widths[:-1]):
        layers += [nn.Linear(inputs, outputs, bias=False), nn.BatchNorm1d(outputs), nn.ReLU()]
    return nn.Sequential(*layers, nn.Linear(widths[-2], widths[-1]))


def as_images(clips: Tensor) -> Tensor:
    """(n, height, width) as one channel, with the strides of channels-last."""
    return clips.contiguous()[..., None].permute(0, 3, 1, 2)


def full_precision(like: Tensor) -> torch.autocast:
    """Small layers gain nothing from bf16, and losses need float32."""
    return torch.autocast(like.device.type, enabled=False)
