"""Diagonal normal distributions, and the divergences between them."""

from typing import NamedTuple

import torch
from torch import Tensor


class Gaussian(NamedTuple):
    """A diagonal normal distribution for each item."""

    mean: Tensor
    log_variance: Tensor

    def sample(self) -> Tensor:
        return self.mean + torch.exp(self.log_variance / 2) * torch.randn_like(self.mean)

    def block(self, columns: slice) -> "Gaussian":
        return Gaussian(self.mean[:, columns], self.log_variance[:, columns])


def kl(p: Gaussian, q: Gaussian) -> Tensor:
    """KL(p || q) of each item, summed over the dimensions."""
    log_ratio = p.log_variance - q.log_variance
    distance = (p.mean - q.mean).square() * torch.exp(-q.log_variance)
    return (log_ratio.exp() - log_ratio + distance - 1).sum(dim=-1) / 2


def pairwise_kl(posterior: Gaussian) -> Tensor:
    """The mean of KL(p_i || p_j) over all ordered pairs of different items.

    The sum over pairs factors into means over items, and the log variances cancel.
    """
    count = len(posterior.mean)
    squares = (posterior.mean - posterior.mean.mean(dim=0)).square()
    spread = (posterior.log_variance.exp() + squares).mean(dim=0)
    all_pairs = (((spread + squares) * torch.exp(-posterior.log_variance)).mean(dim=0) - 1) / 2
    return all_pairs.sum() * count / (count - 1)
