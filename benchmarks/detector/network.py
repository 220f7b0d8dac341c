"""The detector's network, and how it is fitted."""

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from medsound.audio.patches import BANDS, FRAMES, LEAD, SILENCE_DB

BATCH = 128
UNDER_DB, OVER_DB = 55, 15  # what is heard, around the event's own peak
WRONG_LABELS = 0.02  # the share that is assumed, so that no example can pull without limit


def _layer(convolution, norm):
    return [convolution, norm(convolution.out_channels), nn.ReLU()]


def _peak(levels, inside):
    return (levels + (1 - inside) * 2 * SILENCE_DB).amax((2, 3), keepdim=True)


class Detector(nn.Module):
    """Patches to the logit of a cough: convolutions over the spectrogram, and then along time."""

    def __init__(self):
        super().__init__()
        planes = [(2, 16, 5, 2), (16, 24, 3, (2, 1)), (24, 32, 3, (1, 2)), (32, 48, 3, (2, 1))]
        layers = []
        for before, after, kernel, stride in planes:
            convolution = nn.Conv2d(before, after, kernel, stride, kernel // 2, bias=False)
            layers += _layer(convolution, nn.BatchNorm2d)
        for before, kernel, stride in [(48, (BANDS // 8, 1), 1), (80, (1, 5), 2), (80, (1, 5), 1)]:
            convolution = nn.Conv2d(before, 80, kernel, stride, (0, kernel[1] // 2), bias=False)
            layers += _layer(convolution, nn.BatchNorm2d)
        self.body = nn.Sequential(*layers)
        self.head = nn.Sequential(nn.Dropout(0.2), nn.Linear(160, 1))

    def forward(self, patches):
        levels, inside = patches[:, :1], patches[:, 1:]
        heard = (levels - _peak(levels, inside)).clamp(-UNDER_DB, OVER_DB) / UNDER_DB + 1
        found = self.body(torch.cat([2 * heard, inside], 1))
        return self.head(torch.cat([found.mean((2, 3)), found.amax((2, 3))], 1))


def varied(patches, backgrounds):
    """Each patch stretched, coloured, and often laid over a background or cropped to its event."""
    count = len(patches)

    def uniform(low, high):
        return torch.empty(count, 1, 1, 1).uniform_(low, high)

    # Time is stretched about the event's start, and the bands about the lowest.
    fixed = torch.tensor([2 * LEAD / FRAMES - 1, -1])
    scales = torch.cat([uniform(0.8, 1.25), uniform(0.92, 1.08)], 3)
    grid = functional.affine_grid(torch.eye(2, 3)[None], (1, *patches.shape[1:]), False)
    patches = functional.grid_sample(
        patches, fixed + (grid - fixed) * scales, padding_mode="border", align_corners=False
    )
    levels, inside = patches[:, :1], patches[:, 1:].round()
    behind = backgrounds[:, :1].flip(3)
    behind = behind - behind.amax((2, 3), keepdim=True) + _peak(levels, inside) - uniform(12, 60)
    levels = torch.maximum(levels, behind - 200 * (uniform(0, 1) < 0.5)) * uniform(0.85, 1.15)

    bands, frames = torch.arange(BANDS)[:, None], torch.arange(FRAMES)
    levels = levels + functional.interpolate(
        3 * torch.randn(count, 1, 6, 1), (BANDS, 1), mode="bilinear"
    )
    levels -= uniform(0, 15) * (abs(bands - uniform(0, BANDS)) < uniform(-4, 4))
    end = LEAD + inside[:, :, :1].sum(3, keepdim=True)
    before = (frames < LEAD - uniform(0, 4)) & (uniform(0, 1) < 0.3)
    after = (frames > end + uniform(0, 8)) & (uniform(0, 1) < 0.3)
    return torch.cat([levels - uniform(10, 80) * (before | after), inside], 1)


def fit(patches, labels, chances, steps, seed):
    """The network with a sigmoid, after `steps` batches that are drawn with these `chances`."""
    torch.manual_seed(seed)
    rng = np.random.default_rng(seed)
    network = Detector().to(memory_format=torch.channels_last)
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.1, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimiser, 4e-3, total_steps=steps, pct_start=0.1
    )
    losses = []
    for rows in rng.choice(len(labels), (steps, BATCH), p=chances):
        backgrounds = rng.choice(rows[~labels[rows]], BATCH)
        batch = varied(*(torch.from_numpy(patches[some]).float() for some in (rows, backgrounds)))
        with torch.autocast("cpu", torch.bfloat16):
            logits = network(batch)[:, 0]
        right = torch.sigmoid(logits.float() * torch.from_numpy(2.0 * labels[rows] - 1).float())
        loss = -torch.log(WRONG_LABELS + (1 - WRONG_LABELS) * right).mean()
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        schedule.step()
        losses.append(loss.item())
        if len(losses) % 500 == 0:
            print(f"step {len(losses)}: loss {np.mean(losses[-500:]):.3f}", flush=True)
    return nn.Sequential(network.to(memory_format=torch.contiguous_format), nn.Sigmoid())
