"""Any audio file to blocks of samples, judged by its content and not by its name."""

import math
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass
from itertools import chain, groupby
from pathlib import Path
from typing import Any, NamedTuple, TypeVar, cast

import av
import numpy as np
from av.audio.plane import AudioPlane

from medsound.audio.chunked import as_chunked
from medsound.audio.containers import Container
from medsound.audio.opening import opened
from medsound.audio.resampling import resample_blocks
from medsound.errors import UnusableAudio

MAX_DURATION_S = 1800
MIN_SAMPLE_RATE = 2000
MAX_SAMPLE_RATE = 768_000
MAX_CHANNELS = 64
MAX_SAMPLE = 2.0**32  # A float file may be scaled like integers of up to 32 bits.
MAX_OVERHANG_S = 0.1  # A stretch may end this long after its file, since people round times.
BLOCK_VALUES = 2**20
# For each of FFmpeg's sample formats: NumPy's type, the value of silence, and full scale.
SAMPLE_TYPES = {
    "u8": ("u1", 128, 2.0**7),
    "s16": ("i2", 0, 2.0**15),
    "s32": ("i4", 0, 2.0**31),
    "s64": ("i8", 0, 2.0**63),
    "flt": ("f4", 0, 1.0),
    "dbl": ("f8", 0, 1.0),
}

Stretch = tuple[float | None, float | None]  # start and end in seconds; None is the file's own
Result = TypeVar("Result")


class Format(NamedTuple):
    rate: int
    channels: int


@dataclass(frozen=True)
class Track:
    format: Format
    blocks: Iterator[np.ndarray]  # float32, shaped (channels, n), with full scale at 1
    tracks_in_file: int


class _FormatGrew(Exception):
    """The rate or the number of channels rose midway, to the `Format` that is the argument."""


def decode(path: Path) -> tuple[np.ndarray, int]:
    """Return the first track's float32 samples, shaped (channels, n), and their rate in Hz.

    All of it is held in memory. `mono.read_samples` suits a file that may be long.
    """
    return read_track(path, lambda track: (np.hstack(list(track.blocks)), track.format.rate))


def stand_in(spreads: np.ndarray) -> int | None:
    """The channel to use where the mean cancels. `spreads` has each channel's, then the mean's."""
    return int(spreads.argmax()) if spreads[-1] < 0.1 * spreads.max() else None


def read_track(
    path: Path,
    consume: Callable[[Track], Result],
    channel: int | None = None,
    span: Stretch | None = None,
) -> Result:
    """Give the first audio track to `consume`, and return its result.

    With `channel`, counted from 1 through all tracks, the blocks hold that channel alone.
    A track whose format changes midway gets its highest rate and its most channels throughout.
    That shows only while it is read, so `consume` may be interrupted and called anew.
    """
    _refuse_wfdb(path)
    start_s, end_s = _bounds(span)
    least = Format(0, 0)
    while True:
        try:
            with opened(path) as file, closing(as_chunked(file) or Container(file)) as source:
                track, row = _locate(channel, source.channel_counts)
                skipped, frames = source.frames(track, start_s)
                runs = _runs(frames)
                if (first := next(runs, None)) is None:
                    source.check_damage()
                    raise _outside() if span else UnusableAudio("empty file", "it holds no samples")
                common = _covering(least, first[0])
                blocks = _in_format(chain([first], runs), common)
                blocks = _within(blocks, common.rate, skipped, start_s, end_s)
                if row is not None:
                    blocks = _one_channel(blocks, row, source.channel_counts)
                result = consume(Track(common, map(_checked, blocks), len(source.channel_counts)))
                source.check_damage()
                return result
        except _FormatGrew as grown:
            (least,) = grown.args


def _refuse_wfdb(path: Path) -> None:
    """A WFDB signal file has no header of its own, so here the name has to decide."""
    suffix = path.suffix.lower()
    if suffix in (".hea", ".dat", ".mat"):
        with opened(path) as file:
            header = path.with_suffix(".HEA" if path.suffix.isupper() else ".hea")
            if header.exists() and file.read(4) not in (b"RIFF", b"RIFX", b"fLaC"):
                advice = "it is a WFDB record; convert it to WAV, for example with wfdb2wav"
                raise UnusableAudio("unreadable audio", advice)


def _bounds(span: Stretch | None) -> tuple[float, float | None]:
    start_s, end_s = span or (None, None)
    start_s = start_s or 0
    if not all(0 <= seconds < 2**31 for seconds in (start_s, end_s or 0)):
        raise _outside()
    if end_s is not None and end_s <= start_s:
        raise UnusableAudio("too short", "the stretch does not end after it starts")
    return start_s, end_s


def _outside(detail: str = "") -> UnusableAudio:
    return UnusableAudio("stretch outside the file", detail)


def _locate(channel: int | None, counts: list[int]) -> tuple[int, int | None]:
    """The track that holds a channel, and its row there. The last track takes any remainder."""
    if max(counts) > MAX_CHANNELS:
        raise UnusableAudio("unreadable audio", f"more than {MAX_CHANNELS} channels")
    if channel is None:
        return 0, None
    track, row = 0, channel - 1
    while track < len(counts) - 1 and row >= counts[track]:
        track, row = track + 1, row - counts[track]
    return track, row


