"""`validate` on tables, with a stand-in for a model whose scores are known."""

import numpy as np
import pytest
from sheets import plain_rows, select, text_of, twice

from medsound import Model
from medsound.audio.recording import Recording
from medsound.corpus.stretches import spans
from medsound.errors import UserError
from medsound.evaluation.calibration import calibrate
from medsound.inference.validation import described, validate
from medsound.tables import to_csv


class SecondPeopleArePositive(Model):
    def __init__(self, classes):
        self.classes, self.training_digests, self.card = classes, [], {"group": ""}
        self.packed_fingerprints = b""
        self.calibration = calibrate(np.array([[-1.0], [1]] * 9), np.arange(18) % 2, 2, None)

    def score(self, files, spans=None, describers=None):
        decisions = np.array([int(file[-7:-4]) // 2 % 2 for file in files])
        recordings = [Recording(file_digest=file, audio_digest=file) for file in files]
        return recordings, 2.0 * decisions[:, None, None] - 1


def run(folder, classes, rows, **options):
    (folder / "t.csv").write_bytes(text_of(rows).encode(options.get("encoding", "utf-8")))
    return SecondPeopleArePositive(classes).validate(folder / "t.csv", **options)


@pytest.mark.parametrize(
    ("classes", "labels", "positive"),
    [
        (["asthma", "copd"], ["Asthma", "COPD"], None),
        (["asthma", "copd"], ["asthma", "emphysema"], "emphysema"),
        (["healthy", "COVID-19"], ["False", "True"], None),
        (["healthy", "COVID-19"], ["control", "covid"], None),
        (["ill", "healthy"], ["covid", "normal"], None),
        (["0", "1"], ["1", "2"], 2),
    ],
)
def test_labels_are_mapped_the_right_way_round(tmp_path, classes, labels, positive):
    rows = plain_rows(label=twice(labels * 6))
    assert run(tmp_path, classes, rows, positive=positive).metrics["auc"] == 1


@pytest.mark.parametrize(
    ("classes", "labels", "positive"),
    [
        (["asthma", "copd"], ["asthma", "healthy"], None),
        (["asthma", "copd"], ["asthma", "healthy"], "asthma"),
        (["asthma", "copd"], ["copd", "healthy"], None),
        (["asthma", "copd"], ["False", "True"], None),
        (["healthy", "ill"], ["healthy", "ill"], "healthy"),
        (["0", "1"], ["1", "2"], None),
    ],
)
def test_labels_that_could_be_inverted_are_refused(tmp_path, classes, labels, positive):
    with pytest.raises(UserError, match="--positive"):
        run(tmp_path, classes, plain_rows(label=twice(labels * 6)), positive=positive)


@pytest.mark.parametrize("subject", [None, "none"])
def test_without_ids_no_subjects_are_counted(tmp_path, subject):
    found = run(tmp_path, ["healthy", "ill"], plain_rows(subject=None), subject=subject).metrics
    assert (found["recordings"], "subjects" in found) == (24, False)


def folder_of_classes(folder):
    for number in range(24):
        file = folder / ("healthy", "ill")[number // 2 % 2] / f"p{number // 2}_{number:03d}.wav"
        file.parent.mkdir(exist_ok=True)
        file.touch()
    return folder


@pytest.mark.parametrize(("pattern", "subjects"), [(None, None), ("{label}/{subject}_*.wav", 12)])
def test_a_folder_of_classes_is_read_as_a_study_reads_it(tmp_path, pattern, subjects):
    model, options = SecondPeopleArePositive(["healthy", "ill"]), (None, None, [], "path", None)
    data = described(folder_of_classes(tmp_path), model, *options, None, pattern)
    found = validate(model, data).metrics
    assert (found["auc"], found["recordings"], found.get("subjects")) == (1, 24, subjects)


def test_a_folder_without_classes_is_refused_in_the_words_of_the_command(tmp_path):
    for name in ("a.wav", "list.csv"):
        (tmp_path / name).touch()
    with pytest.raises(UserError, match=r"--pattern\..*in place of the folder: 'list.csv'"):
        SecondPeopleArePositive(["healthy", "ill"]).validate(tmp_path)


def test_stretches_keep_their_unit_in_the_table_for_the_report(tmp_path):
    rows = plain_rows(start_ms=[2000] * 24, end_ms=[4000] * 24)
    table = run(tmp_path, ["healthy", "ill"], rows).scored_table
    assert set(spans(select(tmp_path, to_csv(table)).recordings)) == {(2, 4)}


def test_rows_keep_the_tables_order_in_any_encoding(tmp_path):
    header, *body = plain_rows(label=twice(["здоров", "болен"] * 6))
    body[5][1] = ""
    rows = [header, *body[::-1]]
    found = run(tmp_path, ["healthy", "ill"], rows, encoding="cp1251", positive="болен")
    assert (found.metrics["auc"], found.metrics["subjects"]) == (1, 12)
    assert found.per_recording["recording"].tolist() == [row[0] for row in rows[1:]]
    assert found.predictions["recording"].tolist() == [row[0] for row in rows[1:] if row[1]]
