"""What comes before a pretrained encoder, in torch, so that it can be exported with it.

Training uses soxr and transformers' own feature extractors, and an export is compared with those.
"""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from medsound.audio.resampling import resample
from medsound.features.spectra import fourier_basis
from medsound.graphs.building import NotExportable

RESAMPLER_REACH = 160  # output samples on each side, beyond which soxr's response is negligible
MAX_PHASES = 2000
KALDI_WINDOW, KALDI_HOP, KALDI_FFT, PRE_EMPHASIS = 400, 160, 512, 0.97


class FrontEnd(nn.Module):
    """Clips of `length` samples at `rate`, to what transformers' `extractor` makes of them."""

    def __init__(self, extractor: Any, rate: int, length: int) -> None:
        super().__init__()
        kinds = {"Whisper": _whisper, "Wav2Vec2": _waveform, "AST": _kaldi}
        name = type(extractor).__name__.removesuffix("FeatureExtractor")
        if name not in kinds:
            raise NotExportable(f"Only the front ends of {', '.join(kinds)} can be exported.")
        self.resample = _resampler(rate, extractor.sampling_rate, length)
        self.prepare = partial(kinds[name], extractor)

    def forward(self, samples: Tensor) -> Tensor:
        sounds = self.resample(samples)
        sounds = sounds - _means(sounds)
        return self.prepare(sounds / sounds.abs().amax(dim=1, keepdim=True).clamp(min=1e-30))


def resample_in_silence(samples: np.ndarray, rate: int, target: int) -> np.ndarray:
    """soxr treats a sound's ends in a way of its own, which a second of silence keeps away."""
    return resample(np.pad(samples, rate), rate, target)[target:-target]


def _resampler(rate: int, target: int, length: int) -> Callable[[Tensor], Tensor]:
    """`resample_in_silence` as one convolution, whose kernels are soxr's responses to a sample."""
    step, phases = (value // math.gcd(rate, target) for value in (rate, target))
    if max(step, phases) > MAX_PHASES:
        raise NotExportable(f"{rate} Hz and the encoder's {target} Hz have no simple ratio.")
    reach = math.ceil(RESAMPLER_REACH * max(1, target / rate) / phases)  # in steps
    impulses = np.eye(step, (2 * reach + 1) * step, reach * step, np.float32)
    responses = np.array([resample(impulse, rate, target) for impulse in impulses])
    kernels = responses.reshape(step, -1, phases)[:, ::-1].transpose(2, 1, 0).reshape(phases, 1, -1)
    weight, count = (
        torch.tensor(kernels.copy()),
        len(resample_in_silence(np.zeros(length), rate, target)),
    )

    def apply(samples: Tensor) -> Tensor:
        padded = nn.functional.pad(samples, (reach * step, (reach + 1) * step))
        steps = nn.functional.conv1d(padded[:, None], weight, stride=step)
        return steps.transpose(1, 2).flatten(1)[:, :count]

    return apply


def _means(rows: Tensor) -> Tensor:
    """In float32, the rounding of so long a sum would depend on a row's place in its batch."""
    return rows.double().mean(dim=1, keepdim=True).float()


def _waveform(extractor: Any, sounds: Tensor) -> Tensor:
    variance = _means(sounds.square())
    return sounds / (variance + 1e-7).sqrt() if extractor.do_normalize else sounds


def _whisper(extractor: Any, sounds: Tensor) -> Tensor:
    fft = extractor.n_fft
    padded = nn.functional.pad(sounds[:, None, : extractor.n_samples], (fft // 2,) * 2, "reflect")
    basis = fourier_basis(np.hanning(fft + 1)[:-1], fft)
    power = _mel_power(padded, basis, extractor.hop_length, extractor.mel_filters)[..., :-1]
    levels = power.clamp(min=1e-10).log10()
    return (torch.maximum(levels, levels.amax(dim=(1, 2), keepdim=True) - 8) + 4) / 4


def _kaldi(extractor: Any, sounds: Tensor) -> Tensor:
    """Each frame loses its mean and is pre-emphasised, which is folded into the basis."""
    emphasis = np.eye(KALDI_WINDOW) - PRE_EMPHASIS * np.eye(KALDI_WINDOW, k=-1)
    emphasis[0, 0] -= PRE_EMPHASIS
    basis = fourier_basis(np.hanning(KALDI_WINDOW), KALDI_FFT) @ emphasis
    basis -= basis.mean(axis=2, keepdims=True)
    power = _mel_power(sounds[:, None], basis, KALDI_HOP, extractor.mel_filters)
    levels = power.clamp(min=float(np.finfo(np.float32).eps)).log()
    levels = nn.functional.pad(levels, (0, extractor.max_length - int(levels.shape[2]))).transpose(
        1, 2
    )
    return (levels - extractor.mean) / (2 * extractor.std) if extractor.do_normalize else levels


def _mel_power(sounds: Tensor, basis: np.ndarray, hop: int, filters: np.ndarray) -> Tensor:
    kernels = torch.tensor(basis).float().flatten(0, 1)[:, None]
    real, imaginary = nn.functional.conv1d(sounds, kernels, stride=hop).square().chunk(2, dim=1)
    return torch.tensor(filters.T.copy()).float() @ (real + imaginary)
