import pytest

from medsound.corpus.layout import audio_paths
from medsound.errors import UserError


@pytest.fixture
def table(tmp_path):
    (tmp_path / "clips").mkdir()
    for name in ("t.csv", "clips/a.wav", "clips/a.txt", "clips/e\u0301.wav"):
        (tmp_path / name).touch()
    return tmp_path / "t.csv"


@pytest.mark.parametrize(
    "listed",
    ["clips\\a.wav", "clips/a", "Clips/A.WAV", "E:\\clips\\a.wav", "E:\\study\\clips\\a.wav"],
)
def test_a_file_is_found_as_its_author_meant(table, listed):
    assert (table.parent / "clips/a.wav").samefile(*audio_paths(table, "table", [listed]))


def test_accents_may_be_spelled_in_either_way(table):
    found = audio_paths(table, "table", ["clips/\u00e9.wav"])
    assert (table.parent / "clips/e\u0301.wav").samefile(*found)


@pytest.mark.parametrize("listed", ["a.wav", "other/a.wav", "clips/a.mp3"])
def test_a_namesake_elsewhere_is_never_taken(table, listed):
    assert audio_paths(table, "table", [listed]) == [str(table.parent / listed)]


def test_two_candidates_are_an_ambiguity(table):
    (table.parent / "clips/a.flac").touch()
    with pytest.raises(UserError, match=r"could be .*a\.flac or .*a\.wav"):
        audio_paths(table, "table", ["clips/a"])
