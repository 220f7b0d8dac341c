import pandas as pd
import pytest
from sheets import plain_rows, read, twice

from medsound.corpus.copies import joined_subjects
from medsound.corpus.stretches import spans
from medsound.errors import UserError

FILES = twice(f"clips/r{n:02d}.wav" for n in range(12))


@pytest.mark.parametrize(
    ("names", "starts", "ends"),
    [
        (("start", "end"), [0, 1.5], [1.5, 83.5]),
        (("Start (s)", "End (s)"), ["", "1,5"], ["1,5", "83,5"]),
        (("start_time", "end_time"), ["0:00", "0:01.5"], ["0:00:01,5", "1:23.5"]),
        (("onset_ms", "offset_ms"), [0, 1500], [1500, 83500]),
        (("begin", "stop"), ["0 s", "1500 ms"], ["1.5s", "83.5 sec"]),
    ],
)
def test_stretches_become_seconds(tmp_path, names, starts, ends):
    rows = plain_rows(path=FILES, **dict(zip(names, (starts * 12, ends * 12), strict=True)))
    found = read(tmp_path, rows).recordings
    assert spans(found) == [(0, 1.5), (1.5, 83.5)] * 12
    assert found["recording"].iloc[1] == "clips/r00.wav (1.5 to 83.5 s)"
    assert found["recording"].is_unique


def test_named_columns_and_rows_that_are_whole_files(tmp_path):
    rows = plain_rows(von=["", 2] * 12, bis=["", 3] * 12)
    assert spans(read(tmp_path, rows, start="von", end="bis").recordings) == [None, (2, 3)] * 12


@pytest.mark.parametrize(
    ("start", "end"),
    [
        ("2024-03-01", "2024-03-09"),
        ("09:30", "09:45"),
        ("14:05:10", "14:05:40"),
        (2019, 2021),
        (1700000000, 1700000030),
        ("home", "clinic"),
    ],
)
def test_other_starts_and_ends_are_ordinary_columns(tmp_path, start, end):
    found = read(tmp_path, plain_rows(start=[start] * 24, end=[end] * 24)).recordings
    assert spans(found) == [None] * 24
    assert set(found["table_start"]) == {str(start)}


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({"start": [0, 1500], "end": [1500, 3000]}, "seconds, milliseconds or samples"),
        ({"start_sample": [0, 800], "end_sample": [800, 1600]}, "count samples"),
        ({"start": ["14:05:10", "14:06:10"], "end": ["14:05:40", "14:06:40"]}, "times of day"),
        ({"start": [0, 2], "end": [1, 1.5]}, "Row 3 runs from '2' to '1.5'"),
        ({"start": [0, 2], "duration": [1, 1]}, "both a start and an end"),
        ({"start": [3, 3], "end": [14, 14]}, "something other than the audio"),
    ],
)
def test_unclear_stretches_are_refused_unless_switched_off(tmp_path, columns, message):
    rows = plain_rows(path=FILES, **{name: pair * 12 for name, pair in columns.items()})
    with pytest.raises(UserError, match=message):
        read(tmp_path, rows)
    assert spans(read(tmp_path, rows, start="none").recordings) == [None] * 24


def test_without_ids_a_file_is_one_person(tmp_path):
    rows = plain_rows(path=FILES, subject=None, start=[0, 1] * 12, end=[1, 2] * 12)
    assert read(tmp_path, rows, subject="none").recordings["subject"].tolist() == FILES


def test_people_whose_stretches_overlap_share_a_fold():
    rows = [
        ("dan", "a", "0", "5"),
        ("ben", "a", "1", "2"),
        ("cleo", "a", "4", "6"),
        ("eve", "a", "6", "7"),
        ("finn", "b", "", ""),
        ("anna", "b", "8", "9"),
    ]
    table = pd.DataFrame(rows, columns=["subject", "file", "start", "end"])
    quality = pd.DataFrame({"audio_digest": list("uvwxyz"), "file_digest": table["file"]})
    assert joined_subjects(table, quality).tolist() == ["ben", "ben", "ben", "eve", "anna", "anna"]
