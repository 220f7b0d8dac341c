"""Data as it comes: folders, files found at any depth, and several tables."""

import os
from pathlib import Path

import helpers
import pytest
from helpers import run_stages
from sheets import data_of, workbook

from medsound.corpus import table
from medsound.corpus.layout import audio_paths
from medsound.corpus.listing import Listing, list_files
from medsound.corpus.patterns import PathPattern
from medsound.errors import UserError
from medsound.tables import read_csv

HEART = [
    "data.tables=training-{site}/REFERENCE.csv",
    "data.header=[path, label]",
    "data.labels={1: abnormal, -1: normal}",
    "data.columns.subject=none",
]


def write(folder, *empty, tables=None):
    for name, content in (dict.fromkeys(empty, "") | (tables or {})).items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder


def select(location, **params):
    return table.select(location, data_of(**params))


def rows(selection, *columns):
    return selection.recordings[list(columns)].to_numpy().tolist()


def reasons(selection):
    return dict(selection.excluded()[["recording", "reason"]].to_numpy().tolist())


@pytest.mark.parametrize(
    ("pattern", "path", "values"),
    [
        ("{a}/{b}_{c}.wav", "ill/p1_cough.WAV", ["ill", "p1", "cough"]),
        ("{a}\\{b}.wav", "ill/p1.wav", ["ill", "p1"]),
        ("{a}_*.wav", "101_1b1_Al.wav", ["101"]),
        ("*_{a}.wav", "101_1b1_Al.wav", ["Al"]),
        ("**/{a}.wav", "x/y/p1.wav", ["p1"]),
        ("{a}_{b:a|i|u}.wav", "p_1_a.wav", ["p_1", "a"]),
        (r"{a:\d{3}}{b}.wav", "001cough.wav", ["001", "cough"]),
        ("{a}/{a}_{b}.wav", "p_1/p_1_a.wav", ["p_1", "a"]),
        ("{a}/{a}.wav", "p1/p2.wav", None),
        ("{a}.wav", "ill/p1.wav", None),
        ("(x) {a}.wav", "(x) 1.wav", ["1"]),
    ],
)
def test_a_pattern_reads_columns(pattern, path, values):
    found = PathPattern(pattern, "data.pattern").read(path)
    assert (found and list(found.values())) == values


@pytest.mark.parametrize(
    ("pattern", "message"),
    [
        ("{subject}_{sound}.wav", "could be 'p' or 'p_1'"),
        ("{subject_{sound}.wav", "must hold a name"),
        ("{subject:(}.wav", "no valid regular expression"),
    ],
)
def test_an_unclear_pattern_is_refused(pattern, message):
    with pytest.raises(UserError, match=message):
        PathPattern(pattern, "data.pattern").read("p_1_a.wav")


@pytest.mark.parametrize("suffix", ["", ".*", ".wav"])
def test_a_folder_is_read_by_its_pattern_and_every_file_is_accounted_for(tmp_path, suffix):
    write(tmp_path, "ill/p1_a.wav", "well/p2_i.wav", "well/x.wav", "well/p2_i.txt", "r.hea")
    write(tmp_path, "ill/._p1_a.wav", "study/dvc.yaml", "study/stages/run", "study/artifacts/a.wav")
    found = select(tmp_path, pattern="{label}/{subject}_{sound}" + suffix)
    assert rows(found, "file", "label", "subject", "sound") == [
        ["ill/p1_a.wav", "ill", "p1", "a"],
        ["well/p2_i.wav", "well", "p2", "i"],
    ]
    assert reasons(found) == {
        "r.hea": "a WFDB record, to be converted to WAV",
        "well/p2_i.txt": "not an audio file",
        "well/x.wav": "does not match data.pattern",
    }


def test_class_folders_need_no_pattern(tmp_path):
    found = select(write(tmp_path, "ill/1.wav", "well/old/1.mp3", "2.wav"), subject="none")
    assert rows(found, "file", "label") == [["ill/1.wav", "ill"], ["well/old/1.mp3", "well"]]
    assert list(reasons(found)) == ["2.wav"]


def test_linked_folders_are_listed_and_loops_are_not(tmp_path):
    write(tmp_path, "elsewhere/a.wav", "data/b.wav")
    (tmp_path / "data/ill").symlink_to(tmp_path / "elsewhere")
    (tmp_path / "data/loop").symlink_to(tmp_path / "data")
    assert list_files(tmp_path / "data") == ["b.wav", "ill/a.wav"]


