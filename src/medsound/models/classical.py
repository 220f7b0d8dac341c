"""Fitted classical models as plain tensors, so that they are stored without pickle."""

import torch
from torch import Tensor, nn

from medsound.models.parts import Part


class RbfSvm(Part):
    def __init__(self, vectors: int, width: int, margins: int, gamma: float) -> None:
        super().__init__(vectors=vectors, width=width, margins=margins, gamma=gamma)
        self.support = nn.Buffer(torch.zeros(vectors, width, dtype=torch.float64))
        self.duals = nn.Buffer(torch.zeros(vectors, margins, dtype=torch.float64))
        self.bias = nn.Buffer(torch.zeros(margins, dtype=torch.float64))

    def forward(self, inputs: Tensor) -> Tensor:
        distances = torch.cdist(inputs.double(), self.support).square()
        return torch.exp(-self.config["gamma"] * distances) @ self.duals + self.bias


class Mixtures(Part):
    """A diagonal Gaussian mixture for each class. The logits are log-likelihoods per dimension."""

    def __init__(self, classes: int, components: int, width: int) -> None:
        super().__init__(classes=classes, components=components, width=width)
        self.shares = nn.Buffer(torch.ones(classes, components))
        self.means = nn.Buffer(torch.zeros(classes, components, width))
        self.variances = nn.Buffer(torch.ones(classes, components, width))

    def forward(self, inputs: Tensor) -> Tensor:
        components = torch.distributions.Normal(self.means, self.variances.sqrt())
        densities = components.log_prob(inputs[:, None, None]).sum(dim=-1) + self.shares.log()
        return densities.logsumexp(dim=-1) / self.config["width"]


class Trees(Part):
    """The sum of decision trees' leaves. A leaf is a node whose children are itself."""

    def __init__(self, trees: int, nodes: int, depth: int, classes: int) -> None:
        super().__init__(trees=trees, nodes=nodes, depth=depth, classes=classes)
        self.roots = nn.Buffer(torch.zeros(trees, dtype=torch.long))
        self.branches = nn.Buffer(torch.zeros(nodes, 2, dtype=torch.long))
        self.features = nn.Buffer(torch.zeros(nodes, dtype=torch.long))
        self.thresholds = nn.Buffer(torch.zeros(nodes, dtype=torch.float64))
        self.votes = nn.Buffer(torch.zeros(nodes, classes))

    def forward(self, inputs: Tensor) -> Tensor:
        nodes = self.roots.expand(len(inputs), -1)
        for _ in range(self.config["depth"]):
            goes_right = inputs.gather(1, self.features[nodes]) > self.thresholds[nodes]
            nodes = self.branches[nodes, goes_right.long()]
        return self.votes[nodes].sum(dim=1)


class AutoAssociators(Part):
    """A five-layer autoencoder for each class. The logits are minus the log of its error."""

    def __init__(self, classes: int, width: int, bottleneck: int) -> None:
        super().__init__(classes=classes, width=width, bottleneck=bottleneck)
        self.networks = nn.ModuleList(
            nn.Sequential(
                nn.Linear(width, 2 * width),
                nn.Tanh(),
                nn.Linear(2 * width, bottleneck),
                nn.Tanh(),
                nn.Linear(bottleneck, 2 * width),
                nn.Tanh(),
                nn.Linear(2 * width, width),
            )
            for _ in range(classes)
        )

    def errors(self, inputs: Tensor) -> Tensor:
        errors = [(network(inputs) - inputs).square().mean(dim=1) for network in self.networks]
        return torch.stack(errors, dim=1)

    def forward(self, inputs: Tensor) -> Tensor:
        return -self.errors(inputs).clamp(min=1e-12).log()
