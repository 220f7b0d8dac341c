"""The convolutional encoder and decoder of spectrograms, which three of our models share."""

import torch
from torch import Tensor, nn

from medsound.estimators.networks.gaussian import Gaussian
from medsound.estimators.networks.layers import Downsample, ToImage, Upsample
from medsound.estimators.training.parts import as_images, full_precision, mlp

# (input channels, output channels, kernel, padding) of the five stride-2 convolutions
CONVOLUTIONS = [(1, 16, 4, 1), (16, 32, 3, 1), (32, 64, 4, 1), (64, 128, 3, 0), (128, 128, 3, 0)]
HIDDEN = (128, 64)


class ConvEncoder(nn.Module):
    """Spectrograms to their latent means; `posterior` gives the variances too."""

    def __init__(self, shape: list[int], width: int) -> None:
        super().__init__()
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


def _map_sizes(shape: list[int]) -> list[tuple[int, int]]:
    """The (height, width) of the input and after each convolution. The input needs 54 x 54."""
    sizes = [(shape[0], shape[1])]
    for _, _, kernel, padding in CONVOLUTIONS:
        height, width = ((size + 2 * padding - kernel) // 2 + 1 for size in sizes[-1])
        sizes.append((height, width))
    return sizes