@pytest.mark.parametrize(
    ("files", "params", "message"),
    [
        (["a.wav", "t.csv"], {}, "not in a folder for each class.*data.tables: 't.csv'"),
        (["a.wav"], {"pattern": "{label}/*.wav"}, "No path matches.*'a.wav'"),
        (["ill/a.hea", "ill/a.dat"], {}, "WFDB"),
        ([], {}, "no audio file"),
        (["ill/a.wav"], {"audio": "ill"}, "data.tables names no table"),
        (["ill/t.csv"], {"tables": ["*/u.csv"]}, "no such table.*ill/t.csv"),
    ],
)
def test_a_folder_that_cannot_be_read_says_why(tmp_path, files, params, message):
    with pytest.raises(UserError, match=message):
        select(write(tmp_path, *files), **params)


def test_a_pattern_reads_a_tables_paths_too(tmp_path):
    write(tmp_path, tables={"t.csv": "path,label\np1-a.wav,ill\nodd.wav,ill\n"})
    found = select(tmp_path / "t.csv", pattern="{subject}-{sound}")
    assert rows(found, "subject", "sound") == [["p1", "a"]]
    assert reasons(found) == {"odd.wav": "does not match data.pattern"}


def search(folder, files, listed):
    """The file under `audio` that a study would read for each listed path, or None."""
    lines = [f"{path},ill,{number}" for number, path in enumerate(listed)]
    write(folder / "audio", *files)
    write(folder, tables={"meta/t.csv": "\n".join(["path,label,subject", *lines])})
    found = select(folder / "meta/t.csv", audio="../audio").recordings.sort_values("subject")
    paths = audio_paths(folder / "meta/t.csv", "table", found["file"])
    return [os.path.relpath(p, folder / "audio") if os.path.isfile(p) else None for p in paths]


@pytest.mark.parametrize(
    "listed",
    [
        ["a.wav", "b.flac"],
        ["A", "p2/B"],
        ["D:\\rec\\a.wav", "D:\\rec\\b.flac"],
        ["/Users/kim/p1/a.wav", "/Users/kim/p2/b.flac"],
        ["/Users/kim/2019/p1/a.wav", "E:\\p2\\b.flac"],
        ["audio/2019/p1/a.wav", "audio/p2/b.flac"],
    ],
)
def test_files_are_found_as_a_table_names_them(tmp_path, listed):
    files = ["2019/p1/a.wav", "p2/b.flac"]
    assert search(tmp_path, [*files, "p2/b.txt"], listed) == files


@pytest.mark.parametrize(
    ("files", "listed"),
    [
        (["p1/a.wav", "p3/a.wav"], ["p1/a.wav", "p2/a.wav"]),
        (["p1/a.wav", "a.wav"], ["p1/a.wav", "p2/a.wav"]),
        (["x/p1/a.wav", "x/p3/a.wav"], ["C:/s/p1/a.wav", "C:/s/p2/a.wav"]),
        (["visit1/a.wav", "visit2/b.wav"], ["visit1/a.wav", "visit1/b.wav"]),
    ],
)
def test_another_persons_namesake_is_not_taken(tmp_path, files, listed):
    assert search(tmp_path, files, listed) == [files[0], None]


@pytest.mark.parametrize(
    ("files", "listed", "message"),
    [
        (["x/a.wav", "y/a.wav"], ["a.wav"], "could be x/a.wav or y/a.wav"),
        (["a.wav", "a.mp3"], ["a"], "could be a.mp3 or a.wav"),
        (["a.wav"], ["C:/p1/a.wav", "C:/p2/a.wav"], "Both 'C:/p1/a.wav'.*'C:/p2/a.wav'"),
        (["p1/a.wav"], ["a.wav", "p1/a.wav"], "another person's"),
    ],
)
def test_an_ambiguity_is_named(tmp_path, files, listed, message):
    with pytest.raises(UserError, match=message):
        search(tmp_path, files, listed)


def test_stacked_tables_keep_their_own_files_and_their_folders_name(tmp_path):
    tables = {"a/t.csv": "path,label,age\n1,ill,40\n2,ill,50", "b/t.csv": "Label;Path\nwell;1"}
    write(tmp_path, "a/1.wav", "b/1.wav", "b/2.wav", tables=tables)
    found = select(tmp_path, tables=["{site}/t.csv"])
    assert rows(found, "file", "site", "age") == [
        ["a/1.wav", "a", "40"],
        ["a/2", "a", "50"],
        ["b/1.wav", "b", ""],
    ]
    assert "Audio files that no row names: 1, such as 'b/2.wav'." in found.notes
    assert "The column 'age' is absent from 'b/t.csv'." in found.notes
    lists = (["a/t.csv", "b/t.csv"], ["b/t.csv", "a/t.csv"])
    first, second = (select(tmp_path, tables=names).recordings for names in lists)
    assert first.equals(second)


