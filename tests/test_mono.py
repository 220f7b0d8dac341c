import hashlib

import av
import numpy as np
import pytest
from helpers import cough, encode

from medsound.audio import decode as decoding
from medsound.audio import mono
from medsound.audio.decode import decode
from medsound.audio.mono import read_mono, read_samples
from medsound.audio.resampling import resample
from medsound.errors import UnusableAudio

RATE = 48000
SOUND = cough(0).astype(np.float32)
HUM = (0.3 * np.sin(2 * np.pi * 120 * np.arange(len(SOUND)) / RATE)).astype(np.float32)


def centred(samples):
    return samples - samples.mean()


@pytest.fixture(params=["kept", "read twice"])
def any_length(request, monkeypatch):
    """Makes a short file take the road of a long one too."""
    if request.param == "read twice":
        monkeypatch.setattr(decoding, "BLOCK_VALUES", 30000)
        monkeypatch.setattr(mono, "KEPT_VALUES", 60000)


@pytest.mark.parametrize(
    ("channels", "used"),
    [([SOUND + 0.1], [0]), ([SOUND, HUM + 0.1], [0, 1]), ([SOUND, -1.05 * SOUND], [1])],
)
def test_mix_with_the_offset_equals_the_whole_file_mixed(tmp_path, any_length, channels, used):
    path = encode(tmp_path / "a.wav", channels)
    expected = decode(path)[0][used].mean(axis=0)
    found = read_mono(path, 22050, "mix", None, keep_offset=True)
    assert np.allclose(found.samples, resample(expected, RATE, 22050), rtol=0, atol=1e-6)
    assert found.digest == hashlib.sha256(expected.data).hexdigest()[:32]


def test_different_channels_need_a_choice(tmp_path, any_length):
    path = encode(tmp_path / "a.wav", [HUM, SOUND])
    with pytest.raises(UnusableAudio, match=r"channels differ.*segment\.channel"):
        read_samples(path, RATE)
    for channel, expected in {1: HUM, 2: SOUND, "mix": (HUM + SOUND) / 2}.items():
        assert np.allclose(read_samples(path, RATE, channel), centred(expected), atol=1e-6)
    with pytest.raises(UnusableAudio, match="no such channel: the file has 2"):
        read_samples(path, RATE, 3)


def test_a_dead_channel_is_mixed(tmp_path, any_length):
    hiss = np.random.default_rng(0).normal(0, 1e-4, len(SOUND))
    found = read_samples(encode(tmp_path / "a.wav", [hiss, SOUND]), RATE)
    assert np.allclose(found, centred(SOUND + hiss) / 2, atol=1e-6)


def test_a_mono_file_serves_for_any_channel(tmp_path):
    found = read_samples(encode(tmp_path / "a.wav", SOUND), RATE, 2)
    assert np.allclose(found, centred(SOUND), atol=1e-6)


def test_channels_count_through_all_tracks(tmp_path):
    path, tracks = tmp_path / "a.mkv", {"stereo": [HUM, HUM / 2], "mono": [SOUND]}
    with av.open(str(path), "w") as output:
        streams = [output.add_stream("pcm_f32le", RATE, layout=layout) for layout in tracks]
        for stream, (layout, channels) in zip(streams, tracks.items(), strict=True):
            frame = av.AudioFrame.from_ndarray(np.array(channels), format="fltp", layout=layout)
            frame.sample_rate = RATE
            output.mux([*stream.encode(frame), *stream.encode(None)])
    with pytest.raises(UnusableAudio, match=r"channels differ.*2 audio tracks.*segment\.channel"):
        read_samples(path, RATE)
    for channel, expected in {2: HUM / 2, 3: SOUND, "mix": 0.75 * HUM}.items():
        assert np.allclose(read_samples(path, RATE, channel), centred(expected), atol=1e-6)
    with pytest.raises(UnusableAudio, match="no such channel: the file has 3"):
        read_samples(path, RATE, 4)


@pytest.mark.parametrize("span", [(0.7, 1.3), (None, 0.5), (1.0, None)])
@pytest.mark.parametrize(
    ("codec", "container"),
    [("pcm_s24le", "wav"), ("pcm_s16be", "aiff"), ("flac", "flac"), ("libmp3lame", "mp3")],
)
def test_a_stretch_is_exactly_that_part(tmp_path, any_length, codec, container, span):
    path = encode(tmp_path / "a", SOUND, RATE, codec, container)
    part = slice(*(None if seconds is None else round(seconds * RATE) for seconds in span))
    found = read_mono(path, RATE, None, span, keep_offset=True)
    assert np.array_equal(found.samples, decode(path)[0][0, part])
    for outside in [(60, 61), (60, None), (1, 60), (-1, 1), (float("nan"), 1)]:
        with pytest.raises(UnusableAudio, match="stretch outside the file"):
            read_samples(path, RATE, span=outside)
