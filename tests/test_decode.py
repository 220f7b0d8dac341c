import numpy as np
import pytest
from helpers import DEFAULTS, changed, cough, encode

from medsound.audio import decode as decoding
from medsound.audio.decode import decode
from medsound.audio.recording import read_recording
from medsound.audio.resampling import resample


def tone(rate, hz=440, seconds=1.0):
    return 0.5 * np.sin(2 * np.pi * hz * np.arange(int(rate * seconds)) / rate)


def problem(path):
    return read_recording(path, DEFAULTS.segment).problem


@pytest.mark.parametrize(
    ("container", "codec", "rate", "channels"),
    [
        ("wav", "pcm_u8", 8000, 1),
        ("wav", "pcm_s16le", 44100, 2),
        ("wav", "pcm_s24le", 96000, 8),
        ("wav", "pcm_f64le", 192000, 1),
        ("wav", "pcm_mulaw", 8000, 1),
        ("aiff", "pcm_s16be", 22050, 1),
        ("flac", "flac", 50000, 2),
        ("mp3", "libmp3lame", 44100, 2),
        ("mp4", "aac", 48000, 1),
        ("caf", "alac", 44100, 1),
        ("webm", "libopus", 48000, 1),
        ("ogg", "libopus", 48000, 2),
    ],
)
def test_formats_are_judged_by_content(tmp_path, container, codec, rate, channels):
    path = encode(
        tmp_path / "sound.txt", np.tile(tone(rate), (channels, 1)), rate, codec, container
    )
    samples, found_rate = decode(path)
    assert (len(samples), found_rate) == (channels, rate)
    mono = resample(samples.mean(axis=0), rate, 16000)
    assert len(mono) == pytest.approx(16000, rel=0.06)
    assert abs(np.fft.rfft(mono[:16000], 16000)).argmax() == pytest.approx(440, abs=1)
    assert mono.std() == pytest.approx(0.5 / np.sqrt(2), rel=0.08)


def test_bad_files_get_a_reason(tmp_path):
    (tmp_path / "empty.wav").touch()
    (tmp_path / "junk.mp3").write_text("this is no audio\n" * 100)
    (tmp_path / "folder.wav").mkdir()
    encode(tmp_path / "zeros.wav", np.zeros(48000))
    encode(tmp_path / "offset.wav", np.full(48000, 0.3))
    encode(tmp_path / "nan.wav", np.full(48000, np.nan))
    encode(tmp_path / "blip.wav", tone(48000, seconds=0.01))
    expected = {
        "absent.wav": "file not found",
        "folder.wav": "file not found",
        "empty.wav": "empty file",
        "junk.mp3": "unreadable audio",
        "nan.wav": "unreadable audio",
        "zeros.wav": "silent",
        "offset.wav": "silent",
        "blip.wav": "too short",
    }
    assert {name: problem(tmp_path / name) for name in expected} == expected


def test_a_playlist_does_not_open_other_files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    encode(tmp_path / "real.wav", cough(0))
    (tmp_path / "list.wav").write_text("ffconcat version 1.0\nfile real.wav\n")
    assert problem(tmp_path / "list.wav") == "unreadable audio"


def test_tags_in_any_encoding_are_harmless(tmp_path):
    path = encode(tmp_path / "tagged.wav", cough(0))
    assert b"Lavf" in path.read_bytes()
    path.write_bytes(path.read_bytes().replace(b"Lavf", "Jörg".encode("latin-1"), 1))
    assert problem(path) == ""


def test_long_recordings_are_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(decoding, "MAX_DURATION_S", 1)
    assert problem(encode(tmp_path / "long.wav", tone(8000, seconds=2), 8000)) == "too long"


def test_opposite_channels_do_not_cancel(tmp_path):
    assert problem(encode(tmp_path / "wired.wav", [cough(0), -cough(0)])) == ""


def test_the_same_samples_have_one_digest_in_any_lossless_container(tmp_path):
    samples = np.round(cough(0) * 32767) / 32768
    wav = encode(tmp_path / "a.wav", samples, codec="pcm_s16le")
    flac = encode(tmp_path / "a.flac", samples, codec="flac", container="flac")
    first, second = (read_recording(path, DEFAULTS.segment) for path in (wav, flac))
    assert first.audio_digest == second.audio_digest
    assert first.file_digest != second.file_digest


def test_quality_figures(tmp_path):
    samples = np.concatenate([0.02 * tone(8000, 400), np.sign(tone(8000, 399))])
    settings = changed("segment", require_cough=False)
    quality = read_recording(encode(tmp_path / "a.wav", samples, 8000), settings).quality
    assert quality["duration_s"] == 2
    assert quality["clipped_share"] == pytest.approx(0.5, abs=0.001)
    assert quality["level_db"] == pytest.approx(0, abs=0.1)
    assert quality["noise_db"] == pytest.approx(20 * np.log10(0.01 / np.sqrt(2)), abs=0.1)


@pytest.mark.parametrize("name", ["record.hea", "record.dat"])
def test_a_wfdb_record_is_refused_with_advice(tmp_path, name):
    (tmp_path / "record.dat").write_bytes((tone(8000) * 32767).astype("<i2").tobytes())
    (tmp_path / "record.hea").write_text("record 1 8000 8000\nrecord.dat 16 32767/NU 16\n")
    found = read_recording(tmp_path / name, DEFAULTS.segment)
    assert found.problem == "unreadable audio"
    assert "WFDB record; convert it to WAV" in found.detail
    assert problem(encode(tmp_path / "record.wav", cough(0))) == ""


def test_eight_planes_are_read_in_order(tmp_path):
    channels = tone(48000) * np.linspace(0.2, 1, 8)[:, None]
    samples, _ = decode(encode(tmp_path / "a", channels, 48000, "wavpack", "wv", "s16p"))
    assert np.allclose(samples, channels, rtol=0, atol=1e-4)