def test_stacked_tables_find_their_audio_in_folders_of_their_name(tmp_path):
    tables = {"ill.csv": "path,age\n1,40\n2,50", "well.csv": "path,age\n1,60"}
    write(tmp_path, "wav/ill/x/1.wav", "wav/well/1.wav", "wav/well/2.wav", tables=tables)
    found = select(tmp_path, tables=["{label}.csv"], audio="wav")
    paths = audio_paths(tmp_path, "table", found.recordings["file"])
    assert [os.path.relpath(p, tmp_path) for p in paths if os.path.isfile(p)] == [
        "wav/ill/x/1.wav",
        "wav/well/1.wav",
    ]


def test_a_message_names_the_table_of_its_row(tmp_path):
    write(tmp_path, tables={"a/t.csv": "path,label,site\n1.wav,ill,b"})
    with pytest.raises(UserError, match=r"'site' is 'b' in row 2, but 'a' by the path a/t\.csv"):
        select(tmp_path, tables=["{site}/t.csv"])


@pytest.mark.parametrize(
    "content",
    [
        "a.wav,1\nb.wav,-1\n",
        "a.wav;1;\r\n\r\nb.wav;-1.0;\r\n",
        "\ufeffa.wav  1\nb.wav  \u22121\n",
        "Path\tLabel\na.wav\t1\nb.wav\t-1\n",
        "file,diagnosis\na.wav,1\nb.wav,-1\n",
        "The reference labels\na.wav,1\nb.wav,-1\n",
        workbook([[None, "a.wav", 1], [None, "b.wav", -1]]),
    ],
    ids=range(7),
)
def test_a_table_without_a_header_gets_names_for_its_columns_and_labels(tmp_path, content):
    write(tmp_path, tables={"t": content})
    found = select(tmp_path / "t", header=["path", "label"], labels={"1": "ill", "-1": "well"})
    assert rows(found, "file", "label") == [["a.wav", "ill"], ["b.wav", "well"]]


@pytest.mark.parametrize(
    ("params", "message"),
    [
        ({}, "without a header needs data.header"),
        ({"header": ["path", "label"]}, "names 2 columns, but a row has: a.wav, 1, 40"),
        ({"header": ["file", "label", "age"]}, "must name the column 'path'"),
        ({"header": ["path", "label", "age"], "labels": {"2": "x"}}, "data.labels is '2'"),
    ],
)
def test_names_that_do_not_fit_are_refused(tmp_path, params, message):
    with pytest.raises(UserError, match=message):
        select(write(tmp_path, tables={"t.csv": "a.wav,1,40\n"}) / "t.csv", **params)


def test_labels_are_merged_before_classes_are_chosen(tmp_path):
    write(tmp_path, "Polyp/1.wav", "cyst/1.wav", "healthy/1.wav", "unsure/1.wav")
    labels = {"polyp": "ill", "cyst": "ill"}
    found = select(tmp_path, labels=labels, classes=["ill", "healthy"])
    assert rows(found, "label") == [["ill"], ["ill"], ["healthy"]]


def test_labels_that_dvc_could_not_sort_are_refused(tmp_path):
    with pytest.raises(UserError, match='in quotes, as in "1"'):
        helpers.init(tmp_path / "study", "demo", None, "data.labels={1: ill, unsure: ill}")
    helpers.init(tmp_path / "study", "demo", None, 'data.labels={"1": ill, unsure: ill}')


def test_a_wide_table_has_a_column_for_each_sound(tmp_path):
    content = "subject,label,Cough,breath\np1,ill,1.wav,2.wav\np2,well,3.wav,NA\np3,well,,\n"
    write(tmp_path, tables={"t.csv": content})
    found = select(tmp_path / "t.csv", wide=["cough", "breath"])
    assert rows(found, "file", "subject", "sound") == [
        ["1.wav", "p1", "cough"],
        ["2.wav", "p1", "breath"],
        ["3.wav", "p2", "cough"],
    ]
    assert reasons(found) == {"(row 4 of t.csv)": "no path"}
    with pytest.raises(UserError, match="cannot be none"):
        select(tmp_path / "t.csv", wide=["cough", "breath"], subject="none")


def joined(folder, people, **params):
    write(folder, "p01_a.wav", "p01_i.wav", "p02_a.wav", "p03_a.wav", tables={"people.csv": people})
    return select(folder, pattern="{subject}_{sound}", join=["people.csv"], **params)


def test_a_join_names_the_rows_that_it_cannot_match(tmp_path):
    found = joined(tmp_path, "Patient ID,label,age\nP02,well,50\np01,ill,40\np01,ill,40\np9,ill,7")
    assert rows(found, "file", "label", "age") == [
        ["p01_a.wav", "ill", "40"],
        ["p01_i.wav", "ill", "40"],
        ["p02_a.wav", "well", "50"],
    ]
    assert reasons(found) == {
        "(row 5 of people.csv)": "in a joined table, but has no recording",
        "p03_a.wav": "no label, since a joined table lacks the subject",
    }
    assert found.notes == ["Subjects that people.csv lacks: 1 ('p03')."]


