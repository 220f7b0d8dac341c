"""A file to one channel at a chosen rate, with no more than that result in memory.

A first pass over the track learns its offset, and whether and how to mix its channels. A second
pass mixes and resamples. A short track is decoded once and kept for the second pass.
"""

import hashlib
import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import numpy as np

from medsound.audio.channels import channels_differ
from medsound.audio.decode import BLOCK_VALUES, Stretch, Track, absurd_samples, read_track, stand_in
from medsound.audio.levels import LevelMeter
from medsound.audio.opening import changed_meanwhile, failures_as_reasons
from medsound.audio.resampling import resample_blocks
from medsound.errors import UnusableAudio

CLIPPING_LEVEL = 0.985
KEPT_VALUES = 4 * BLOCK_VALUES
EXCERPT_BLOCKS = 3  # Further channels share these.
# A float file that is scaled like integers is above full scale nearly throughout. In any other,
# a few samples far above it are damage.
SPIKE = 1000
MAX_SPIKE_SHARE = 0.01
CHOOSE = "set segment.channel to the number of the one to use, or to mix"

Channel = int | Literal["mix"] | None


@dataclass(frozen=True)
class Mono:
    samples: np.ndarray
    digest: str  # of the samples at the file's own rate, with their offset
    quality: dict[str, float]


def read_samples(
    path: Path, rate: int, channel: Channel = None, span: Stretch | None = None
) -> np.ndarray:
    """A file's or stretch's mono samples at `rate`, without their offset.

    `channel` is as in the param `segment.channel`. A bad file raises `UnusableAudio`.
    """
    with failures_as_reasons():
        return read_mono(path, rate, channel, span).samples


def read_mono(
    path: Path, rate: int, channel: Channel, span: Stretch | None, *, keep_offset: bool = False
) -> Mono:
    number = channel if isinstance(channel, int) else None
    survey = read_track(path, _Survey, number, span)
    if survey.peak > SPIKE and survey.clipped < MAX_SPIKE_SHARE * survey.nonzero:
        raise absurd_samples(survey.peak)
    if channel is None:
        if survey.tracks > 1:
            detail = f"the file has {survey.tracks} audio tracks; {CHOOSE}"
            raise UnusableAudio("channels differ", detail)
        if survey.format.channels > 1 and channels_differ(survey.excerpt(), survey.format.rate):
            raise UnusableAudio("channels differ", f"they carry different signals; {CHOOSE}")
    if survey.kept:
        return _mix(survey.kept, survey, rate, keep_offset)
    return read_track(
        path, lambda track: _mix(track.blocks, survey, rate, keep_offset), number, span
    )


class _Survey:
    """What the first pass learns. The sums have a row for each channel, and one for their mean."""

    def __init__(self, track: Track) -> None:
        self.format, self.tracks = track.format, track.tracks_in_file
        self.length = self.clipped = self.nonzero = 0
        self.peak = 0.0
        self.kept: list[np.ndarray] = []
        self._loudest: dict[int, tuple[float, np.ndarray]] = {}
        sums = sum(map(self._add, track.blocks), np.zeros((2, 1)))
        means, mean_squares = sums / self.length
        spreads = np.sqrt(np.maximum(mean_squares - np.square(means), 0)).astype(np.float32)
        self.row = stand_in(spreads)
        self.offset = np.float32(means[-1 if self.row is None else self.row])

    def excerpt(self) -> np.ndarray:
        """The blocks in which the channels are at their loudest, joined."""
        return np.hstack(list({id(block): block for _, block in self._loudest.values()}.values()))

    def _add(self, block: np.ndarray) -> np.ndarray:
        self.length += block.shape[1]
        self.values = self.length * len(block)
        peak = float(max(block.max(), -block.min()))
        self.peak = max(self.peak, peak)
        if peak >= CLIPPING_LEVEL:
            self.clipped += int(np.count_nonzero(block >= CLIPPING_LEVEL))
            self.clipped += int(np.count_nonzero(block <= -CLIPPING_LEVEL))
        self.nonzero += int(np.count_nonzero(block != 0))
        self.kept = [*self.kept, block] if self.length * self.format.channels <= KEPT_VALUES else []
        if len(block) == 1:  # It needs no spread, since there is nothing to choose.
            return np.array([[float(block.sum())], [0]])

        rows = np.vstack([block, block.mean(axis=0)], dtype=np.float64)
        sums, squares = rows.sum(axis=1), np.einsum("ij,ij->i", rows, rows)
        energies = (squares - np.square(sums) / block.shape[1])[:-1]
        for row, energy in enumerate(energies):
            group = row % EXCERPT_BLOCKS
            if group not in self._loudest or energy > self._loudest[group][0]:
                self._loudest[group] = energy, block
        return np.array([sums, squares])


def _mix(blocks: Iterable[np.ndarray], survey: _Survey, rate: int, keep_offset: bool) -> Mono:
    own_rate = survey.format.rate
    digest, meter = hashlib.sha256(), LevelMeter(survey.length, own_rate)

    def measured() -> Iterator[np.ndarray]:
        for block in blocks:
            if meter.position + block.shape[1] > survey.length:
                raise changed_meanwhile()
            row = 0 if len(block) == 1 else survey.row
            mono = block.mean(axis=0) if row is None else block[row]
            digest.update(np.ascontiguousarray(mono).data)
            # The offset goes before resampling, which would turn it into a step at either end.
            meter.add(centred := mono - survey.offset)
            yield (mono if keep_offset else centred)[None]
        if meter.position < survey.length:
            raise changed_meanwhile()

    samples, filled = np.empty(math.ceil(survey.length * rate / own_rate) + 1, np.float32), 0
    for (piece,) in resample_blocks(measured(), 1, own_rate, rate):
        samples[filled : filled + len(piece)] = piece
        filled += len(piece)
    levels_db = meter.levels_db()
    quality = {
        "duration_s": round(survey.length / own_rate, 3),
        "sample_rate": own_rate,
        "channels": survey.format.channels,
        "clipped_share": round(survey.clipped / survey.values, 5),
        "level_db": round(float(levels_db.max()), 1),
        "noise_db": round(float(np.percentile(levels_db, 10)), 1),
    }
    return Mono(samples[:filled], digest.hexdigest()[:32], quality)
