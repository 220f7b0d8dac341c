"""The whole of AGEDR, and its loss."""

import torch
from torch import Tensor, nn

from medsound.models.agedr.losses import (
    alignment_loss,
    disentanglement_loss,
    focal_loss,
    vae_loss,
)
from medsound.models.agedr.network import Ame, ConvDecoder, ConvEncoder
from medsound.models.parts import Head, full_precision
from medsound.settings import Train


class Agedr(nn.Module):
    """`categories` counts those of each attribute, with None for a continuous one."""

    def __init__(
        self, shape: list[int], classes: int, categories: list[int | None], settings: Train
    ) -> None:
        super().__init__()
        self.settings = settings
        self.beta, *self.blocks = settings.blocks.values()
        width = [self.beta, *self.blocks][-1].stop
        self.encoder = ConvEncoder(shape, width)
        self.decoder = ConvDecoder(shape, width)
        self.ames = nn.ModuleList(
            Ame(count, block.stop - block.start)
            for count, block in zip(categories, self.blocks, strict=True)
        )
        self.classifier = Head(width, classes)

    def losses(self, clips: Tensor, labels: Tensor, attributes: Tensor) -> dict[str, Tensor]:
        """Eq. 9 and its terms. `attributes` is (n, attributes), with NaN for a missing value."""
        weights = self.settings
        posterior = self.encoder.posterior(clips)
        rebuilt = self.decoder(posterior.sample())
        with full_precision(clips):
            error = nn.functional.mse_loss(rebuilt, clips)
            attri = error.new_zeros(())
            for ame, block, values in zip(self.ames, self.blocks, attributes.T, strict=True):
                mapped = ame(values.nan_to_num())
                attri = attri + alignment_loss(posterior.block(block), mapped, ~values.isnan())
            alpha, beta = posterior.block(slice(self.beta.stop, None)), posterior.block(self.beta)
            terms = {
                "cls": focal_loss(self.classifier(posterior.mean), labels),
                "vae": vae_loss(error * clips[0].numel(), posterior),
                "attri": attri,
                "disen": disentanglement_loss(
                    alpha, beta, error, weights.v1, weights.v2, weights.v3
                ),
            }
        factors = (weights.w1, weights.w2, weights.w3, weights.w4)
        weighted = [factor * term for factor, term in zip(factors, terms.values(), strict=True)]
        return {**terms, "total": torch.stack(weighted).sum()}
