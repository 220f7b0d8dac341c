import numpy as np
import pandas as pd
import pytest
from helpers import changed
from hypothesis import given
from hypothesis import strategies as st

from medsound.errors import UserError
from medsound.protocol.enrolment import usable_recordings
from medsound.protocol.folds import assign_folds, assign_roles, further_fits


def units_of(labels, clusters=None, **columns):
    clusters = [f"s{c}" for c in clusters or range(len(labels))]
    return pd.DataFrame({"label": list(labels), "cluster": clusters, "group": "", **columns})


def split(units, seed=0, **settings):
    settings = changed("split", **settings)
    units = units.assign(fold=assign_folds(units, settings, seed))
    return units, assign_roles(units, settings, seed)


@given(
    st.lists(st.integers(5, 20), min_size=2, max_size=4),
    st.lists(st.integers(0, 10**6), max_size=40),
    st.integers(2, 5),
    st.integers(0, 99),
)
def test_subjects_stay_whole_and_classes_are_spread(sizes, repeats, folds, seed):
    people = [label for label, size in zip("abcd", sizes, strict=False) for _ in range(size)]
    owners = [*range(len(people)), *(repeat % len(people) for repeat in repeats)]
    units, fits = split(units_of([people[owner] for owner in owners], owners), seed, folds=folds)

    per_fold = pd.crosstab(*(units.drop_duplicates("cluster")[key] for key in ("label", "fold")))
    assert (per_fold.max(axis=1) - per_fold.min(axis=1) <= 1).all()
    assert sorted(unit for fit in fits for unit in fit["test"]) == list(units.index)
    for fit in fits:
        parts = [set(units["cluster"][fit[role]]) for role in ("train", "tuning", "test")]
        assert sum(map(len, parts)) == len(set.union(*parts)) == len(people)
        assert set(units["label"][fit["tuning"]]) == set(people)


def test_the_order_of_rows_plays_no_part():
    units = units_of("ab" * 20)
    first, second = (split(rows.reset_index(drop=True))[0] for rows in (units, units[::-1]))
    assert first["fold"].tolist() == second["fold"][::-1].tolist()


def test_a_holdout_tests_its_share_only():
    _, (tested, final) = split(units_of("ab" * 50), holdout=0.3)
    assert [len(tested[role]) for role in ("train", "tuning", "test")] == [56, 14, 30]
    assert [len(final[role]) for role in ("train", "tuning", "test")] == [80, 20, 0]


def test_separate_models_see_their_own_group_only():
    units, fits = split(units_of("ab" * 20, group=np.repeat(["F", "M"], 20)), folds=2)
    assert len(fits) == 6
    for fit in fits:
        assert set(units["group"][fit["train"] + fit["tuning"] + fit["test"]]) == {fit["group"]}


def test_too_few_subjects_says_what_to_change():
    with pytest.raises(UserError, match=r"'b' has 3 and needs 5\. Lower split\.folds to 3"):
        split(units_of("a" * 10 + "bbb"))


def test_a_fold_column_is_followed_unless_it_divides_a_subject():
    _, fits = split(units_of("ab" * 6, fold=["Train"] * 8 + ["test"] * 4))
    assert [fit["test"] for fit in fits] == [[8, 9, 10, 11], []]
    with pytest.raises(UserError, match="'s0' in the folds 1, 2"):
        split(units_of("abab", [0, 0, 1, 2], fold=list("1212")))


def test_identical_audio():
    rows = [
        ("kept", "anna", "ill", "x"),
        ("copy", "ben", "ill", "x"),
        ("conflict 1", "ben", "ill", "y"),
        ("conflict 2", "cleo", "well", "y"),
        ("linked through a conflict", "cleo", "well", "z"),
        ("silent 1", "cleo", "well", ""),
        ("silent 2", "dan", "well", ""),
        ("alone", "dan", "well", "w"),
    ]
    table = pd.DataFrame(rows, columns=["recording", "subject", "label", "audio_digest"])
    quality = table.assign(problem=np.where(table["audio_digest"] == "", "silent", ""), detail="")
    kept, excluded = usable_recordings(table, quality)
    assert kept["subject"].tolist() == ["anna", "anna", "dan"]
    conflict = "same audio under conflicting labels"
    assert list(excluded["reason"]) == [
        "copy of another recording",
        *[conflict] * 2,
        *["silent"] * 2,
    ]


def test_sites_are_left_out_whole_and_repeats_deal_the_subjects_anew():
    people = np.arange(90)
    units = pd.DataFrame({"label": people % 2, "cluster": people, "site": people % 9}).astype(str)
    units, settings = pd.concat([units] * 2, ignore_index=True).assign(group=""), changed("split")
    fits = further_fits(units, settings, 0, dealt=True)
    sites = [fit for fit in fits if fit["purpose"] == "site"]
    assert len(sites) == 6
    assert sorted(unit for fit in sites for unit in fit["test"]) == list(units.index)
    for fit in fits:
        apart = "site" if fit["purpose"] == "site" else "cluster"
        assert not set(units[apart][fit["test"]]) & set(units[apart][fit["train"] + fit["tuning"]])
    assert len({tuple(fit["test"]) for fit in fits if fit["purpose"] == "repeat"}) == 6 * 5
