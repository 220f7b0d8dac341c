"""The parts that only models of format 1 have. Their tensors are read from the stored model."""

import torch
from torch import Tensor, nn


class Columns(nn.Module):
    def __init__(self, count: int) -> None:
        super().__init__()
        self.count = count

    def forward(self, inputs: Tensor) -> Tensor:
        return inputs[:, : self.count]


class RbfSvm(nn.Module):
    def __init__(self, vectors: int, width: int, margins: int, gamma: float) -> None:
        super().__init__()
        self.gamma = gamma
        self.support = nn.Buffer(torch.zeros(vectors, width, dtype=torch.float64))
        self.duals = nn.Buffer(torch.zeros(vectors, margins, dtype=torch.float64))
        self.bias = nn.Buffer(torch.zeros(margins, dtype=torch.float64))

    def forward(self, inputs: Tensor) -> Tensor:
        distances = torch.cdist(inputs.double(), self.support).square()
        return torch.exp(-self.gamma * distances) @ self.duals + self.bias


class Mixtures(nn.Module):
    """A diagonal Gaussian mixture for each class. The logits are log-likelihoods per dimension."""

    def __init__(self, classes: int, components: int, width: int) -> None:
        super().__init__()
        self.shares = nn.Buffer(torch.ones(classes, components))
        self.means = nn.Buffer(torch.zeros(classes, components, width))
        self.variances = nn.Buffer(torch.ones(classes, components, width))

    def forward(self, inputs: Tensor) -> Tensor:
        components = torch.distributions.Normal(self.means, self.variances.sqrt())
        densities = components.log_prob(inputs[:, None, None]).sum(dim=-1) + self.shares.log()
        return densities.logsumexp(dim=-1) / inputs.shape[1]


class Trees(nn.Module):
    """The sum of decision trees' leaves. A leaf is a node whose children are itself."""

    def __init__(self, trees: int, nodes: int, depth: int, classes: int) -> None:
        super().__init__()
        self.depth = depth
        self.roots = nn.Buffer(torch.zeros(trees, dtype=torch.long))
        self.branches = nn.Buffer(torch.zeros(nodes, 2, dtype=torch.long))
        self.features = nn.Buffer(torch.zeros(nodes, dtype=torch.long))
        self.thresholds = nn.Buffer(torch.zeros(nodes, dtype=torch.float64))
        self.votes = nn.Buffer(torch.zeros(nodes, classes))

    def forward(self, inputs: Tensor) -> Tensor:
        nodes = self.roots.expand(len(inputs), -1)
        for _ in range(self.depth):
            goes_right = inputs.gather(1, self.features[nodes]) > self.thresholds[nodes]
            nodes = self.branches[nodes, goes_right.long()]
        return self.votes[nodes].sum(dim=1)
