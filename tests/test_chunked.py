import struct

import numpy as np
import pytest

from medsound.audio.decode import decode, read_track
from medsound.errors import UnusableAudio

RATE = 8000
A, B = np.random.default_rng(0).integers(-20000, 20000, (2, 150_001))


def chunks(order, *parts):
    return b"".join(
        tag + struct.pack(f"{order}I", len(data)) + data + b"\0" * (len(data) % 2)
        for tag, data in parts
    )


def rifx(path, data, tag, bits, channels=2, extensible=False):
    width = channels * bits // 8
    form = struct.pack(
        ">HHIIHH", 0xFFFE if extensible else tag, channels, RATE, RATE * width, width, bits
    )
    form += struct.pack(">HHIH14x", 22, bits, 3, tag) if extensible else b""
    body = b"WAVE" + chunks(">", (b"fmt ", form), (b"JUNK", b"odd"), (b"data", data))
    path.write_bytes(b"RIFX" + struct.pack(">I", len(body)) + body)
    return path


def nsp(path, *parts):
    head = b"Jan  1 00:00:00 2000" + struct.pack("<IIHH", RATE, len(A), 1, 1)
    sound = [(tag, samples.astype("<i2").tobytes()) for tag, samples in parts]
    body = chunks("<", (b"HEDR", head), *sound, (b"NOTE", b"a remark."))
    path.write_bytes(b"FORMDS16" + struct.pack("<I", len(body)) + body)
    return path


@pytest.mark.parametrize("extensible", [False, True])
@pytest.mark.parametrize(("tag", "bits"), [(1, 16), (1, 24), (1, 32), (3, 32), (3, 64)])
def test_big_endian_wav(tmp_path, tag, bits, extensible):
    values = np.column_stack([A, B]).ravel()
    if tag == 3:
        data = (values / 2**15).astype(f">f{bits // 8}")
    else:
        data = (values << 16).astype(">i4").view(np.uint8).reshape(-1, 4)[:, : bits // 8]
    samples, rate = decode(rifx(tmp_path / "a", data.tobytes(), tag, bits, extensible=extensible))
    assert rate == RATE
    assert np.array_equal(samples * 2**15, [A, B])


@pytest.mark.parametrize(
    ("parts", "expected"),
    [
        ([(b"SDA_", A)], [A]),
        ([(b"SD_B", B)], [B]),
        ([(b"SDA_", A), (b"SD_B", B)], [A, B]),
        ([(b"SD_B", B), (b"SDA_", A)], [A, B]),
        ([(b"SDAB", np.column_stack([A, B]))], [A, B]),
    ],
)
def test_nsp(tmp_path, parts, expected):
    samples, rate = decode(nsp(tmp_path / "a", *parts))
    assert rate == RATE
    assert np.array_equal(samples * 2**15, expected)


def test_a_stretch_of_one_channel(tmp_path):
    path = nsp(tmp_path / "a", (b"SDA_", A), (b"SD_B", B))
    found = read_track(path, lambda track: np.hstack(list(track.blocks)), 2, (1.5, 2))
    assert np.array_equal(found * 2**15, [B[12000:16000]])


@pytest.mark.parametrize(
    ("tag", "channels", "detail"),
    [(2, 1, "unknown codec"), (1, 0, "header is damaged"), (1, 9000, "more than 64 channels")],
)
def test_impossible_headers_get_a_reason(tmp_path, tag, channels, detail):
    with pytest.raises(UnusableAudio, match=detail):
        decode(rifx(tmp_path / "a", bytes(100), tag, 16, channels))


@pytest.mark.parametrize("rate", [0, 2**32 - 1])
def test_an_impossible_rate_gets_a_reason(tmp_path, rate):
    path = nsp(tmp_path / "a", (b"SDA_", A))
    path.write_bytes(path.read_bytes().replace(struct.pack("<I", RATE), struct.pack("<I", rate), 1))
    with pytest.raises(UnusableAudio, match="header is damaged"):
        decode(path)
