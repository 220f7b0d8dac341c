import numpy as np
import pandas as pd
import pytest
from helpers import changed
from scipy.stats import spearmanr
from sklearn import metrics as reference

from medsound.corpus.cohort import Cohort
from medsound.corpus.variable import Variable
from medsound.evaluation.bootstrap import subject_counts, summarise, summarise_all
from medsound.evaluation.calibration import calibrate, youden_threshold
from medsound.evaluation.curves import roc_curve
from medsound.evaluation.disentanglement import matched_accuracy
from medsound.evaluation.matching import match
from medsound.evaluation.metrics import Predictions, Truth
from medsound.evaluation.subgroups import by_subgroup, groups_of
from medsound.protocol.ranking import rank_correlation


def sample(count=200, classes=2, seed=0):
    """Labels and predictions with many ties."""
    rng = np.random.default_rng(seed)
    labels = rng.integers(classes, size=count)
    odds = rng.integers(1, 6, (count, classes)) + 1.5 * np.eye(classes)[labels]
    probabilities = odds / odds.sum(axis=1, keepdims=True)
    return labels, Predictions(probabilities, probabilities.argmax(axis=1))


def truth_of(labels, fits=None, subjects=None, resamples=200):
    subjects = np.arange(len(labels)) if subjects is None else subjects
    fits = np.zeros(len(labels), int) if fits is None else fits
    return Truth(labels, labels.max() + 1, fits, subject_counts(subjects, resamples, 0))


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("draw", [0, 7])
def test_metrics_agree_with_scikit_learn(classes, draw):
    labels, predictions = sample(classes=classes)
    truth = truth_of(labels)
    (scores, decisions), weighted = predictions, {"sample_weight": truth.counts[:, draw]}

    def macro(metric, given):
        return np.mean([metric(labels == c, given(c), **weighted) for c in truth.targets])

    def specificity(actual, flagged, **options):
        return reference.recall_score(~actual, ~flagged, **options)

    expected = {
        "auc": macro(reference.roc_auc_score, lambda c: scores[:, c]),
        "average_precision": macro(reference.average_precision_score, lambda c: scores[:, c]),
        "brier": macro(reference.brier_score_loss, lambda c: scores[:, c]),
        "recall": macro(reference.recall_score, lambda c: decisions == c),
        "sensitivity": macro(reference.recall_score, lambda c: decisions == c),
        "specificity": macro(specificity, lambda c: decisions == c),
        "precision": macro(reference.precision_score, lambda c: decisions == c),
        "f1": macro(reference.f1_score, lambda c: decisions == c),
        "accuracy": reference.accuracy_score(labels, decisions, **weighted),
        "balanced_accuracy": reference.balanced_accuracy_score(labels, decisions, **weighted),
    }
    found = {name: draws[draw] for name, draws in truth.score(predictions).items()}
    assert found == pytest.approx(expected)


def test_auc_and_its_curve_compare_scores_within_a_fold_only():
    labels, fits = np.array([0, 1, 0, 0, 1, 1]), np.array([0, 0, 1, 1, 1, 1])
    scores = np.array([0.1, 0.2, 0.7, 0.85, 0.8, 0.9])[:, None].repeat(2, axis=1)
    truth = truth_of(labels, fits)
    assert truth.auc(scores)[0] == 4 / 5
    curve = roc_curve(truth, scores)
    assert np.trapezoid(curve.iloc[:, 1], curve.iloc[:, 0]) == pytest.approx(4 / 5, abs=0.01)


def test_repeating_every_subject_does_not_narrow_the_interval():
    labels, predictions = sample(60)
    rows = np.tile(np.arange(60), 5)
    once = summarise_all(truth_of(labels).score(predictions))
    repeated = summarise_all(truth_of(labels[rows], subjects=rows).score(predictions.take(rows)))
    assert repeated == pytest.approx(once)
    assert once["auc_high"] - once["auc_low"] > 0.1


def test_an_undefined_metric_is_left_out():
    truth = truth_of(np.ones(5, int))
    assert summarise("auc", truth.auc(np.ones((5, 2)))) == {}


