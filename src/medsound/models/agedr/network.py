"""AGEDR's encoder, decoder and attribute mapping embeddings (AME)."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from medsound.errors import UserError
from medsound.models.agedr.layers import Downsample, ToImage, Upsample
from medsound.models.parts import Part, as_images, full_precision, mlp

# (input channels, output channels, kernel, padding) of the five stride-2 convolutions
CONVOLUTIONS = [(1, 16, 4, 1), (16, 32, 3, 1), (32, 64, 4, 1), (64, 128, 3, 0), (128, 128, 3, 0)]
HIDDEN = (128, 64)
AME_WIDTH = 16
INPUT_DROPOUT = 0.75


class Gaussian(NamedTuple):
    """A diagonal normal distribution for each item."""

    mean: Tensor
    log_variance: Tensor

    def sample(self) -> Tensor:
        return self.mean + torch.exp(self.log_variance / 2) * torch.randn_like(self.mean)

    def block(self, columns: slice) -> "Gaussian":
        return Gaussian(self.mean[:, columns], self.log_variance[:, columns])


class ConvEncoder(Part):
    """Spectrograms to their latent means; `posterior` gives the variances too."""

    def __init__(self, shape: list[int], width: int) -> None:
        super().__init__(shape=shape, width=width)
        layers: list[nn.Module] = []
        for inputs, outputs, kernel, padding in CONVOLUTIONS:
            convolution = Downsample(inputs, outputs, kernel, 2, padding, bias=False)
            layers += [convolution, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True)]
        self.convolutions = nn.Sequential(*layers)
        height, frames = _map_sizes(shape)[-1]
        flat = CONVOLUTIONS[-1][1] * height * frames
        self.mean = mlp(flat, *HIDDEN, width)
        self.log_variance = mlp(flat, *HIDDEN, width)

    def forward(self, clips: Tensor) -> Tensor:
        return self.posterior(clips).mean

    def posterior(self, clips: Tensor) -> Gaussian:
        hidden = self.convolutions(as_images(clips)).flatten(1).float()
        with full_precision(hidden):
            return Gaussian(self.mean(hidden), self.log_variance(hidden))


class ConvDecoder(nn.Module):
    """The encoder's mirror image, with a linear last layer."""

    def __init__(self, shape: list[int], width: int) -> None:
        super().__init__()
        sizes = _map_sizes(shape)
        self.seed_shape = (CONVOLUTIONS[-1][1], *sizes[-1])
        self.expand = mlp(width, *reversed(HIDDEN), torch.Size(self.seed_shape).numel())
        layers: list[nn.Module] = []
        for index in range(len(CONVOLUTIONS) - 1, 0, -1):
            outputs, inputs, kernel, padding = CONVOLUTIONS[index]
            rows, columns = ((size + 2 * padding - kernel) % 2 for size in sizes[index])
            layers += [
                Upsample(inputs, outputs, kernel, 2, padding, (rows, columns), bias=False),
                nn.BatchNorm2d(outputs),
                nn.ReLU(inplace=True),
            ]
        self.convolutions = nn.Sequential(*layers, ToImage(CONVOLUTIONS[0][1], shape))

    def forward(self, latent: Tensor) -> Tensor:
        with full_precision(latent):
            seed = self.expand(latent).view(-1, *self.seed_shape)
        return self.convolutions(seed.contiguous(memory_format=torch.channels_last))[:, 0]


class LinearEncoder(Part):
    """The encoder for vectors. A deeper one overfits in ways that erasure misses."""

    def __init__(self, shape: list[int], width: int) -> None:
        super().__init__(shape=shape, width=width)
        self.dropout = nn.Dropout(INPUT_DROPOUT)
        self.project = nn.Linear(shape[0], 2 * width)

    def forward(self, vectors: Tensor) -> Tensor:
        return self.posterior(vectors).mean

    def posterior(self, vectors: Tensor) -> Gaussian:
        with full_precision(vectors):
            return Gaussian(*self.project(self.dropout(vectors)).chunk(2, dim=1))


def autoencoder(shape: list[int], width: int) -> tuple[ConvEncoder | LinearEncoder, nn.Module]:
    if len(shape) == 1:
        return LinearEncoder(shape, width), mlp(width, *reversed(HIDDEN), *shape)
    return ConvEncoder(shape, width), ConvDecoder(shape, width)


class Ame(nn.Module):
    """Eq. 1: an attribute's value to a normal distribution. No `categories` means continuous."""

    def __init__(self, categories: int | None, width: int) -> None:
        super().__init__()
        self.embed = (
            nn.Linear(1, AME_WIDTH, bias=False)
            if categories is None
            else nn.Embedding(max(categories, 1), AME_WIDTH)
        )
        self.estimate = nn.Sequential(
            nn.Linear(AME_WIDTH, AME_WIDTH),
            nn.LeakyReLU(),
            nn.Linear(AME_WIDTH, AME_WIDTH),
            nn.LeakyReLU(),
            nn.Linear(AME_WIDTH, 2 * width),
        )

    def forward(self, values: Tensor) -> Gaussian:
        """`values` are category numbers or standardised measurements, as floats."""
        continuous = isinstance(self.embed, nn.Linear)
        embedded = self.embed(values[:, None] if continuous else values.long())
        return Gaussian(*self.estimate(embedded).chunk(2, dim=1))


def _map_sizes(shape: list[int]) -> list[tuple[int, int]]:
    """The (height, width) of the input and after each convolution."""
    sizes = [(shape[0], shape[1])]
    for _, _, kernel, padding in CONVOLUTIONS:
        height, width = ((size + 2 * padding - kernel) // 2 + 1 for size in sizes[-1])
        sizes.append((height, width))
    if min(sizes[-1]) < 1:
        raise UserError(
            f"The network needs 54 or more bands and frames, but the log-mel is {shape[0]} x "
            f"{shape[1]}. Change pad.samples or features.logmel."
        )
    return sizes
