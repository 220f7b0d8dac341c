"""The plain training loops that medsound is timed against: written as a first attempt would be."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.utils.data import DataLoader, Dataset

from medsound.config.schema import Train
from medsound.estimators.agedr.model import Agedr


class AugmentedClips(Dataset):
    def __init__(self, clips: np.ndarray, labels: np.ndarray, attributes: np.ndarray) -> None:
        self.clips, self.labels, self.attributes = clips, labels, attributes
        self.rng = np.random.default_rng(0)

    def __len__(self) -> int:
        return len(self.clips)

    def __getitem__(self, index: int) -> tuple[Tensor, int, np.ndarray]:
        clip = torch.from_numpy(self.clips[index]).clone()
        if self.rng.random() < 0.9:
            shift, lowest = int(self.rng.integers(1, 7)), clip.min()
            clip = clip.roll(shift, 1)
            clip[:, :shift] = lowest
        if self.rng.random() < 0.55:
            clip += 0.03 * clip.min() * torch.randn_like(clip)
        return clip, self.labels[index], self.attributes[index]


def _with_stock_layers(model: nn.Module) -> nn.Module:
    """Undo medsound's rearranged convolutions and its channels-last layout."""
    for module in model.modules():
        for stock in (nn.Conv2d, nn.ConvTranspose2d):
            if isinstance(module, stock):
                module.__class__ = stock
                module.register_forward_pre_hook(lambda _, x: x[0].flatten(1).view(x[0].shape))
    return model


def train_agedr(data: AugmentedClips, categories: list, settings: Train, device: str) -> None:
    """A per-item DataLoader, float32, three optimisers and `.item()` at each step."""
    model = _with_stock_layers(Agedr(list(data.clips.shape[1:]), 2, categories, settings)).to(
        device
    )
    groups = [
        ([*model.encoder.parameters(), *model.decoder.parameters()], settings.lr_vae),
        (model.ames.parameters(), settings.lr_ame),
        (model.classifiers.parameters(), settings.lr_classifier),
    ]
    optimisers = [torch.optim.Adam(weights, lr, betas=(0.5, 0.999)) for weights, lr in groups]
    history = []
    for _ in range(settings.epochs):
        for batch in DataLoader(data, settings.batch_size, shuffle=True):
            terms = model.losses(*(values.to(device) for values in batch))
            for optimiser in optimisers:
                optimiser.zero_grad()
            terms["total"].backward()
            for optimiser in optimisers:
                optimiser.step()
            history.append({name: term.item() for name, term in terms.items()})


def train_dacnn(clips: np.ndarray, labels: np.ndarray, epochs: int, device: str) -> None:
    """The paper's layers in the paper's order, in float32."""
    stacks = [
        layer
        for inputs, outputs in ((1, 16), (16, 32), (32, 32))
        for layer in (nn.Conv2d(inputs, outputs, 5, padding=2), nn.MaxPool2d(4), nn.ReLU())
    ]
    dense = [nn.Linear(768, 128), nn.ReLU(), nn.Linear(128, 64), nn.ReLU(), nn.Linear(64, 2)]
    model = nn.Sequential(*stacks, nn.Flatten(), *dense).to(device)
    optimiser = torch.optim.Adam(model.parameters(), 0.0005, weight_decay=0.0001)
    items = [(clip[None], label) for clip, label in zip(clips, labels, strict=True)]
    history = []
    for _ in range(epochs):
        for inputs, targets in DataLoader(items, 50, shuffle=True):
            loss = nn.functional.cross_entropy(model(inputs.to(device)), targets.to(device))
            optimiser.zero_grad()
            loss.backward()
            optimiser.step()
            history.append(loss.item())