def test_rank_correlation_is_spearmans():
    first, noise = np.random.default_rng(0).integers(9, size=(2, 50))
    found = rank_correlation(first, first + noise, np.zeros(50, int), np.ones((50, 1)))
    assert found[0] == pytest.approx(spearmanr(first, first + noise).statistic)


def test_calibration_recovers_probabilities_at_the_natural_prevalence():
    rng = np.random.default_rng(0)
    margins = rng.normal(size=4000)
    chances = 1 / (1 + np.exp(2 - 1.5 * margins))
    labels = (rng.random(4000) < chances).astype(int)
    stretched = (10 * margins + 3)[:, None, None]
    found = calibrate(stretched, labels, 2, np.ones(4000)).probabilities(stretched)[:, 1]
    assert abs(found - chances).max() < 0.05


def test_calibration_never_turns_a_ranking_round():
    margins = np.arange(20.0)[:, None, None]
    calibration = calibrate(margins, (np.arange(20) < 10).astype(int), 2, np.ones(20))
    assert (np.diff(calibration.probabilities(margins)[:, 1]) > 0).all()


def test_fusion_prefers_the_member_that_knows():
    rng = np.random.default_rng(0)
    labels = np.arange(400) % 2
    margins = rng.normal(size=(400, 1, 2)) + labels[:, None, None] * np.array([2, 0])
    ((useful, useless),) = calibrate(margins, labels, 2, np.ones(400)).slopes
    assert useful > 5 * useless > 0


def test_youdens_threshold():
    truth = np.array([0, 0, 1, 0, 0, 1, 1, 1], bool)
    assert youden_threshold(np.arange(8) / 10, truth, np.ones(8)) == pytest.approx(0.45)


def test_matched_auc_equals_a_count_over_pairs():
    labels, predictions = sample(120)
    rng = np.random.default_rng(1)
    fits, ages = rng.integers(2, size=120), rng.integers(20, 50, 120)
    sexes = rng.choice(["F", "M", ""], 120)
    units = pd.DataFrame({"subject": range(120), "sex": sexes, "age": ages}).astype(str)
    truth, scores = truth_of(labels, fits), predictions.probabilities[:, 1]
    kinds = {"sex": "category", "age": "number"}
    cohort = Cohort(units, units, ["0", "1"], np.arange(120), True, True, kinds)
    matching = match(cohort, np.arange(120), truth, [], changed("evaluate"))
    pairs = [
        (i, j)
        for i in np.flatnonzero(labels == 1)
        for j in np.flatnonzero(labels == 0)
        if fits[i] == fits[j] and sexes[i] == sexes[j] != "" and abs(ages[i] - ages[j]) <= 3
    ]
    expected = np.mean([(np.sign(scores[i] - scores[j]) + 1) / 2 for i, j in pairs])
    assert truth.auc(predictions.probabilities, matching.pairs)[0] == pytest.approx(expected)
    assert (matching.subjects, matching.enough) == (len(np.unique(pairs)), True)
    assert not match(
        cohort, np.arange(20), truth.take(np.arange(20)), [], changed("evaluate")
    ).enough


def test_subgroups_show_a_gap_and_hide_rare_groups():
    labels, subjects = np.arange(83) % 2, np.arange(83)
    sites = np.array(["good"] * 40 + ["bad"] * 40 + ["rare"] * 3)
    decisions = np.where(sites == "good", labels, 0)
    predictions = Predictions(np.eye(2)[decisions], decisions)
    found = by_subgroup(
        groups_of(Variable(sites), subjects), lambda _: {}, truth_of(labels), predictions
    )
    assert list(found["groups"]) == ["bad", "good"]
    assert (found["gaps"]["auc"]["gap"], found["gaps"]["auc"]["worst"]) == (0.5, "bad")
    assert found["gaps"]["sensitivity"]["gap"] == 1


def test_kmeans_accuracy_pairs_clusters_one_to_one():
    assert matched_accuracy(np.array([1, 1, 0, 2]), np.array([0, 0, 1, 2])) == 1
    assert matched_accuracy(np.array([0, 0, 1, 1, 1]), np.array([0, 0, 0, 0, 1])) == 3 / 5
