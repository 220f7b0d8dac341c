import numpy as np
import pytest
from helpers import encode

from medsound.audio.decode import decode
from medsound.errors import UnusableAudio


def tone(rate, channels=1):
    return np.tile(0.5 * np.sin(2 * np.pi * 440 * np.arange(rate) / rate), (channels, 1))


@pytest.mark.parametrize(
    ("magic", "rate", "speech_bytes", "noise_type"),
    [(b"#!AMR\n", 8000, 12, 8), (b"#!AMR-WB\n", 16000, 17, 9)],
)
def test_amr_keeps_its_pauses(tmp_path, magic, rate, speech_bytes, noise_type):
    speech = b"\x04" + np.random.default_rng(0).bytes(speech_bytes)
    pause = bytes([noise_type << 3 | 4]) + b"noise" + b"\x7c" * 7
    (path := tmp_path / "a").write_bytes(magic + speech * 10 + pause * 10 + speech * 10)
    samples, found_rate = decode(path)
    assert (samples.shape, found_rate) == ((1, 2 * rate), rate)
    assert samples[0, -rate // 5 :].any()


def test_aac_that_is_cut_anywhere_keeps_its_whole_frames(tmp_path):
    path = encode(tmp_path / "a", tone(44100), 44100, "aac", "adts")
    content, (whole, _) = path.read_bytes(), decode(path)
    starts = [0]
    for _ in range(21):
        starts.append(starts[-1] + (int.from_bytes(content[starts[-1] + 3 :][:3]) >> 5 & 0x1FFF))
    for extra in [*range(12), 60]:
        path.write_bytes(content[: starts[-1] + extra])
        assert np.array_equal(decode(path)[0][:, : 21 * 1024], whole[:, : 21 * 1024])


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize(
    ("codec", "container", "low_rate"),
    [("aac", "adts", 22050), ("libmp3lame", "mp3", 32000), ("libopus", "ogg", 48000)],
)
def test_a_format_that_changes_midway(tmp_path, codec, container, low_rate, order):
    parts = [
        encode(tmp_path / "part", tone(rate, channels), rate, codec, container).read_bytes()
        for rate, channels in [(low_rate, 1), (48000, 2)][::order]
    ]
    (path := tmp_path / "joined").write_bytes(b"".join(parts))
    samples, rate = decode(path)
    assert (len(samples), rate) == (2, 48000)
    assert samples.shape[1] / rate == pytest.approx(2.05, abs=0.07)
    for half in (samples[:, 12000:36000], samples[:, -36000:-12000]):
        assert abs(np.fft.rfft(half)).argmax(axis=1).tolist() == [220, 220]


def test_many_damaged_packets_are_refused(tmp_path):
    path = encode(tmp_path / "a", tone(44100), 44100, "aac", "mp4")
    content = bytearray(path.read_bytes())
    content[2000:5000] = b"\x01" * 3000
    path.write_bytes(content)
    with pytest.raises(UnusableAudio, match="damaged packets"):
        decode(path)
