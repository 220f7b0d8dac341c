"""DisenIB (Pan et al., 2021): a class code and a style code that a critic keeps independent."""

import torch
from torch import Tensor, nn
from torch.func import functional_call

from medsound.estimators.networks.autoencoder import ConvDecoder, ConvEncoder
from medsound.estimators.networks.network import Classifier
from medsound.estimators.training.parts import Head, full_precision

CODE_WIDTH = 16
CLASS_NOISE, STYLE_NOISE = 1.0, 0.1
RECONSTRUCTION_WEIGHT, INDEPENDENCE_WEIGHT = 10.0, 0.5


class DisenIb(Classifier):
    def __init__(self, shape: list[int], classes: int) -> None:
        super().__init__()
        self.class_encoder = ConvEncoder(shape, CODE_WIDTH)
        self.style_encoder = ConvEncoder(shape, CODE_WIDTH)
        self.head = Head(CODE_WIDTH, classes)
        self.label_embedding = nn.Embedding(classes, CODE_WIDTH)
        self.decoder = ConvDecoder(shape, 2 * CODE_WIDTH)
        self.critic = nn.Sequential(
            nn.Linear(2 * CODE_WIDTH, 64),
            nn.LeakyReLU(),
            nn.Linear(64, 64),
            nn.LeakyReLU(),
            nn.Linear(64, 1),
        )

    def forward(self, clips: Tensor) -> Tensor:
        return self.head(self.class_encoder(clips))

    def losses(self, clips: Tensor, labels: Tensor, attribute: Tensor) -> dict[str, Tensor]:
        code, style = self.class_encoder(clips), self.style_encoder(clips)
        code = code + CLASS_NOISE * torch.randn_like(code)
        style = style + STYLE_NOISE * torch.randn_like(style)
        rebuilt = self.decoder(torch.cat([style, self.label_embedding(labels)], dim=1))
        with full_precision(clips):
            # A batch is in random order, so rolling it shuffles the pairs.
            real, shuffled = torch.cat([code, style], 1), torch.cat([code, style.roll(1, 0)], 1)
            frozen = {name: weight.detach() for name, weight in self.critic.named_parameters()}
            softplus = nn.functional.softplus
            # The critic learns from detached codes, and the encoders from a frozen critic.
            critic = softplus(-self.critic(real.detach())) + softplus(
                self.critic(shuffled.detach())
            )
            fooling = softplus(functional_call(self.critic, frozen, real))
            fooling = fooling + softplus(-functional_call(self.critic, frozen, shuffled))
            terms = {
                "class": nn.functional.cross_entropy(self.head(code), labels),
                "reconstruction": RECONSTRUCTION_WEIGHT * nn.functional.mse_loss(rebuilt, clips),
                "independence": INDEPENDENCE_WEIGHT * fooling.mean(),
                "critic": critic.mean(),
            }
        return {**terms, "total": torch.stack(list(terms.values())).sum()}
