import pandas as pd
import pytest
from sheets import plain_rows, read

from medsound.corpus.labels import order_classes
from medsound.errors import UserError


@pytest.mark.parametrize(
    ("labels", "positive", "ordered"),
    [
        (["TRUE", "FALSE"], None, ["FALSE", "TRUE"]),
        (["yes", "no"], "False", ["yes", "no"]),
        (["asthma", "Healthy"], None, ["Healthy", "asthma"]),
        (["a", "b", "c"], "B", ["a", "c", "b"]),
        (["Absent", "Present", "Unknown"], None, ["Absent", "Unknown", "Present"]),
        (["asthma", "control", "healthy"], None, ["control", "healthy", "asthma"]),
    ],
)
def test_the_positive_class_comes_last(labels, positive, ordered):
    assert order_classes(pd.Series(labels), positive) == ordered


@pytest.mark.parametrize(
    "labels", [["a", "b"], ["Control Group", "Pneumonia", "Rhinitis"], ["0", "1", "2"], ["1", "2"]]
)
def test_the_alphabet_never_picks_the_positive_class(labels):
    with pytest.raises(UserError, match=r"Set data\.positive"):
        order_classes(pd.Series(labels), None)


def test_an_absent_positive_class_is_named():
    with pytest.raises(UserError, match="the labels are: 'a', 'b'"):
        order_classes(pd.Series(["a", "b"]), "c")


def test_spellings_of_yes_and_no_are_two_classes(tmp_path):
    labels = read(tmp_path, plain_rows(label=["no", "N", "0", "yes", "yes", "TRUE"] * 4))
    assert sorted(labels.recordings["label"].value_counts()) == [12, 12]
