from dataclasses import replace

import numpy as np
import pytest
from sklearn import discriminant_analysis, ensemble, linear_model, naive_bayes, neighbors, tree
from sklearn.calibration import CalibratedClassifierCV
from sklearn.decomposition import PCA
from sklearn.mixture import GaussianMixture
from sklearn.model_selection import GridSearchCV
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC, LinearSVC

from medsound.estimators.classical import svm
from medsound.estimators.classical.mixtures import mixtures
from medsound.estimators.classical.scikit import ScikitLearn
from medsound.estimators.classical.tuning import Tuned
from medsound.estimators.examples import Examples, ranking_quality
from medsound.estimators.run import Run
from medsound.graphs.building import NotExportable, run


def vectors(count=90, classes=2, seed=0):
    labels = np.arange(count) % classes
    inputs = np.random.default_rng(seed).normal(size=(count, 6)) + 2.5 * np.eye(6)[labels]
    return Examples(inputs.astype(np.float32), labels, classes, np.ones(count))


CLASSIFIERS = [
    linear_model.LogisticRegression(),
    linear_model.RidgeClassifier(),
    linear_model.SGDClassifier(),
    SVC(),
    LinearSVC(),
    discriminant_analysis.LinearDiscriminantAnalysis(),
    discriminant_analysis.QuadraticDiscriminantAnalysis(),
    naive_bayes.GaussianNB(),
    neighbors.KNeighborsClassifier(),
    tree.DecisionTreeClassifier(max_depth=3),
    ensemble.ExtraTreesClassifier(300),
    ensemble.GradientBoostingClassifier(n_estimators=20),
    ensemble.HistGradientBoostingClassifier(max_iter=20),
    MLPClassifier([8], solver="lbfgs", alpha=3, max_iter=500),
    make_pipeline(PCA(4), SVC()),
    GridSearchCV(SVC(), {"C": [1, 3]}),
    CalibratedClassifierCV(LinearSVC()),
]


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("classifier", CLASSIFIERS, ids=lambda model: type(model).__name__)
def test_any_classifier_learns_and_its_graph_scores_new_rows_alike(classifier, classes):
    examples, tuning, test = (vectors(classes=classes, seed=seed) for seed in range(3))
    fitted = Tuned(classifier).fit(examples, tuning, Run())
    margins = fitted.margins(test.inputs)
    assert ranking_quality(margins, test) > 0.8
    exported = run(fitted.export(tuning.inputs[:24]), test.inputs)
    assert exported == pytest.approx(margins, rel=2e-3, abs=2e-3)


def test_a_classifier_without_a_converter_is_fitted_and_says_so():
    fitted = Tuned(neighbors.NearestCentroid).fit(vectors(), vectors(seed=1), Run())
    assert ranking_quality(fitted.margins(vectors(seed=2).inputs), vectors(seed=2)) > 0.9
    with pytest.raises(NotExportable, match="NearestCentroid"):
        fitted.export(vectors().inputs)


def test_margins_are_scikit_learns_own():
    examples, new = vectors(), vectors(seed=1).inputs
    x, y = examples.inputs, examples.labels
    densities = [
        GaussianMixture(covariance_type="diag", reg_covar=0.1).fit(x[y == label]).score_samples(new)
        for label in (0, 1)
    ]
    expected = {
        svm.svms()[0]: SVC(gamma=0.25 / 6).fit(x, y).decision_function(new),
        mixtures()[0]: (densities[1] - densities[0]) / 6,
    }
    for estimator, margins in expected.items():
        found = estimator.fit(examples, examples, Run()).margins(new)[:, 0]
        assert found == pytest.approx(margins, abs=1e-4)


def test_weights_reach_the_last_step_of_a_pipeline():
    examples = vectors()
    lopsided = Examples(examples.inputs, examples.labels, 2, 1 + 99.0 * examples.labels)
    model = make_pipeline(PCA(2), linear_model.LogisticRegression())
    even, uneven = (
        ScikitLearn(model).fit(rows, rows, Run()).margins(examples.inputs).mean()
        for rows in (examples, lopsided)
    )
    assert uneven > even + 1


def test_the_candidate_that_ranks_held_out_rows_best_is_kept_and_learns_from_all():
    rng = np.random.default_rng(0)
    examples = vectors(300)
    examples = replace(examples, inputs=examples.inputs + 2 * rng.normal(size=(300, 6)))
    candidates = [tree.DecisionTreeClassifier(), linear_model.LogisticRegression()]
    fitted = Tuned(lambda: candidates).fit(
        replace(examples, folds=np.arange(300) % 3), examples, Run()
    )
    assert fitted.best.classifier is candidates[1]
    whole = Tuned(candidates[1]).fit(examples, examples, Run()).margins(examples.inputs)
    assert fitted.margins(examples.inputs) == pytest.approx(whole)
    assert 0.7 < ranking_quality(fitted.held_out, examples) < ranking_quality(whole, examples)


def test_missing_values_and_spectrograms_are_taken():
    examples = vectors()
    inputs = examples.inputs.copy()
    inputs[:, 5], inputs[::7, 4] = np.nan, np.nan
    examples = examples.with_inputs(inputs.reshape(-1, 3, 2))
    fitted = Tuned(SVC, Tuned.Settings(pca_variance=0.99)).fit(examples, examples, Run())
    assert ranking_quality(run(fitted.export(examples.inputs), examples.inputs), examples) > 0.9


def test_a_large_svm_is_fitted_on_a_sample_that_keeps_the_rare_class(monkeypatch):
    monkeypatch.setattr(svm, "MAX_CLIPS", 40)
    examples = vectors(2000)
    examples = examples.take(np.flatnonzero((examples.labels == 0) | (np.arange(2000) < 30)))
    fitted = svm.Svm(1, 1).fit(examples.balanced(), examples, Run())
    assert len(fitted.vectors) < 50
    assert ranking_quality(fitted.margins(vectors(seed=1).inputs), vectors(seed=1)) > 0.85


@pytest.mark.parametrize("classes", [2, 3])
def test_an_svm_is_the_same_whether_or_not_its_kernel_is_held(monkeypatch, classes):
    rng = np.random.default_rng(0)
    labels, weights = np.arange(90) % classes, rng.uniform(0.5, 2, 90)
    examples = Examples(rng.normal(size=(90, 4)) + labels[:, None], labels, classes, weights)
    held = svm.Svm(3, 1).fit(examples, examples, Run())
    monkeypatch.setattr(svm, "MAX_KERNEL_ROWS", 0)
    expected = svm.Svm(3, 1).fit(examples, examples, Run()).margins(examples.inputs)
    assert held.margins(examples.inputs) == pytest.approx(expected, abs=5e-3)
    assert run(held.export(examples.inputs), examples.inputs) == pytest.approx(expected, abs=5e-3)
