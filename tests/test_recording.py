import json
import struct
import sys
import wave

import av
import numpy as np
import pytest
from helpers import DEFAULTS, ROOT, changed, command, cough, encode

from medsound.audio import decode as decoding
from medsound.audio.recording import read_recording

RATE = 48000
SETTINGS = {
    "cough": DEFAULTS.segment,
    "hysteresis": changed("segment", method="hysteresis"),
    "voice": changed("segment", method="whole", sample_rate=50000, margin_s=0, require_cough=False),
}


def assert_same_segments(found, expected, atol=1e-6):
    assert found.problem == expected.problem == ""
    for ours, theirs in zip(found.segments, expected.segments, strict=True):
        assert np.allclose(ours, theirs, rtol=0, atol=atol)


@pytest.mark.parametrize("offsets", [[0.005], [-0.16], [0.16, -0.05]])
@pytest.mark.parametrize("name", SETTINGS)
def test_an_offset_changes_nothing(tmp_path, name, offsets):
    sound = cough(0)
    sound = sound[np.argmax(abs(sound) > 0.05) :]  # so that a segment takes in the file's edge
    plain, shifted = (
        read_recording(encode(tmp_path / "a.wav", sound + np.c_[added]), SETTINGS[name])
        for added in (np.zeros(len(offsets)), offsets)
    )
    assert shifted.events_s == plain.events_s
    assert_same_segments(shifted, plain)


def test_the_offset_can_be_kept(tmp_path):
    found = read_recording(
        encode(tmp_path / "a.wav", cough(0) + 0.1), DEFAULTS.segment, as_format_1=True
    )
    assert np.median(found.segments[0]) == pytest.approx(0.1, abs=0.005)


def test_a_stretch_of_a_long_file_is_a_recording_of_its_own(tmp_path, monkeypatch):
    monkeypatch.setattr(decoding, "MAX_DURATION_S", 12)
    sound = cough(0)
    alone = read_recording(encode(tmp_path / "a.wav", sound), DEFAULTS.segment)
    path = encode(tmp_path / "b.wav", np.concatenate([np.resize(cough(1), 13 * RATE), sound]))
    assert read_recording(path, DEFAULTS.segment).problem == "too long"
    found = read_recording(path, DEFAULTS.segment, (13, None))
    assert_same_segments(found, alone)
    assert (found.audio_digest, found.quality) == (alone.audio_digest, alone.quality)
    assert np.allclose(found.events_s, np.add(alone.events_s, 13))


@pytest.mark.parametrize("value", [3e38, -3e38, 1e15, 1e6, np.inf])
def test_absurd_samples_get_a_reason(tmp_path, value):
    sound = cough(0)
    sound[5000:5003] = value
    found = read_recording(encode(tmp_path / "a.wav", sound), DEFAULTS.segment)
    assert (found.problem, found.passing) == ("unreadable audio", False)
    assert found.detail.startswith("some samples")


@pytest.mark.parametrize("scale", [2**15, 2**31])
def test_floats_that_are_scaled_like_integers_work(tmp_path, scale):
    plain, scaled = (
        read_recording(encode(tmp_path / "a.wav", cough(0) * gain), DEFAULTS.segment)
        for gain in (1, scale)
    )
    scaled.segments = [segment / scale for segment in scaled.segments]
    assert_same_segments(scaled, plain)


def write_long_wav(path, rate, channels, minutes):
    """Coughs at the start and at the end. The silence between them takes no room on the disk."""
    pcm = np.repeat(cough(0) * 32767, channels * rate // RATE).astype("<i2").tobytes()
    with wave.open(str(path), "wb") as file:
        file.setparams((channels, 2, rate, 0, "NONE", ""))
        file.writeframes(pcm)
    size = minutes * 60 * rate * channels * 2
    with path.open("r+b") as file:
        file.seek(40)
        file.write(struct.pack("<I", size))
        file.seek(44 + size - len(pcm))
        file.write(pcm)
    return path


def write_eight_channel_flac(path):
    with av.open(str(path), "w") as output:
        stream = output.add_stream("flac", 96000, layout="7.1")
        for second in range(240):
            sound = np.resize(cough(0), 96000) if second == 1 else np.zeros(96000)
            pcm = np.repeat((sound * 32767).astype(np.int16), 8)[None]
            frame = av.AudioFrame.from_ndarray(pcm, format="s16", layout="7.1")
            frame.sample_rate = 96000
            output.mux(stream.encode(frame))
        output.mux(stream.encode(None))
    return path


def read_under_a_cap(path, settings):
    """The problem, length and number of segments, from a process that may allocate 600 MB."""
    script = f"""
import json, resource
resource.setrlimit(resource.RLIMIT_DATA, (600_000_000, 600_000_000))
from pathlib import Path
from medsound.audio.recording import read_recording
from medsound.config.schema import Segment
found = read_recording(Path({str(path)!r}), {settings!r})
print(json.dumps([found.problem, found.quality.get("duration_s"), len(found.segments)]))
"""
    done = command(sys.executable, "-c", script, cwd=ROOT, OPENBLAS_NUM_THREADS="1")
    return json.loads(done.stdout)


@pytest.mark.parametrize("name", SETTINGS)
def test_29_minutes_of_stereo_fit_in_600_mb(tmp_path, name):
    path = write_long_wav(tmp_path / "a.wav", RATE, 2, 29)
    problem, duration_s, segments = read_under_a_cap(path, SETTINGS[name])
    assert (problem, duration_s) == ("", 29 * 60)
    assert segments >= 1


def test_high_rates_and_many_channels_fit_in_600_mb(tmp_path):
    flac = write_eight_channel_flac(tmp_path / "a.flac")
    assert read_under_a_cap(flac, SETTINGS["voice"]) == ["", 240, 1]
    wav = write_long_wav(tmp_path / "a.wav", 192000, 1, 10)
    assert read_under_a_cap(wav, SETTINGS["voice"]) == ["", 600, 1]


@pytest.mark.parametrize(
    ("rate", "channels", "problem"),
    [
        (1, 1, "sample rate too low"),
        (2_000_000_000, 1, "sample rate too high"),
        (48000, 500, "unreadable audio"),
        (8000, 30000, "unreadable audio"),
    ],
)
def test_absurd_headers_get_a_reason(tmp_path, rate, channels, problem):
    with wave.open(str(tmp_path / "a.wav"), "wb") as file:
        file.setparams((channels, 2, rate, 0, "NONE", ""))
        file.writeframes(np.random.default_rng(0).bytes(120000))
    assert read_under_a_cap(tmp_path / "a.wav", SETTINGS["voice"]) == [problem, None, 0]
