"""The parts of finding what a model listens to, and the band around a ROC curve."""

from statistics import NormalDist

import numpy as np
import pandas as pd
import pytest

from medsound.audio.trading import BANDS, MOMENTS, band_edges, traded
from medsound.evaluation.bootstrap import subject_counts
from medsound.evaluation.cues import mean_shifts, measure_shifts, pair_shifts, pair_up
from medsound.evaluation.metrics import Truth
from medsound.evaluation.roc_band import roc_band


def test_a_trade_changes_its_own_band_or_moment_alone():
    rate, edges = 8000, band_edges(4000)
    own, other = (np.sin(2 * np.pi * hz * np.arange(rate) / rate) for hz in (230, 2500))
    parts = np.array(list(traded(own, 5 * other[:7000], rate, edges)))
    assert parts.shape == (BANDS + MOMENTS, rate)
    changes = np.square(parts - own)
    changed = np.flatnonzero(changes[:BANDS].mean(axis=1) > 0.02)
    assert changed.tolist() == (np.searchsorted(edges, [230, 2500]) - 1).tolist()
    assert changes[changed].mean(axis=1) == pytest.approx(0.5, abs=0.03)  # at its own level
    by_moment = changes[BANDS:].reshape(MOMENTS, MOMENTS, -1).mean(axis=2)
    assert by_moment == pytest.approx(np.eye(MOMENTS), abs=0.02)


def test_pairs_are_of_two_classes_and_one_sound_and_hold_nobody_twice():
    rng, subjects = np.random.default_rng(0), np.arange(30).repeat(4)
    clips = pd.DataFrame(
        {
            "subject": subjects,
            "label": subjects % 3,
            "sound": ["a", "i"] * 60,
            "length": rng.random(120),
        }
    )
    clips.loc[:1, "label"] = 1  # One person fell ill between visits.
    pairs = np.array(list(pair_up(clips, 0)))
    people, labels, sounds = (clips[name].to_numpy()[pairs] for name in clips.columns[:3])
    assert len(np.unique(people)) == people.size >= 28
    assert (sounds[:, 0] == sounds[:, 1]).all()
    assert {tuple(sorted(pair)) for pair in labels} == {(0, 1), (0, 2), (1, 2)}


@pytest.mark.parametrize("labels", [(0, 1), (1, 0)])
def test_what_cutting_does_to_every_score_is_no_shift(labels):
    # As recorded, with the telling part traded, and with a part whose trade lifts any score.
    margins = np.array([[-1, 1, 2], [1, -1, 4]])[list(labels), :, None]
    assert pair_shifts(margins, labels, np.array([[-2], [2]])).tolist() == [1, 1, 0]


def test_noise_is_seldom_said_to_count():
    rng = np.random.default_rng(0)
    runs = [mean_shifts(rng.normal(size=(12, 16))) for _ in range(200)]
    assert np.mean([any(part["counts"] for part in parts) for parts in runs]) < 0.06


@pytest.mark.parametrize("classes", [2, 3])
def test_a_measure_counts_if_the_score_follows_it_and_not_if_it_only_goes_with_the_label(classes):
    rng, labels = np.random.default_rng(0), np.arange(300) % classes
    heard, unheard = labels + rng.normal(size=(2, 300))
    rare = np.where(np.arange(300) < 9, heard, np.nan)
    measures = pd.DataFrame({"unheard": unheard, "heard": heard, "rare": rare, "constant": 1})
    slopes = [1] if classes == 2 else [-1, 0, 1]
    margins = np.outer(heard, slopes) + rng.normal(0, 0.3, (300, len(slopes)))
    found = measure_shifts(measures, margins, labels, np.arange(300), 0)
    assert [(name, row["counts"]) for name, row in found.items()] == [
        ("heard", True),
        ("unheard", False),
    ]


def test_the_band_holds_the_true_curve():
    rng, labels, normal = np.random.default_rng(0), np.arange(120) % 2, NormalDist()
    truth = Truth(labels, 2, 0 * labels, subject_counts(np.arange(120), 100, 0), False)
    bands = pd.concat(
        roc_band(truth, (labels + rng.normal(size=120))[:, None])[4:-4] for _ in range(40)
    )
    true = [normal.cdf(1 + normal.inv_cdf(rate)) for rate in bands["false_positive_rate"]]
    assert ((bands["low"] <= true) & (true <= bands["high"])).mean() > 0.92
    assert (bands["high"] - bands["low"]).mean() < 0.35
