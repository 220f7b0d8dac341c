"""A recording's sound and spectrogram, in files that any browser opens. Workers import this."""

import re
from pathlib import Path
from typing import Any, NamedTuple

import av
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from medsound.audio.decode import Stretch, Track, read_track, stand_in
from medsound.audio.opening import failures_as_reasons
from medsound.audio.resampling import resample
from medsound.errors import UnusableAudio

LONGEST_S = 60
LEAD_S = 2  # before the first segment of a longer recording
LOWEST_RATE, HIGHEST_RATE = 8000, 24000  # Browsers refuse a heart sound's 2,000 Hz.
PEAK, MOST_GAIN = 0.7, 100  # Quiet sound is made audible, but silence stays silent.
WIDTH, FRAME_S, RANGE_DB = 600, 0.016, 70
HEAD_BYTES = 64
_COMPRESSED = re.compile(
    rb"OggS.*(OpusHead|\x01vorbis)|\x1a\x45\xdf\xa3.*webm|\xff[\xe3\xf3\xfb]|ID3", re.DOTALL
)
_PLAIN_WAV = re.compile(rb"RIFF....WAVEfmt ....\x01\x00[\x01\x02]\x00(....)", re.DOTALL)
_FLAC = re.compile(rb"fLaC.{14}(...)", re.DOTALL)


class Source(NamedTuple):
    file: Path
    stretch: Stretch | None
    segments: list[tuple[float, float]]  # in seconds from the start of the file


def browser_plays(file: Path) -> bool:
    """Whether the file begins as one of the formats that every browser plays."""
    try:
        if not file.is_file():
            return False
        with file.open("rb") as opened:
            head = opened.read(HEAD_BYTES)
    except (OSError, ValueError):
        return False
    if wav := _PLAIN_WAV.match(head):
        return LOWEST_RATE <= int.from_bytes(wav[1], "little") <= 96000
    if flac := _FLAC.match(head):
        return LOWEST_RATE <= int.from_bytes(flac[1]) >> 4 <= 96000
    return bool(_COMPRESSED.match(head))


def prepare(task: tuple[Path, Source], rate: int, channel: int | None) -> dict[str, Any]:
    """Write `<stem>.flac` and `<stem>.png` of the sound as a study at `rate` hears it.

    Returns what the page says of them, or else the `problem` that leaves nothing to play.
    """
    stem, (file, stretch, segments) = task
    start_s, end_s = stretch or (0, None)
    start_s = start_s or 0
    if skips := bool(segments) and segments[0][1] > start_s + LONGEST_S:
        start_s = max(start_s, segments[0][0] - LEAD_S)
    span = (start_s, end_s) if start_s or end_s else None
    try:
        with failures_as_reasons():
            samples, own_rate, goes_on = read_track(file, _beginning, channel, span)
    except UnusableAudio as error:
        if error.reason == "no such channel":
            return prepare(task, rate, None)
        return {"problem": str(error)}
    rate = min(rate, own_rate, HIGHEST_RATE)
    length_s, samples = len(samples) / own_rate, resample(samples, own_rate, rate)
    samples = samples * (PEAK / max(abs(samples).max(initial=0), PEAK / MOST_GAIN))
    _write_picture(stem.with_suffix(".png"), spectrogram(samples, rate))
    played_rate = max(rate, LOWEST_RATE)
    _write_sound(stem.with_suffix(".flac"), resample(samples, rate, played_rate), played_rate)
    return {
        "media": stem.name,
        "from_s": start_s,
        "length_s": round(length_s, 3),
        "top_hz": rate // 2,
        "is_excerpt": goes_on or skips,
        "segments": [one for one in segments if one[0] < start_s + length_s],
    }


def spectrogram(samples: np.ndarray, rate: int) -> np.ndarray:
    """Grey values, darker for louder, with time to the right and frequency upwards."""
    size = max(128, 2 ** round(np.log2(FRAME_S * rate)))
    # Each column is the loudest of its frames, so that no click falls between two columns.
    per_column = max(1, round(2 * len(samples) / (size * WIDTH)))
    starts = np.linspace(0, len(samples), WIDTH * per_column).astype(int)
    frames = sliding_window_view(np.pad(samples, size // 2), size)[starts]
    heights = abs(np.fft.rfft(frames * np.hanning(size).astype(np.float32), norm="forward"))
    levels_db = 20 * np.log10(heights.reshape(WIDTH, per_column, -1).max(axis=1) + 1e-9)
    below_db = np.clip(max(levels_db.max(), -60) - levels_db, 0, RANGE_DB)
    # Thirty-two shades look the same as all, in a file of half the size.
    return np.ascontiguousarray((below_db.T[::-1] * (255 / RANGE_DB)).astype(np.uint8) | 7)


def _beginning(track: Track) -> tuple[np.ndarray, int, bool]:
    """The first mono samples, their rate, and whether there are more."""
    blocks, most = [], LONGEST_S * track.format.rate
    for block in track.blocks:
        rows = np.vstack([block, block.mean(axis=0)]) if len(block) > 1 else block
        row = stand_in(rows.std(axis=1)) if len(block) > 1 else None
        blocks.append(rows[-1 if row is None else row].copy())
        if sum(map(len, blocks)) > most:
            break
    samples = np.concatenate(blocks)
    return samples[:most] - samples[:most].mean(), track.format.rate, len(samples) > most


def _write_sound(path: Path, samples: np.ndarray, rate: int) -> None:
    pcm = np.int16(np.clip(np.append(samples, 0), -1, 1) * 32767)
    with av.open(str(path), "w", "flac", container_options={"fflags": "+bitexact"}) as container:
        stream = container.add_stream("flac", rate, {"compression_level": "0"}, layout="mono")
        assert isinstance(stream, av.AudioStream)
        frame = av.AudioFrame.from_ndarray(np.atleast_2d(pcm), format="s16", layout="mono")
        frame.sample_rate = rate
        container.mux([*stream.encode(frame), *stream.encode(None)])


def _write_picture(path: Path, grey: np.ndarray) -> None:
    encoder = av.CodecContext.create("png", "w")
    assert isinstance(encoder, av.VideoCodecContext)
    (encoder.height, encoder.width), encoder.pix_fmt = grey.shape, "gray"
    encoder.options, encoder.thread_count = {"compression_level": "1"}, 1
    packets = [*encoder.encode(av.VideoFrame.from_ndarray(grey, "gray")), *encoder.encode(None)]
    path.write_bytes(b"".join(map(bytes, packets)))
