"""Any audio file to mono samples, judged by its content and not by its name."""

from pathlib import Path
from typing import Any

import av
import numpy as np
import soxr

from medsound.errors import UnusableAudio

MAX_DURATION_S = 1800
MIN_SAMPLE_RATE = 2000
# Tags and cut-off last frames fail to decode in healthy files; more than this is damage.
MAX_BAD_PACKET_SHARE = 0.05
# Before version 19, PyAV refuses a file whose tags are not UTF-8 unless it is told otherwise.
ANY_TAGS: Any = {"metadata_errors": "ignore"} if int(av.__version__.split(".")[0]) < 19 else {}


def decode(path: Path) -> tuple[np.ndarray, int]:
    """Return float32 samples, shaped (channels, n) with full scale at 1, and their rate in Hz."""
    try:
        if not path.is_file():
            raise UnusableAudio("file not found")
        if path.stat().st_size == 0:
            raise UnusableAudio("empty file")
        # A bare descriptor hides the extension from FFmpeg; the whitelist keeps a playlist
        # from opening other files or addresses.
        with (
            path.open("rb") as named,
            open(named.fileno(), "rb", closefd=False) as nameless,
            av.open(nameless, "r", options={"protocol_whitelist": "none"}, **ANY_TAGS) as container,
        ):
            channels, rate = _read_stream(container)
    except (av.FFmpegError, OSError) as error:
        raise UnusableAudio("unreadable audio", error.strerror or "") from error
    if not np.isfinite(channels).all():
        raise UnusableAudio("unreadable audio", "some samples are not numbers")
    return channels, rate


def to_mono(channels: np.ndarray) -> np.ndarray:
    """The mean of the channels, or the loudest one where opposite polarities would cancel."""
    if len(channels) == 1:
        return channels[0]
    mean = channels.mean(axis=0)
    spreads = channels.std(axis=1)
    return channels[spreads.argmax()] if mean.std() < 0.1 * spreads.max() else mean


def resample(samples: np.ndarray, rate: int, target_rate: int) -> np.ndarray:
    return samples if rate == target_rate else soxr.resample(samples, rate, target_rate)


def _read_stream(container: av.container.InputContainer) -> tuple[np.ndarray, int]:
    if not container.streams.audio:
        raise UnusableAudio("unreadable audio", "the file holds no audio stream")
    stream = container.streams.audio[0]
    if stream.codec_context is None:
        raise UnusableAudio("unreadable audio", "unknown codec")
    _check_duration((container.duration or 0) / av.time_base)

    # The frames are queued and converted at once: a conversion for each costs more than decoding.
    queue, frames, bad_packets = av.AudioFifo(), 0, 0
    for packet in container.demux(stream):
        try:
            decoded = stream.decode(packet)
        except av.FFmpegError:
            bad_packets += 1
            continue
        for frame in decoded:
            frame.pts = None
            try:
                queue.write(frame)
            except ValueError as error:
                raise UnusableAudio("unreadable audio", "its format changes midway") from error
            frames += 1
            _check_duration(queue.samples / frame.sample_rate)  # browsers' headers give none
    if bad_packets > max(1, MAX_BAD_PACKET_SHARE * frames):
        raise UnusableAudio("unreadable audio", f"{bad_packets} damaged packets")
    whole = queue.read() if frames else None
    if whole is None:
        raise UnusableAudio("empty file", "it holds no samples")
    if (rate := whole.sample_rate) < MIN_SAMPLE_RATE:
        raise UnusableAudio("sample rate too low", f"{rate} Hz; the limit is {MIN_SAMPLE_RATE} Hz")
    return _as_floats(whole), rate


def _check_duration(seconds: float) -> None:
    if seconds > MAX_DURATION_S:
        raise UnusableAudio("too long", f"the limit is {MAX_DURATION_S // 60} minutes")


def _as_floats(frame: av.AudioFrame) -> np.ndarray:
    # PyAV cannot reach the planes of eight channels or more, so those are interleaved.
    planar = frame.layout.nb_channels < 8
    (floats,) = av.AudioResampler(format="fltp" if planar else "flt").resample(frame)
    samples = floats.to_ndarray()
    return samples if planar else samples.reshape(frame.samples, -1).T.copy()
