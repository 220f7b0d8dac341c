import numpy as np
import pandas as pd
import pytest
from helpers import changed
from scipy.stats import binomtest, spearmanr
from sklearn import linear_model
from sklearn import metrics as reference

from medsound.corpus.cohort import Cohort
from medsound.corpus.variable import Variable
from medsound.evaluation import clinical
from medsound.evaluation.bootstrap import subject_counts
from medsound.evaluation.calibration import calibrate
from medsound.evaluation.curves import decision_curve, roc_curve
from medsound.evaluation.disentanglement import matched_accuracy
from medsound.evaluation.matching import match, near_pairs
from medsound.evaluation.metrics import Predictions, Truth
from medsound.evaluation.people import People
from medsound.evaluation.scoring import HeldOut, Scored
from medsound.evaluation.subgroups import by_subgroup, groups_of
from medsound.protocol.plan import Fit, Plan
from medsound.protocol.ranking import Pairs, rank_correlation
from medsound.protocol.regression import logistic, sigmoid, unexplained


def sample(count=200, classes=2, seed=0):
    """Labels and predictions with many ties."""
    rng = np.random.default_rng(seed)
    labels = rng.integers(classes, size=count)
    odds = rng.integers(1, 6, (count, classes)) + 1.5 * np.eye(classes)[labels]
    probabilities = odds / odds.sum(axis=1, keepdims=True)
    return labels, Predictions(probabilities, probabilities.argmax(axis=1))


def truth_of(labels, fits=None, subjects=None, resamples=200, **options):
    subjects = np.arange(len(labels)) if subjects is None else subjects
    fits = np.zeros(len(labels), int) if fits is None else fits
    return Truth(labels, labels.max() + 1, fits, subject_counts(subjects, resamples, 0), **options)


