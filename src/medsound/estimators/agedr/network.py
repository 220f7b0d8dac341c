"""AGEDR's encoder and decoder, and its attribute mapping embeddings (AME)."""

from torch import Tensor, nn

from medsound.estimators.networks.autoencoder import HIDDEN, ConvDecoder, ConvEncoder
from medsound.estimators.networks.gaussian import Gaussian
from medsound.estimators.training.parts import full_precision, mlp

AME_WIDTH = 16
INPUT_DROPOUT = 0.75


class LinearEncoder(nn.Module):
    """The encoder for vectors. A deeper one overfits in ways that erasure misses."""

    def __init__(self, shape: list[int], width: int) -> None:
        super().__init__()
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
