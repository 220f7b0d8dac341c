"""The whole of AGEDR, and its loss."""

import torch
from torch import Tensor, nn

from medsound.config.schema import Train
from medsound.estimators.agedr.losses import (
    alignment_loss,
    contrast_loss,
    dependence_loss,
    disentanglement_loss,
    focal_loss,
    vae_loss,
)
from medsound.estimators.agedr.network import Ame, autoencoder
from medsound.estimators.networks.gaussian import Gaussian
from medsound.estimators.training.parts import Head, full_precision


class Agedr(nn.Module):
    """`categories` counts those of each attribute, with None for a continuous one."""

    def __init__(
        self, shape: list[int], classes: int, categories: list[int | None], settings: Train
    ) -> None:
        super().__init__()
        self.settings, self.categories = settings, categories
        self.beta, *self.blocks = settings.blocks.values()
        width = [self.beta, *self.blocks][-1].stop
        self.encoder, self.decoder = autoencoder(shape, width)
        self.ames = nn.ModuleList(
            Ame(count, block.stop - block.start)
            for count, block in zip(categories, self.blocks, strict=True)
        )
        # The second classifier keeps the disease in z-beta while the attributes leave it.
        widths = [width, self.beta.stop] if settings.disentangle else [width]
        self.classifiers = nn.ModuleList(Head(inputs, classes) for inputs in widths)

    def losses(self, clips: Tensor, labels: Tensor, attributes: Tensor) -> dict[str, Tensor]:
        """Eq. 9 and its terms. `attributes` is (n, attributes), with NaN for a missing value."""
        posterior = self.encoder.posterior(clips)
        rebuilt = self.decoder(posterior.sample())
        with full_precision(clips):
            error = nn.functional.mse_loss(rebuilt.float(), clips)
            terms = self._weighted_terms(posterior, error, clips[0].numel(), labels, attributes)
        total = torch.stack([weight * term for weight, term in terms.values()]).sum()
        return {name: term for name, (_, term) in terms.items()} | {"total": total}

    def _weighted_terms(
        self, posterior: Gaussian, error: Tensor, cells: int, labels: Tensor, attributes: Tensor
    ) -> dict[str, tuple[float, Tensor]]:
        w, zero = self.settings, error.new_zeros(())
        alpha, beta = posterior.block(slice(self.beta.stop, None)), posterior.block(self.beta)
        pairs = [
            (posterior.block(block), ame(values.nan_to_num()), ~values.isnan())
            for ame, block, values in zip(self.ames, self.blocks, attributes.T, strict=True)
        ]
        terms = {
            "cls": (w.w1, focal_loss(self.classifiers[0](posterior.mean), labels)),
            "vae": (w.w2, vae_loss(error * cells, posterior)),
            "attri": (w.w3, sum((alignment_loss(*pair) for pair in pairs), zero)),
            "disen": (w.w4, disentanglement_loss(alpha, beta, error, w.v1, w.v2, w.v3)),
        }
        if w.disentangle:
            contrasts = (contrast_loss(own.mean, mapped, known) for own, mapped, known in pairs)
            terms["contrast"] = (w.w5, sum(contrasts, zero))
            dependences = (
                dependence_loss(beta.mean, values, labels, categorical=count is not None)
                for values, count in zip(attributes.T, self.categories, strict=True)
            )
            terms["dependence"] = (w.w6, sum(dependences, zero))
            terms["cls_beta"] = (w.w1, focal_loss(self.classifiers[1](beta.mean), labels))
        return terms
