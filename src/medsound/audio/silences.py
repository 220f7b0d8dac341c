"""pydub's silence detection, on samples in memory."""

import warnings
from typing import Self

import numpy as np

from medsound.audio.levels import BLOCK, Normalised
from medsound.audio.spans import Span

with warnings.catch_warnings():
    warnings.simplefilter("ignore")  # pydub asks for an ffmpeg program, which it never needs here
    from pydub.silence import detect_nonsilent
    from pydub.utils import audioop


def between_silences(
    samples: np.ndarray | Normalised, rate: int, gap_ms: int, threshold_db: float, step_ms: int
) -> list[list[int]]:
    """The start and end, in ms, of each stretch that no `gap_ms` under the threshold divides."""
    return detect_nonsilent(_Meter(samples, rate), gap_ms, threshold_db, step_ms)


def above_threshold(excess_db: np.ndarray, gap: int) -> list[Span]:
    """The same in frames, for levels that are each given over a threshold of their own."""
    return [
        (start, end) for start, end in detect_nonsilent(_Frames(excess_db), gap, 0) if end > start
    ]


class _Frames:
    """Levels as an `AudioSegment` in which each frame lasts a millisecond."""

    max_possible_amplitude = 1

    def __init__(self, levels_db: np.ndarray) -> None:
        self.powers = (10 ** (levels_db / 10)).tolist()

    def __len__(self) -> int:
        return len(self.powers)

    def __getitem__(self, frames: slice) -> Self:
        self.rms = (sum(self.powers[frames]) / (frames.stop - frames.start)) ** 0.5
        return self


class _Meter:
    """All that the detector asks of an `AudioSegment`, whose own slicing is four times slower."""

    max_possible_amplitude = 2**15

    def __init__(self, samples: np.ndarray | Normalised, rate: int) -> None:
        self.length_ms, self.per_ms = round(1000 * (len(samples) / rate)), rate / 1000
        self.samples, self.overhang = samples, rate // 500
        self._convert(0, 0)

    def __len__(self) -> int:
        return self.length_ms

    def __getitem__(self, ms: slice) -> Self:
        start, stop = int(ms.start * self.per_ms), int(ms.stop * self.per_ms)
        if stop > self.last:
            self._convert(start, stop)
        self.rms = audioop.rms(self.pcm[start - self.first : stop - self.first], 2)
        return self

    def _convert(self, start: int, stop: int) -> None:
        """Hold a block from `start` on as 16-bit samples. The detector moves only forwards."""
        self.first, self.last = start, stop + BLOCK
        pcm = np.rint(self.samples[self.first : self.last] * 32767).astype(np.int16)
        # The length is rounded to a millisecond, so the last slice may reach past the end.
        self.pcm = np.pad(pcm, (0, self.overhang)).data
