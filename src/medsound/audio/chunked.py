"""Big-endian WAV (RIFX) and Kay's NSP, whose headers FFmpeg misreads.

Both are lists of tagged chunks that hold plain samples. This module finds the samples, and FFmpeg
still decodes them.
"""

import struct
from collections.abc import Iterator
from dataclasses import dataclass

import av
import numpy as np

from medsound.audio.opening import NamelessFile
from medsound.errors import UnusableAudio

# By the format tag and the bytes of a sample.
RIFX_CODECS = {
    (1, 1): "pcm_u8",
    (1, 2): "pcm_s16be",
    (1, 3): "pcm_s24be",
    (1, 4): "pcm_s32be",
    (3, 4): "pcm_f32be",
    (3, 8): "pcm_f64be",
    (6, 1): "pcm_alaw",
    (7, 1): "pcm_mulaw",
}
EXTENSIBLE = 0xFFFE
NSP_CHANNELS = [b"SDA_", b"SD_A", b"SD_B", *(b"SD_%d" % number for number in range(2, 9))]
FIRST_CHUNK = 12
MAX_CHUNKS = 1000
PACKET_BYTES = 2**18


@dataclass
class Chunked:
    """One track. Its channels are interleaved in one chunk, or have a chunk each."""

    file: NamelessFile
    chunks: list[range]  # the bytes that each takes in the file
    codec: str
    sample_bytes: int
    rate: int
    channel_counts: list[int]

    def __post_init__(self) -> None:
        if not 0 < self.rate < 2**31:
            raise UnusableAudio("unreadable audio", "its header is damaged")

    def frames(self, track: int, start_s: float) -> tuple[int, Iterator[av.AudioFrame]]:
        """The frames from `start_s` on, and the number of samples before them."""
        skipped = int(start_s * self.rate)
        return skipped, self._decode(skipped, self.channel_counts[track])

    def check_damage(self) -> None:
        """Plain samples cannot fail to decode."""

    def close(self) -> None:
        """Only the file is open, and its owner closes it."""

    def _decode(self, first: int, channels: int) -> Iterator[av.AudioFrame]:
        decoder = av.CodecContext.create(self.codec, "r")
        assert isinstance(decoder, av.AudioCodecContext)
        decoder.sample_rate, decoder.layout = self.rate, av.AudioLayout(f"{channels} channels")
        width = self.sample_bytes * channels // len(self.chunks)
        length, step = max(map(len, self.chunks)) // width, PACKET_BYTES // width
        for start in range(first, length, step):
            size = min(step, length - start) * width
            columns = []
            for chunk in self.chunks:
                part = chunk[start * width :][:size]
                content = self.file.read_at(part.start, len(part)).ljust(size, b"\0")
                columns.append(np.frombuffer(content, np.uint8).reshape(-1, width))
            yield from decoder.decode(av.Packet(np.hstack(columns).tobytes()))


def as_chunked(file: NamelessFile) -> Chunked | None:
    """The file's samples if it has one of the two formats."""
    magic = file.read_at(0, FIRST_CHUNK)
    try:
        if magic.startswith(b"RIFX") and magic.endswith(b"WAVE"):
            return _rifx(file)
        return _nsp(file) if magic.startswith(b"FORMDS16") else None
    except (KeyError, struct.error, ZeroDivisionError) as error:
        raise UnusableAudio("unreadable audio", "its header is damaged") from error


def _rifx(file: NamelessFile) -> Chunked:
    chunks = _chunks(file, ">")
    header = file.read_at(chunks[b"fmt "].start, 28)
    tag, channels, rate, _, frame_bytes = struct.unpack_from(">HHIIH", header)
    if tag == EXTENSIBLE:
        tag = max(struct.unpack_from(">HH", header, 24))  # Writers differ in which half holds it.
    sample_bytes = frame_bytes // channels
    if (codec := RIFX_CODECS.get((tag, sample_bytes))) is None:
        raise UnusableAudio("unreadable audio", "unknown codec")
    return Chunked(file, [chunks[b"data"]], codec, sample_bytes, rate, [channels])


def _nsp(file: NamelessFile) -> Chunked:
    chunks = _chunks(file, "<")
    header = chunks.get(b"HEDR") or chunks[b"HDR8"]
    (rate,) = struct.unpack("<20xI", file.read_at(header.start, 24))
    if separate := [chunks[tag] for tag in NSP_CHANNELS if chunks.get(tag)]:
        return Chunked(file, separate, "pcm_s16le", 2, rate, [len(separate)])
    return Chunked(file, [chunks[b"SDAB"]], "pcm_s16le", 2, rate, [2])


def _chunks(file: NamelessFile, byte_order: str) -> dict[bytes, range]:
    chunks: dict[bytes, range] = {}
    position = FIRST_CHUNK
    for _ in range(MAX_CHUNKS):
        if len(head := file.read_at(position, 8)) < 8:
            break
        tag, size = struct.unpack(f"{byte_order}4sI", head)
        chunks.setdefault(tag, range(position + 8, min(position + 8 + size, file.size)))
        position += 8 + size + size % 2
    return chunks
