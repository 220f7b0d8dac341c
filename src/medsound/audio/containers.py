"""The audio tracks of a file that FFmpeg reads, and what to do about packets that it cannot."""

import errno
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain
from typing import Any

import av
import numpy as np

from medsound.audio.opening import NamelessFile
from medsound.errors import UnusableAudio

# Tags and cut-off last frames fail to decode in healthy files; more than this is damage.
MAX_BAD_PACKET_SHARE = 0.05
# Before version 19, PyAV refuses a file whose tags are not UTF-8 unless it is told otherwise.
ANY_TAGS: Any = {"metadata_errors": "ignore"} if int(av.__version__.split(".")[0]) < 19 else {}
# In a pause AMR sends frames of these types, with a noise level or nothing, in place of speech.
AMR_PAUSE_TYPES = {"amr_nb": (8, 9, 10, 11, 15), "amr_wb": (9, 14, 15)}
AMR_FRAME_S = 0.02
MAX_CUT_PACKET_BYTES = 2**13
OGG_FIRST_PAGE = b"OggS\x00\x02"
MAX_OGG_PAGE_BYTES = 2**16


class Container:
    """`channel_counts` has an entry for each audio track that can be decoded."""

    def __init__(self, file: NamelessFile) -> None:
        self.file = file
        self.good_frames = self.bad_packets = 0
        self._open()
        self.channel_counts = [stream.channels for stream in self.streams]

    def frames(self, track: int, start_s: float) -> tuple[int, Iterator[av.AudioFrame]]:
        """The frames from `start_s` or earlier on, and the number of samples before them."""
        stream = self.streams[track]
        frames = self._decode(track)
        # Only lossless audio with a sample count in its time stamps can be entered exactly.
        exact = self.container.format.name in ("wav", "w64", "aiff", "flac")
        if not (start_s and exact and stream.name.startswith(("pcm_", "flac"))):
            return 0, frames
        assert stream.time_base
        origin = stream.start_time or 0
        with suppress(av.error.PermissionError):  # FFmpeg's answer to a time beyond the end
            self.container.seek(origin + int(start_s / stream.time_base), stream=stream)
        if (first := next(frames, None)) is None:
            return 0, frames
        skipped_s = ((first.pts or 0) - origin) * stream.time_base
        return round(skipped_s * first.sample_rate), chain([first], frames)

    def check_damage(self) -> None:
        if self.bad_packets > max(1, MAX_BAD_PACKET_SHARE * self.good_frames):
            raise UnusableAudio("unreadable audio", f"{self.bad_packets} damaged packets")

    def close(self) -> None:
        self.container.close()

    def _open(self) -> None:
        self.file.seek(0)
        # The whitelist keeps a playlist from opening other files or addresses.
        self.container = av.open(self.file, "r", options={"protocol_whitelist": "none"}, **ANY_TAGS)
        audio = self.container.streams.audio
        if not audio or audio[0].codec_context is None:
            self.close()
            detail = "unknown codec" if audio else "the file holds no audio stream"
            raise UnusableAudio("unreadable audio", detail)
        self.streams = [stream for stream in audio if stream.codec_context is not None]

    def _decode(self, track: int) -> Iterator[av.AudioFrame]:
        while True:
            stream, packet = self.streams[track], None
            try:
                for packet in self.container.demux(stream):
                    try:
                        frames = stream.decode(packet)
                    except MemoryError:
                        raise
                    except av.FFmpegError:
                        frames = _pause(stream, packet)
                        self.bad_packets += not frames
                    self.good_frames += len(frames)
                    yield from frames
                return
            except av.FFmpegError as error:
                if packet is None or packet.pos is None or isinstance(error, MemoryError):
                    raise
                next_part = self._next_ogg_part(packet.pos)
                if not next_part and not self._was_cut(packet.pos + packet.size, error):
                    raise
            yield from stream.decode(None)  # the samples that the decoder still holds
            if not next_part:
                return
            self.close()
            self.file.origin += next_part
            self._open()
            if len(self.streams) != len(self.channel_counts):
                raise UnusableAudio("unreadable audio", "its tracks change midway")

    def _was_cut(self, position: int, error: av.FFmpegError) -> bool:
        """Whether an error after the byte `position` means only that the last packet is cut."""
        bad_data = error.errno == errno.EIO or isinstance(error, av.InvalidDataError)
        return bad_data and self.file.size - self.file.origin - position < MAX_CUT_PACKET_BYTES

    def _next_ogg_part(self, position: int) -> int:
        """Where another Ogg file follows, or 0. FFmpeg stops at one that has another format."""
        if self.container.format.name != "ogg":
            return 0
        found = self.file.read_at(position, 2 * MAX_OGG_PAGE_BYTES).find(OGG_FIRST_PAGE, 1)
        return position + found if found > 0 else 0


def _pause(stream: av.AudioStream, packet: av.Packet) -> list[av.AudioFrame]:
    """The silence that an undecodable packet stands for, if it marks a pause in AMR."""
    pause_types = AMR_PAUSE_TYPES.get(stream.codec.canonical_name, ())
    if not packet.size or bytes(packet)[0] >> 3 & 15 not in pause_types:
        return []
    silence = np.zeros((1, round(AMR_FRAME_S * stream.rate)), np.float32)
    frame = av.AudioFrame.from_ndarray(silence, format="fltp", layout="mono")
    frame.sample_rate = stream.rate
    return [frame]