def plan_of(labels, subjects, roles=(), **columns):
    """Four folds by subject, and a final fit."""
    units = pd.DataFrame({"subject": subjects, "label": labels, **columns}).astype(str)
    units["recording"], rows = units.index.astype(str), np.arange(len(units))
    kinds = {"age": "number"}
    cohort = Cohort(units, units, ["0", "1"], rows, True, True, kinds, {}, {r: r for r in roles})
    tests = [subjects // 2 % 4 == fold for fold in range(4)]
    fits = [Fit(f"f{n}", "fold", "", rows[~t], rows[:0], rows[t]) for n, t in enumerate(tests)]
    return Plan(cohort, [*fits, Fit("final", "final", "", rows, rows[:0], rows[:0])])


def scored(plan, *members):
    """Each member gives these margins in every fit."""
    margins = [{fit.name: member[:, None] for fit in plan.fits} for member in members]
    return Scored(plan, margins, HeldOut(plan, plan.folds, 100, 0))


@pytest.mark.parametrize("classes", [2, 3])
def test_metrics_agree_with_scikit_learn(classes):
    labels, predictions = sample(classes=classes)
    truth = truth_of(labels)
    scores, decisions = predictions

    def macro(metric, given):
        return np.mean([metric(labels == c, given(c)) for c in truth.targets])

    def specificity(actual, flagged):
        return reference.recall_score(~actual, ~flagged)

    expected = {
        "auc": macro(reference.roc_auc_score, lambda c: scores[:, c]),
        "average_precision": macro(reference.average_precision_score, lambda c: scores[:, c]),
        "brier": macro(reference.brier_score_loss, lambda c: scores[:, c]),
        "recall": macro(reference.recall_score, lambda c: decisions == c),
        "sensitivity": macro(reference.recall_score, lambda c: decisions == c),
        "specificity": macro(specificity, lambda c: decisions == c),
        "precision": macro(reference.precision_score, lambda c: decisions == c),
        "f1": macro(reference.f1_score, lambda c: decisions == c),
        "accuracy": reference.accuracy_score(labels, decisions),
        "balanced_accuracy": reference.balanced_accuracy_score(labels, decisions),
    }
    found = truth.figures(predictions)
    assert {name: found[name] for name in expected} == pytest.approx(expected, abs=1e-4)
    assert all(found[f"{name}_low"] < found[name] < found[f"{name}_high"] for name in expected)
    resample = {"sample_weight": truth.counts[:, 7]}
    each = [reference.roc_auc_score(labels == c, scores[:, c], **resample) for c in truth.targets]
    assert truth.auc(scores).draws[7] == pytest.approx(np.mean(each))


def test_auc_and_its_curve_compare_scores_within_a_stratum_only():
    labels, groups = np.array([0, 1, 0, 0, 1, 1]), np.array([0, 0, 1, 1, 1, 1])
    scores = np.array([0.1, 0.2, 0.7, 0.85, 0.8, 0.9])[:, None].repeat(2, axis=1)
    truth = truth_of(labels, groups)
    assert truth.auc(scores).value == 4 / 5
    curve = roc_curve(truth, scores)
    assert np.trapezoid(curve.iloc[:, 1], curve.iloc[:, 0]) == pytest.approx(4 / 5, abs=1e-5)


@pytest.mark.parametrize("classes", [2, 3])
def test_the_area_under_the_drawn_curve_is_the_auc(classes):
    labels, (scores, _) = sample(classes=classes)
    curve, auc = roc_curve(truth_of(labels), scores), truth_of(labels).auc(scores).value
    assert np.trapezoid(curve.iloc[:, 1], curve.iloc[:, 0]) == pytest.approx(auc, abs=1e-5)


def test_a_person_counts_once_for_each_label_however_many_recordings_they_give():
    subjects = np.r_[np.arange(40), [0] * 30, 1]
    labels = np.r_[np.arange(40) % 2, [0] * 30, 0]
    margins = (np.random.default_rng(0).normal(size=40) + np.arange(40) % 2)[subjects]
    model = scored(plan_of(labels, subjects), margins)
    once = np.r_[np.arange(40), 70]
    expected = reference.roc_auc_score(labels[once], margins[once])
    assert model.tested.truth.auc(model.predictions.probabilities).value == pytest.approx(expected)
    assert model.tested.count() == {"recordings": 71, "subjects": 40}


def test_each_kind_of_sound_counts_the_same_and_a_person_may_lack_some():
    people = People.of([np.array([0, 0, 0, 1])], np.array(["a", "a", "i", "i"]))
    assert people.mean(np.array([0.0, 2, 5, 7])).tolist() == [3, 7]
    assert people.typical(Variable(np.array(["x", "y", "y", ""]))).values.tolist() == ["y", ""]


def test_a_perfect_score_on_few_people_has_an_interval():
    labels = np.arange(20) % 2
    figures = truth_of(labels).figures(Predictions(np.eye(2)[labels], labels))
    for name in ("auc", "sensitivity", "specificity", "precision", "accuracy"):
        assert 0.5 < figures[f"{name}_low"] < 0.9 < figures[f"{name}_high"] == 1


def test_a_frozen_models_shares_get_wilsons_interval():
    truth = truth_of(np.ones(50, int), resamples=0, cross_validated=False)
    found = truth.share("share", np.arange(50) < 41, np.ones(50, bool))
    low, high = binomtest(41, 50).proportion_ci(method="wilson")
    assert list(found.values()) == pytest.approx([0.82, low, high], abs=2e-4)


def test_the_people_needed_give_the_width_that_was_asked_for():
    rng, labels = np.random.default_rng(0), np.arange(4000) % 2
    margins = (rng.normal(size=4000) + labels)[:, None]
    needed = round(100 * truth_of(labels[:100]).auc(margins[:100]).growth_for(0.06))
    _, low, high = truth_of(labels[:needed]).auc(margins[:needed]).interval
    assert high - low == pytest.approx(0.06, rel=0.2)


def test_an_undefined_metric_is_left_out():
    assert truth_of(np.ones(5, int)).auc(np.ones((5, 2))).interval.named("auc") == {}


def test_the_small_regressions_agree_with_scikit_learn():
    rng = np.random.default_rng(0)
    design, weights = rng.normal(size=(60, 3)), rng.uniform(0.5, 2, 60)
    values = design @ [2, 0, -1] + rng.normal(size=60)
    theirs = linear_model.LogisticRegression(C=0.5, fit_intercept=False, tol=1e-9)
    theirs.fit(design, values > 0, weights)
    ours = logistic(design, values > 0, np.full(3, 2.0), weights)
    assert ours == pytest.approx(theirs.coef_[0], abs=1e-3)
    ridge = linear_model.RidgeCV(10.0 ** np.arange(-1, 7)).fit(design, values)
    assert np.mean(unexplained(design, values[:, None]) ** 2) == pytest.approx(-ridge.best_score_)


def test_rank_correlation_is_spearmans():
    first, noise = np.random.default_rng(0).integers(9, size=(2, 50))
    found = rank_correlation(first, first + noise, np.zeros(50, int), np.ones((50, 1)))
    assert found[0] == pytest.approx(spearmanr(first, first + noise).statistic)


def test_calibration_recovers_probabilities_at_the_natural_prevalence():
    rng = np.random.default_rng(0)
    margins = rng.normal(size=4000)
    chances = 1 / (1 + np.exp(2 - 1.5 * margins))
    labels = (rng.random(4000) < chances).astype(int)
    calibration = calibrate(stretched := (10 * margins + 3)[:, None], labels, 2)
    assert abs(calibration.probabilities(stretched[..., None])[:, 1] - chances).max() < 0.05
    assert calibration.threshold == labels.mean()


def test_calibration_never_turns_a_ranking_round_nor_calls_everyone_one_class():
    margins = np.arange(20.0)[:, None]
    calibration = calibrate(margins, (np.arange(20) < 4).astype(int), 2)
    probabilities, decisions = Predictions.of(calibration, margins[..., None])
    assert (np.diff(probabilities[:, 1]) > 0).all()
    assert decisions.sum() == 10


@pytest.mark.parametrize("classes", [2, 3])
def test_the_threshold_just_reaches_the_sensitivity_that_is_asked_for(classes):
    labels = np.arange(50 * classes) % classes
    margins = np.random.default_rng(0).normal(size=(len(labels), classes)) + np.eye(classes)[labels]
    margins = margins[:, 1:] if classes == 2 else margins
    _, decisions = Predictions.of(calibrate(margins, labels, classes, 0.9), margins[..., None])
    assert np.mean(decisions[labels == classes - 1] == classes - 1) == 0.9


def test_fusion_prefers_the_member_that_knows():
    rng, subjects = np.random.default_rng(0), np.arange(400)
    plan = plan_of(subjects % 2, subjects)
    model = scored(plan, rng.normal(size=400) + 2 * (subjects % 2), rng.normal(size=400))
    ((useful, useless),) = model.exported(plan.finals[0]).slopes
    assert useful > 5 * useless > 0


def test_fusion_prefers_the_sound_that_knows_and_the_export_does_the_same():
    rng, subjects = np.random.default_rng(0), np.arange(400).repeat(3)
    labels, sounds = subjects % 2, np.tile(["a", "i", "u"], 400)
    margins = rng.normal(size=1200) + 2 * labels * (sounds == "a") + 3 * (sounds == "u")
    kept = rng.random(1200) < 0.8
    labels, subjects, sounds, margins = (x[kept] for x in (labels, subjects, sounds, margins))
    plain = scored(plan_of(labels, subjects), margins)
    fused = scored(plan := plan_of(labels, subjects, ["sound"], sound=sounds), margins)
    aucs = [model.tested.truth.auc(model.out_of_fold).value for model in (plain, fused)]
    assert aucs[1] > aucs[0] + 0.1
    calibration = fused.exported(plan.finals[0])
    means = fused.tested.people.mean(calibration.weighed(margins[:, None, None], sounds))
    assert abs(calibration.probabilities(means) - fused.predictions.probabilities).mean() < 0.03


def test_no_ones_own_label_changes_their_fused_margin():
    rng, subjects = np.random.default_rng(0), np.arange(80).repeat(2)
    labels, sounds = subjects % 2, np.tile(["a", "i"], 80)
    members = rng.normal(size=(2, 160)) + labels
    flipped = np.where(subjects // 2 % 4 == 0, 1 - labels, labels)
    before, after = (
        scored(plan_of(own, subjects, ["sound"], sound=sounds), *members).out_of_fold
        for own in (labels, flipped)
    )
    same = (before == after)[:, 0]
    assert (
        same.tolist()
        == (scored(plan_of(labels, subjects), members[0]).tested.fit_numbers[::2] == 0).tolist()
    )


def test_what_a_clinician_asks_for():
    labels, decisions = (
        np.repeat([1, 1, 0, 0], [45, 5, 20, 80]),
        np.repeat([1, 0, 1, 0], [45, 5, 20, 80]),
    )
    found = clinical.decision_worth(truth_of(labels), decisions, 0.02)
    ratios = reference.class_likelihood_ratios(labels, decisions)
    assert [
        found[f"{side}_likelihood_ratio"] for side in ("positive", "negative")
    ] == pytest.approx(ratios)
    assert found["ppv"] == pytest.approx(0.018 / (0.018 + 0.196), abs=1e-4)
    assert found["npv_low"] < found["npv"] == pytest.approx(0.784 / 0.786, abs=1e-4)
    assert (found["true_positives"], found["false_positives"]) == (45, 20)
    curve = decision_curve(truth_of(labels), np.eye(2)[decisions], None).set_index("risk")
    assert curve.loc[0.2].tolist() == pytest.approx([(45 - 20 / 4) / 150, (50 - 100 / 4) / 150])


def test_the_calibration_line_shows_probabilities_that_are_too_sure_or_too_high():
    rng = np.random.default_rng(0)
    logits = rng.normal(size=5000)
    truth = truth_of((rng.random(5000) < sigmoid(logits)).astype(int), resamples=0)
    sure, high = (
        clinical.calibration_line(truth, sigmoid(x)[:, None]) for x in (2 * logits, logits + 1)
    )
    assert sure["calibration_slope_low"] < 0.5 < sure["calibration_slope_high"] < 0.6
    assert high["calibration_intercept"] == pytest.approx(-1, abs=0.1)


def test_two_classes_that_are_alike_show_in_their_pair():
    labels = np.arange(300) % 3
    odds = np.exp(
        np.random.default_rng(0).normal(size=(300, 3)) + 4 * np.eye(3)[labels] * [0, 0, 1]
    )
    predictions = Predictions(odds / odds.sum(axis=1, keepdims=True), odds.argmax(axis=1))
    found = clinical.by_class(truth_of(labels), predictions, list("abc"))
    assert [pair["auc_low"] > 0.5 for pair in found["pairs"]] == [False, True, True]
    assert found["classes"]["c"]["auc"] > 0.95
    assert sum(found["confusion"]["a"].values()) == 100


def test_calling_one_site_ill_and_the_other_well_is_one_sided():
    labels, sites = np.arange(80) % 2, np.arange(80) // 40
    assert clinical.one_sided_share(truth_of(labels), sites, sites) == 1
    assert clinical.one_sided_share(truth_of(labels), labels, sites) == 0
    assert clinical.one_sided_share(truth_of(sites), sites, sites) == 0


def test_matched_auc_equals_a_count_over_pairs():
    labels, predictions = sample(120)
    rng = np.random.default_rng(1)
    sites, ages = rng.integers(2, size=120), rng.integers(20, 50, 120)
    sexes, scores = rng.choice(["F", "M", ""], 120), predictions.probabilities[:, 1]
    plan = plan_of(labels, np.arange(120), ["site"], sex=sexes, age=ages, site=sites)
    tested = HeldOut(plan, plan.folds, 100, 0)
    matching = match(tested, [], changed("evaluate"))
    pairs = [
        (i, j)
        for i in np.flatnonzero(labels == 1)
        for j in np.flatnonzero(labels == 0)
        if sites[i] == sites[j] and sexes[i] == sexes[j] != "" and abs(ages[i] - ages[j]) <= 3
    ]
    expected = np.mean([(np.sign(scores[i] - scores[j]) + 1) / 2 for i, j in pairs])
    found = tested.truth.auc(predictions.probabilities, matching.pairs)
    assert found.value == pytest.approx(expected)
    assert (matching.subjects, matching.enough) == (len(np.unique(pairs)), True)
    assert not match(HeldOut(plan, plan.folds[:1], 100, 0), [], changed("evaluate")).enough


@pytest.mark.parametrize("limits", [[3.0], [3.0, 10.0]])
def test_unique_measurements_are_paired_once_and_in_few_blocks(limits):
    values = np.random.default_rng(0).uniform(20, 50, (3000, len(limits)))
    positives, negatives = np.arange(1000), np.arange(1000, 3000)
    blocks = list(near_pairs(Pairs(positives, negatives), values, np.array(limits)))
    found = np.zeros((1000, 2000), int)
    for block in blocks:
        found[np.ix_(block.positives, block.negatives - 1000)] += 1
    expected = (abs(values[positives, None] - values[negatives]) <= limits).all(axis=2)
    assert (found == expected).all()
    assert sum(len(side) for block in blocks for side in block) < expected.sum() / 3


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
    assert found["gaps"]["auc"]["p"] < 0.001
    assert found["gaps"]["sensitivity"]["gap"] == 1


def test_kmeans_accuracy_pairs_clusters_one_to_one():
    assert matched_accuracy(np.array([1, 1, 0, 2]), np.array([0, 0, 1, 2])) == 1
    assert matched_accuracy(np.array([0, 0, 1, 1, 1]), np.array([0, 0, 0, 0, 1])) == 3 / 5
