"""Where and how one fit runs."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

from medsound.rows import Inputs

CPU_CLIP_BYTES = 2**27  # 8,192 log-mels, or 523 of DACNN's spectrograms


@dataclass(frozen=True)
class Run:
    device: str = "cpu"
    bf16: bool = False
    threads: int = 1
    seed: int = 0
    keeps_graph: bool = False  # as a final fit always does
    room: int = CPU_CLIP_BYTES  # for clips that stay on the device
    checkpoint: Path | None = None
    progress: Callable[[Iterable[int]], Iterable[int]] = iter  # wraps the epochs
    graphs: bool = False  # needs the stream that `tuned.side_by_side` gives
    give_way: Callable[[], None] | None = None  # to the other fits of `tuned.side_by_side`

    def holds(self, inputs: Inputs) -> bool:
        """Whether there is room on the device for all of these clips."""
        return math.prod(inputs.shape) * min(inputs.dtype.itemsize, 4) <= self.room
