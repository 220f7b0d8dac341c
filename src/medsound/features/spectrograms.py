"""Log-mel spectrograms, and DACNN's 513 x 250 spectrogram.

Each is written once, as an ONNX graph, which serves training and every exported model alike.
"""

from pathlib import Path
from typing import Any

import numpy as np

from medsound.audio.pad import Clip
from medsound.config.schema import LogMel
from medsound.features.extractor import Extractor
from medsound.features.spectra import fourier_basis, mel_filters
from medsound.graphs.building import Graph, chain, parse
from medsound.graphs.running import Session

STFT_FFT, STFT_FRAMES, STFT_WINDOW_S, STFT_FLOOR_DB = 1024, 250, 0.01, 100


class Spectrogram(Extractor):
    """dB below the clip's peak, shaped (bands, frames) and rounded to float16."""

    has_graph = True
    _session: Session | None = None

    def __call__(self, clips: list[Clip]) -> np.ndarray:
        samples = np.array([clip.samples for clip in clips])
        self._session = self._session or Session(self.graph(samples.shape[1]).SerializeToString())
        return self._session(samples).astype(np.float16)


class LogMelExtractor(Spectrogram):
    """Within 0.05 dB of librosa's log-mel."""

    kind = "logmel"

    def __init__(self, rate: int, settings: dict[str, Any], folder: Path | None = None) -> None:
        super().__init__(rate, settings)
        self.mel = LogMel(**settings)
        self.top_hz = min(self.top_hz, self.mel.max_hz or rate)
        self.filters = mel_filters(rate, self.mel.fft, self.mel.bands, self.mel.max_hz, None)

    def graph(self, length: int) -> Graph:
        window, used = self.mel.window, self.filters.any(axis=0)
        basis = fourier_basis(np.hanning(window + 1)[:-1], self.mel.fft)[:, used]
        return chain(
            power=_power(basis, self.mel.hop, window // 2, window - window // 2),
            bands=parse("y = MatMul(filters, x)", filters=self.filters[:, used]),
            levels=_db_below_peak(self.mel.floor_db),
        )


class StftExtractor(Spectrogram):
    """The clip's middle 250 Hamming windows of 10 ms, half overlapping."""

    kind = "stft"

    def graph(self, length: int) -> Graph:
        window = round(STFT_WINDOW_S * self.rate)
        hop = window // 2
        zeros = max(0, STFT_FRAMES * hop - length + 1) // 2  # on each side of a short clip
        skipped = ((length + 2 * zeros) // hop + 1 - STFT_FRAMES) // 2
        before = window // 2 + zeros - skipped * hop
        after = (STFT_FRAMES - 1) * hop + window - before - length
        basis = fourier_basis(np.hamming(window + 1)[:-1], STFT_FFT)
        return chain(power=_power(basis, hop, before, after), levels=_db_below_peak(STFT_FLOOR_DB))


def _power(basis: np.ndarray, hop: int, before: int, after: int) -> Graph:
    """Samples to (bins, frames), after adding zeros at the ends, or cutting where negative."""
    steps = f"""
        padded = Pad(x, widths)
        channel = Unsqueeze(padded, axis)
        parts = Conv <strides = [{hop}]> (channel, kernels)
        squares = Mul(parts, parts)
        real, imaginary = Split <axis = 1, num_outputs = 2> (squares)
        y = Add(real, imaginary)
    """
    kernels = basis.reshape(-1, 1, basis.shape[2])
    return parse(steps, widths=[0, before, 0, after], axis=[1], kernels=kernels)


def _db_below_peak(floor_db: float) -> Graph:
    steps = """
        peak = ReduceMax(x, axes)
        divisor = Max(peak, tiny)
        relative = Div(x, divisor)
        floored = Max(relative, floor)
        logarithm = Log(floored)
        levels = Mul(logarithm, to_db)
        rounded = Cast <to = 10> (levels)
        y = Cast <to = 1> (rounded)
    """
    floor, to_db = 10 ** (-floor_db / 10), 10 / np.log(10)
    return parse(steps, axes=[1, 2], tiny=1e-37, floor=floor, to_db=to_db)
