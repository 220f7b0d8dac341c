"""A shift in time and noise, for a whole batch on its device."""

import torch
from torch import Tensor

MAX_SHIFT = 6
SHIFT_CHANCE = 0.9
NOISE_CHANCE = 0.55
NOISE_SHARE = 0.03
NOISE_OFFSETS = 2**15


def augment(clips: Tensor) -> Tensor:
    """Shift standardised (n, bands, frames) clips right by 1 to 6 frames, and add noise.

    The fill is each clip's lowest value, and the noise is 3% of it.
    """
    count, bands, frames = clips.shape
    device = clips.device
    lowest = clips.amin(dim=(1, 2), keepdim=True)
    shifts = torch.randint(1, MAX_SHIFT + 1, (count,), device=device)
    shifts = shifts * (torch.rand(count, device=device) < SHIFT_CHANCE)
    padded = torch.cat([lowest.expand(count, bands, MAX_SHIFT), clips], dim=2)
    columns = torch.arange(frames, device=device) + (MAX_SHIFT - shifts)[:, None]
    shifted = padded.gather(2, columns[:, None].expand(-1, bands, -1))

    # Random numbers are dear, so the clips read one fresh stream at different offsets.
    stream = torch.randn(NOISE_OFFSETS + bands * frames, device=device)
    offsets = torch.randint(NOISE_OFFSETS, (count,), device=device)
    noise = stream.unfold(0, bands * frames, 1)[offsets].view_as(shifted)
    noisy = torch.rand(count, 1, 1, device=device) < NOISE_CHANCE
    return shifted.addcmul_(noise, NOISE_SHARE * lowest * noisy)