@pytest.mark.parametrize("header", [["id", "label"], {"people.csv": ["subject", "label"]}])
def test_a_joined_table_may_lack_a_header(tmp_path, header):
    assert rows(joined(tmp_path, "p02\twell\n", header=header), "label") == [["well"]]


def test_a_recording_keeps_its_place_when_only_its_details_are_lacking(tmp_path):
    tables = {
        "t.csv": "path,label,subject,sex\n1.wav,ill,1,M\n2.wav,well,2,\n3.wav,well,3,\n",
        "people.xlsx": workbook([["subject", "sex"], [1, "male"], [2, "F"]]),
    }
    found = select(write(tmp_path, tables=tables) / "t.csv", join=["people.xlsx"])
    assert rows(found, "sex") == [["M"], ["F"], [""]]


@pytest.mark.parametrize(
    ("people", "message"),
    [
        ("subject,label\np01,ill\np01,well", "'p01' is in row 2 of people.csv and in row 3"),
        ("subject,label\np1,ill\np02,well", "'p01' has no row in people.csv, but 'p1' has"),
        ("subject,label\nx,ill", "No recording's subject"),
        ("name,label\np01,ill", "people.csv: no header row has a 'subject' column"),
        ("subject,label,sound\np01,ill,a", "'sound' is 'i' in row p01_i.wav, but 'a'"),
    ],
)
def test_a_join_that_would_mislead_is_refused(tmp_path, people, message):
    with pytest.raises(UserError, match=message):
        joined(tmp_path, people)


def test_every_table_and_the_listing_are_fingerprinted(tmp_path):
    data = data_of(tables=["*/t.csv"], join=["people.csv"], audio="../audio")
    write(tmp_path, "data/a/t.csv", "data/people.csv", "audio/1.wav")
    digests = [Listing(tmp_path / "data", data).digest()]
    for name in ("data/a/t.csv", "data/b/t.csv", "data/people.csv", "audio/x/1.wav"):
        write(tmp_path, tables={name: "changed"})
        digests.append(Listing(tmp_path / "data", data).digest())
    assert len(set(digests)) == 5


def test_a_study_inside_its_folder_of_data_follows_the_folder(tmp_path):
    write(tmp_path, *(f"{('ill', 'well')[n % 2]}/p{n}_{s}.wav" for n in range(12) for s in "ai"))
    with pytest.raises(UserError, match=r"--set 'data\.pattern="):
        helpers.init(tmp_path / "study", "cough", tmp_path)
    pattern = "data.pattern={label}/{subject}_{sound}.wav"
    notes = helpers.init(tmp_path / "study", "cough", tmp_path, pattern)
    assert notes[0].startswith("The folder holds 24 recordings of 12 people")
    assert {"Sounds (by the column 'sound'): a (12), i (12).", "Files found: all 24."} <= set(notes)

    def scanned():
        study = run_stages(tmp_path / "study", last="filter")
        return (study / "artifacts/scan/data/table").read_text()

    first = scanned()
    assert scanned() == first
    (tmp_path / "ill/p0_a.wav").rename(tmp_path / "ill/p0_u.wav")
    assert scanned() != first


def test_init_takes_a_path_typed_from_the_current_folder(tmp_path, monkeypatch):
    lines = [f"{n},{('ill', 'well')[n % 2]},p{n}" for n in range(12)]
    tables = {"meta/t.csv": "\n".join(["path,label,subject", *lines])}
    monkeypatch.chdir(write(tmp_path, *(f"wav/x/{n}.wav" for n in range(12)), tables=tables))
    with pytest.raises(UserError, match=r"--set 'data\.audio="):
        helpers.init(Path("study"), "cough", Path("meta/t.csv"))
    notes = helpers.init(Path("study"), "cough", Path("meta/t.csv"), "data.audio=wav")
    assert "Files found: all 12." in notes


def test_the_heart_sounds_give_the_cohort_of_their_table(tmp_path):
    heart = Path(os.environ.get("MEDSOUND_REAL_DATA", tmp_path), "heart")
    if not heart.is_dir():
        pytest.skip("MEDSOUND_REAL_DATA has no heart/")
    helpers.init(tmp_path / "study", "cough", heart, *HEART)
    study = run_stages(tmp_path / "study", "source", "filter")
    found = read_csv(study / "artifacts/filter/recordings.csv")
    expected = select(heart / "recordings.csv", subject="none")
    columns = ["recording", "subject", "label", "file", "site"]
    assert found[columns].to_numpy().tolist() == rows(expected, *columns)
