"""DACNN: three convolution stacks and three dense layers."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Any, Self

import torch
from torch import Tensor, nn

from medsound.estimators.networks.network import Classifier, NetworkSettings
from medsound.estimators.training.parts import as_images

CHANNELS = (1, 16, 32, 32)
KERNEL, POOL = 5, 4
DENSE = (128, 64)  # the paper gives no widths


class Dacnn(Classifier):
    augment = False

    @dataclass(frozen=True)
    class Settings(NetworkSettings):
        rotate: bool = True

    def __init__(self, shape: list[int], classes: int, rotate: bool = True) -> None:
        super().__init__()
        self.rotate = rotate
        stacks: list[nn.Module] = []
        for inputs, outputs in pairwise(CHANNELS):
            convolution = nn.Conv2d(inputs, outputs, KERNEL, padding=KERNEL // 2)
            stacks += [convolution, nn.MaxPool2d(POOL), nn.ReLU()]
        self.stacks = nn.Sequential(*stacks)
        height, width = (size // POOL**3 for size in shape)
        self.dense = nn.Sequential(
            nn.Linear(CHANNELS[-1] * height * width, DENSE[0]),
            nn.ReLU(),
            nn.Linear(*DENSE),
            nn.ReLU(),
            nn.Linear(DENSE[1], classes),
        )

    @classmethod
    def create(cls, shape: list[int], classes: int, settings: Any, categories: int) -> Self:
        return cls(shape, classes, settings.rotate)

    def forward(self, clips: Tensor) -> Tensor:
        return self.dense(self.stacks(as_images(clips)).flatten(1))

    def losses(self, clips: Tensor, labels: Tensor, attribute: Tensor) -> dict[str, Tensor]:
        """Batches are rotated in time, or the dense layers learn each training clip by heart."""
        frames = int(torch.randint(clips.shape[2], ())) if self.rotate else 0
        return super().losses(clips.roll(frames, dims=2), labels, attribute)
