"""The terms of Eq. 9, at the scales where the paper's weights mean what they do there."""

import torch
from torch import Tensor

from medsound.estimators.networks.gaussian import Gaussian, kl, pairwise_kl

# The paper sums some terms over its batch of 64. A mean times 64 keeps that scale at any size.
PAPER_BATCH = 64
VAE_SCALE = 0.01
PRIOR_WEIGHT = 0.0005
FOCAL_GAMMA = 2


def vae_loss(squared_error: Tensor, posterior: Gaussian) -> Tensor:
    """`squared_error` is summed over a clip's cells and averaged over the batch."""
    zeros = torch.zeros_like(posterior.mean)
    return VAE_SCALE * (squared_error + PRIOR_WEIGHT * kl(posterior, Gaussian(zeros, zeros)).mean())


def alignment_loss(encoded: Gaussian, mapped: Gaussian, known: Tensor) -> Tensor:
    """Eq. 5. An item whose attribute is not `known` adds nothing."""
    return PAPER_BATCH * torch.where(known, kl(encoded, mapped), 0).mean()


def contrast_loss(means: Tensor, mapped: Gaussian, known: Tensor) -> Tensor:
    """How badly each item's block picks out its own AME distribution among those of the batch.

    Alignment alone is least when all of an AME's distributions are the same. This is then at its
    worst, so the block has to hold the attribute.
    """
    distances = (means[:, None] - mapped.mean).square() * torch.exp(-mapped.log_variance)
    log_densities = -(distances + mapped.log_variance).sum(dim=2) / 2
    surprises = -log_densities.masked_fill(~known, -1e9).log_softmax(dim=1).diagonal()
    return torch.where(known, surprises, 0).mean()


def dependence_loss(beta: Tensor, values: Tensor, labels: Tensor, *, categorical: bool) -> Tensor:
    """The normalised HSIC of z-beta's means and an attribute within the classes, from 0 to 1.

    An item whose value is NaN is left out.
    """
    known, values = ~values.isnan(), values.nan_to_num()
    peers = ((labels[:, None] == labels) & known[:, None] & known).float()
    centring = torch.diag(known.float()) - peers / peers.sum(dim=1, keepdim=True).clamp(min=1)
    residual = centring @ beta
    alike = (values[:, None] == values).float() if categorical else _similarities(values[:, None])
    close = _similarities(residual / (residual.square().mean(dim=0) + 1e-8).sqrt())
    first, second = (centring @ (gram * peers) @ centring for gram in (close, alike))
    return (first * second).sum() / (first.square().sum() * second.square().sum() + 1e-8).sqrt()


def _similarities(points: Tensor) -> Tensor:
    """A Gaussian kernel as wide as the points' mean squared distance."""
    distances = (points[:, None] - points).square().sum(dim=2)
    return torch.exp(-distances / (distances.detach().mean() + 1e-8))


def disentanglement_loss(
    alpha: Gaussian, beta: Gaussian, mean_squared_error: Tensor, v1: float, v2: float, v3: float
) -> Tensor:
    """Eq. 8."""
    return (
        PAPER_BATCH * (v1 * pairwise_kl(alpha) + v2 * pairwise_kl(beta)) + v3 * mean_squared_error
    )


def focal_loss(logits: Tensor, labels: Tensor) -> Tensor:
    surprise = torch.nn.functional.cross_entropy(logits, labels, reduction="none")
    return ((1 - torch.exp(-surprise)) ** FOCAL_GAMMA * surprise).mean()
