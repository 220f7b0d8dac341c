"""IBD-SR (Lu et al., 2023): a class code and a sensitive code, each a Gaussian times a gate."""

from dataclasses import dataclass
from typing import Any, Self

import torch
from torch import Tensor, nn

from medsound.config.schema import Name
from medsound.estimators.networks.autoencoder import ConvDecoder, ConvEncoder
from medsound.estimators.networks.gaussian import pairwise_kl
from medsound.estimators.networks.network import Classifier, NetworkSettings
from medsound.estimators.training.parts import Head, full_precision

CLASS_CODE, SENSITIVE_CODE = slice(0, 10), slice(10, 30)
WIDTH = SENSITIVE_CODE.stop
RECONSTRUCTION_WEIGHT = 0.01
PAIRWISE_WEIGHTS = (0.075, 0.01)
SPARSITY_WEIGHTS = (0.1, 0.01)
GATE_RATE, GATE_TEMPERATURE = 0.1, 0.5


class IbdSr(Classifier):
    @dataclass(frozen=True)
    class Settings(NetworkSettings):
        attribute: Name | None = None

    def __init__(self, shape: list[int], classes: int, categories: int) -> None:
        super().__init__()
        self.encoder = ConvEncoder(shape, 2 * WIDTH)  # its later means are the gates' logits
        self.decoder = ConvDecoder(shape, WIDTH)
        self.head = Head(CLASS_CODE.stop, classes)
        self.attribute_head = Head(WIDTH - CLASS_CODE.stop, max(categories, 1))

    @classmethod
    def create(cls, shape: list[int], classes: int, settings: Any, categories: int) -> Self:
        return cls(shape, classes, categories)

    def forward(self, clips: Tensor) -> Tensor:
        means, gate_logits = self.encoder(clips).chunk(2, dim=1)
        return self.head((means * gate_logits.sigmoid())[:, CLASS_CODE])

    def losses(self, clips: Tensor, labels: Tensor, attribute: Tensor) -> dict[str, Tensor]:
        encoded = self.encoder.posterior(clips)
        posterior, gate_logits = encoded.block(slice(WIDTH)), encoded.mean[:, WIDTH:]
        noise = torch.rand_like(gate_logits).logit(eps=1e-6)
        latent = posterior.sample() * torch.sigmoid((gate_logits + noise) / GATE_TEMPERATURE)
        rebuilt = self.decoder(latent)
        with full_precision(clips):
            cross_entropy = nn.functional.cross_entropy
            guess = self.attribute_head(latent[:, SENSITIVE_CODE])
            misses = cross_entropy(guess, attribute.nan_to_num().long(), reduction="none")
            squared_error = nn.functional.mse_loss(rebuilt, clips) * clips[0].numel()
            terms = {
                "class": cross_entropy(self.head(latent[:, CLASS_CODE]), labels),
                "attribute": torch.where(attribute.isnan(), 0, misses).mean(),
                "reconstruction": RECONSTRUCTION_WEIGHT * squared_error,
            }
            rates = gate_logits.sigmoid().mean(dim=0).clamp(1e-6, 1 - 1e-6)
            for index, code in enumerate((CLASS_CODE, SENSITIVE_CODE)):
                spread = pairwise_kl(posterior.block(code))
                terms[f"pairwise_{index}"] = PAIRWISE_WEIGHTS[index] * spread
                terms[f"sparsity_{index}"] = SPARSITY_WEIGHTS[index] * _gate_kl(rates[code])
        return {**terms, "total": torch.stack(list(terms.values())).sum()}


def _gate_kl(rates: Tensor) -> Tensor:
    """KL(Bernoulli(GATE_RATE) || Bernoulli(rate)), summed over the gates."""
    on, off = GATE_RATE, 1 - GATE_RATE
    return (on * torch.log(on / rates) + off * torch.log(off / (1 - rates))).sum()
