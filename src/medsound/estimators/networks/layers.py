"""Stock stride-2 convolutions, rearranged for the shapes on which CPU kernels are slow."""

import torch
from torch import Tensor, nn


class Downsample(nn.Conv2d):
    """A matrix product is three times faster when the kernel spans the map's whole width."""

    def forward(self, maps: Tensor) -> Tensor:
        if self.padding != (0, 0) or (maps.shape[3], *self.kernel_size) != (3, 3, 3):
            return super().forward(maps)
        rows = maps.permute(0, 2, 3, 1).flatten(2)
        patches = torch.cat([rows[:, :-2:2], rows[:, 1:-1:2], rows[:, 2::2]], dim=2)
        products = nn.functional.linear(patches, self.weight.permute(0, 2, 3, 1).flatten(1))
        return products[:, :, None].permute(0, 3, 1, 2)


class Upsample(nn.ConvTranspose2d):
    """The mirror image of `Downsample`, for a map of one column."""

    def forward(self, maps: Tensor) -> Tensor:  # type: ignore[override]
        padded = any((*self.padding, *self.output_padding))
        if padded or (maps.shape[3], *self.kernel_size) != (1, 3, 3):
            return super().forward(maps)
        patches = maps[..., 0].transpose(1, 2) @ self.weight.permute(0, 2, 3, 1).flatten(1)
        top, middle, bottom = patches.chunk(3, dim=2)
        pad = nn.functional.pad
        even = pad(top, (0, 0, 0, 1)) + pad(bottom, (0, 0, 1, 0))
        rows = torch.stack([even, pad(middle, (0, 0, 0, 1))], dim=2).flatten(1, 2)[:, :-1]
        return rows.unflatten(2, (3, -1)).contiguous().permute(0, 3, 1, 2)


class ToImage(nn.ConvTranspose2d):
    """A single output channel is slow, so the image is made as four interleaved quarters."""

    def __init__(self, channels: int, shape: list[int]) -> None:
        super().__init__(channels, 1, 4, 2, 1, (shape[0] % 2, shape[1] % 2))
        self.shape = shape

    def forward(self, maps: Tensor) -> Tensor:  # type: ignore[override]
        kernels = nn.functional.pixel_unshuffle(self.weight.contiguous(), 2)
        quarters = nn.functional.conv_transpose2d(maps, kernels).unflatten(1, (2, 2))
        image = quarters.permute(0, 3, 1, 4, 2).flatten(3).flatten(1, 2)
        assert self.bias is not None
        return image[:, None, 1 : self.shape[0] + 1, 1 : self.shape[1] + 1].float() + self.bias
