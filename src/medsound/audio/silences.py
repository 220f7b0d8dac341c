"""pydub's silence detection, on samples in memory."""

import warnings
from typing import Self

import numpy as np

with warnings.catch_warnings():
    warnings.simplefilter("ignore")  # pydub asks for an ffmpeg program, which it never needs here
    from pydub.silence import detect_nonsilent
    from pydub.utils import audioop


def between_silences(
    samples: np.ndarray, rate: int, gap_ms: int, threshold_db: float, step_ms: int
) -> list[list[int]]:
    """The start and end, in ms, of each stretch that no `gap_ms` under the threshold divides."""
    return detect_nonsilent(_Meter(samples, rate), gap_ms, threshold_db, step_ms)


class _Meter:
    """All that the detector asks of an `AudioSegment`, whose own slicing is four times slower."""

    max_possible_amplitude = 2**15

    def __init__(self, samples: np.ndarray, rate: int) -> None:
        self.length_ms, self.per_ms = round(1000 * (len(samples) / rate)), rate / 1000
        # The length is rounded to a millisecond, so the last slice may reach past the end.
        self.pcm = np.pad(np.round(samples * 32767).astype(np.int16), (0, rate // 500)).data

    def __len__(self) -> int:
        return self.length_ms

    def __getitem__(self, ms: slice) -> Self:
        part = self.pcm[int(ms.start * self.per_ms) : int(ms.stop * self.per_ms)]
        self.rms = audioop.rms(part, 2)
        return self