def _one_channel(blocks: Iterator[np.ndarray], row: int, counts: list[int]) -> Iterator[np.ndarray]:
    for block in blocks:
        total = sum(counts[:-1]) + len(block)
        if total == 1:  # A mono file leaves nothing to choose.
            yield block
        elif row < len(block):
            yield block[row : row + 1].copy()
        else:
            raise UnusableAudio("no such channel", f"the file has {total}; see segment.channel")


def _runs(frames: Iterator[av.AudioFrame]) -> Iterator[tuple[Format, np.ndarray]]:
    """Frames joined into blocks, since converting each one would cost more than decoding it."""
    queue, capacity = av.AudioFifo(), 0
    for frame in frames:
        frame.pts = None
        try:
            queue.write(frame)
        except ValueError:  # Its format is not that of the frames before it.
            yield from _drained(queue)
            queue, capacity = av.AudioFifo(), 0
            queue.write(frame)
        capacity = capacity or BLOCK_VALUES // frame.layout.nb_channels
        if queue.samples >= capacity:
            yield from _drained(queue)
    yield from _drained(queue)


def _drained(queue: av.AudioFifo) -> Iterator[tuple[Format, np.ndarray]]:
    if (frame := queue.read()) is None:
        return
    rate, channels = frame.sample_rate, frame.layout.nb_channels
    if rate < MIN_SAMPLE_RATE:
        raise UnusableAudio("sample rate too low", f"{rate} Hz; the limit is {MIN_SAMPLE_RATE} Hz")
    if rate > MAX_SAMPLE_RATE:
        raise UnusableAudio("sample rate too high", f"{rate} Hz; the limit is {MAX_SAMPLE_RATE} Hz")
    yield Format(rate, channels), _as_floats(frame)


def _as_floats(frame: av.AudioFrame) -> np.ndarray:
    # PyAV's own ways do not serve: `to_ndarray` fails from eight planes on, and each
    # `AudioResampler` keeps its threads and buffers until the garbage collector runs.
    dtype, zero, full_scale = SAMPLE_TYPES[frame.format.packed.name]
    channels, length = frame.layout.nb_channels, frame.samples
    planes = channels if frame.format.is_planar else 1
    samples = np.empty((channels, length), np.float32)
    for index, rows in enumerate(np.split(samples, planes)):
        values = np.frombuffer(cast(Any, AudioPlane)(frame, index), dtype, rows.size)
        with np.errstate(over="ignore", invalid="ignore"):  # `_checked` reports such samples.
            rows[:] = values.reshape(length, -1).T
    if full_scale != 1:
        samples -= zero
        samples /= full_scale
    return samples


def _covering(first: Format, second: Format) -> Format:
    return Format(max(first.rate, second.rate), max(first.channels, second.channels))


def _in_format(runs: Iterator[tuple[Format, np.ndarray]], common: Format) -> Iterator[np.ndarray]:
    """Bring each part to the common format. A part with fewer channels has them repeated."""
    for own, part in groupby(runs, key=lambda run: run[0]):
        blocks: Iterator[np.ndarray] = (block for _, block in part)
        if own == common:
            yield from blocks
            continue
        if (needed := _covering(own, common)) != common:
            raise _FormatGrew(needed)
        rows, step = np.arange(common.channels) % own.channels, BLOCK_VALUES // common.channels
        # The resampler assumes zeros beyond the edges, which would turn an offset into a step.
        offsets = (first := _checked(next(blocks))).mean(axis=1, keepdims=True)
        centred = (block - offsets for block in chain([first], map(_checked, blocks)))
        for block in resample_blocks(centred, own.channels, own.rate, common.rate):
            for start in range(0, block.shape[1], step):
                yield (block[:, start : start + step] + offsets)[rows]


def _within(
    blocks: Iterator[np.ndarray], rate: int, position: int, start_s: float, end_s: float | None
) -> Iterator[np.ndarray]:
    """The stretch's part of blocks that begin at the sample `position`."""
    first = round(start_s * rate)
    last = math.inf if end_s is None else max(first + 1, round(end_s * rate))
    for block in blocks:
        part = block[:, max(0, first - position) : int(min(block.shape[1], last - position))]
        position += block.shape[1]
        if min(position, last) - first > MAX_DURATION_S * rate:
            raise UnusableAudio("too long", f"the limit is {MAX_DURATION_S // 60} minutes")
        if part.size:
            yield part
        if position >= last:
            return
    if position <= first or (end_s or 0) > position / rate + MAX_OVERHANG_S:
        raise _outside(f"the file ends at {position / rate:.2f} s")


def _checked(block: np.ndarray) -> np.ndarray:
    peak = max(block.max(), -block.min())
    if not np.isfinite(peak):
        raise UnusableAudio("unreadable audio", "some samples are not numbers")
    if peak > MAX_SAMPLE:
        raise absurd_samples(peak)
    return block


def absurd_samples(peak: float) -> UnusableAudio:
    return UnusableAudio("unreadable audio", f"some samples reach {peak:.0e} times full scale")
