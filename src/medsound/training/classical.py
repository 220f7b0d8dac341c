"""Fitting the classical models. Each function yields one fitted candidate a setting."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import Any

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.svm import SVC
from torch import Tensor, nn

from medsound.models.classical import AutoAssociators, Mixtures, RbfSvm, Trees
from medsound.models.parts import Affine, LogOdds, Standardise
from medsound.settings import Classical, Classify
from medsound.training.device import Run, infer
from medsound.training.examples import Examples, against_the_rest, ranking_quality
from medsound.training.loop import Schedule, adam, train

Candidates = Iterator[list[nn.Module]]
MAX_COMPONENTS = 512
MAX_SVM_CLIPS = 10_000


def fit_classical(
    candidates: Callable[[Examples, Run], Candidates],
    examples: Examples,
    tuning: Examples,
    settings: Classical,
    run: Run,
) -> nn.Sequential:
    """Standardise, reduce by PCA, and keep the candidate that ranks the tuning subjects best."""
    run = replace(run, bf16=False, checkpoint=None)
    run.begin()
    standardise = Standardise.fitted(examples.inputs)
    pca = principal_components(infer(standardise, examples.inputs), settings.pca_variance)
    reduce = nn.Sequential(standardise, pca)
    held_out = infer(reduce, tuning.inputs)
    best = max(
        candidates(examples.with_inputs(infer(reduce, examples.inputs)), run),
        key=lambda parts: ranking_quality(infer(nn.Sequential(*parts), held_out), tuning),
    )
    return nn.Sequential(*reduce, *best)


def fit_svm_head(examples: Examples, settings: Classify, run: Run) -> nn.Sequential:
    """The SVM head, on frozen latent means."""
    standardise = Standardise.fitted(examples.inputs)
    scaled = examples.balanced().with_inputs(infer(standardise, examples.inputs))
    return nn.Sequential(standardise, _svm(scaled, settings.svm_c, 1, run.seed))


def principal_components(inputs: np.ndarray, variance: float) -> Affine:
    """The leading components that explain the share `variance`, scaled to a mean variance of 1."""
    from sklearn.decomposition import PCA

    pca = PCA(min(MAX_COMPONENTS, *inputs.shape), random_state=0).fit(inputs)
    count = int(np.searchsorted(pca.explained_variance_ratio_.cumsum(), variance)) + 1
    weight = pca.components_[:count] / np.sqrt(pca.explained_variance_[:count].mean())
    return Affine.of(weight, -weight @ pca.mean_)


def svms(examples: Examples, run: Run) -> Candidates:
    with ThreadPoolExecutor(2) as pool:  # libsvm computes on one core, and frees the interpreter
        fits = [
            pool.submit(_svm, examples, c, sharpness, run.seed)
            for sharpness in (0.25, 1)
            for c in (1, 0.3, 3, 10)
        ]
    return ([fit.result()] for fit in fits)


def linear_probes(examples: Examples, run: Run) -> Candidates:
    for c in (0.003, 0.01, 0.03, 0.1):
        fits = [
            LogisticRegression(C=c, max_iter=1000).fit(examples.inputs, truth, examples.weights)
            for truth in against_the_rest(examples.labels, examples.classes).T
        ]
        weight, bias = (
            np.concatenate([getattr(f, k) for f in fits]) for k in ("coef_", "intercept_")
        )
        yield [Affine.of(weight, bias)]


def mixtures(examples: Examples, run: Run) -> Candidates:
    from sklearn.mixture import GaussianMixture

    members = [examples.inputs[examples.labels == label] for label in range(examples.classes)]
    members = [np.repeat(rows, 2, axis=0) if len(rows) == 1 else rows for rows in members]
    for components in (count for count in (1, 2, 4, 8, 16) if count <= min(map(len, members))):
        fits = [
            GaussianMixture(
                components, covariance_type="diag", reg_covar=0.1, random_state=run.seed
            ).fit(rows)
            for rows in members
        ]
        model = Mixtures(examples.classes, components, examples.inputs.shape[1]).holding(
            shares=[fit.weights_ for fit in fits],
            means=[fit.means_ for fit in fits],
            variances=[fit.covariances_ for fit in fits],
        )
        yield [model, LogOdds()]


def boosted_trees(examples: Examples, run: Run) -> Candidates:
    from sklearn.ensemble import AdaBoostClassifier
    from sklearn.tree import DecisionTreeClassifier

    for depth in (1, 2, 3):
        booster = AdaBoostClassifier(
            DecisionTreeClassifier(max_depth=depth),
            n_estimators=200,
            learning_rate=0.5,
            random_state=run.seed,
        ).fit(examples.inputs, examples.labels, examples.weights)
        trees = [estimator.tree_ for estimator in booster.estimators_]
        says = booster.estimator_weights_ / booster.estimator_weights_.sum()
        one_hot = np.eye(examples.classes)
        votes = [
            say * one_hot[t.value[:, 0].argmax(1)] for t, say in zip(trees, says, strict=False)
        ]
        yield [as_trees(trees, votes), LogOdds()]


def forests(examples: Examples, run: Run) -> Candidates:
    from sklearn.ensemble import RandomForestClassifier

    for leaf in (1, 4, 12):
        forest = RandomForestClassifier(300, min_samples_leaf=leaf, random_state=run.seed)
        forest.fit(examples.inputs, examples.labels, examples.weights)
        trees = [estimator.tree_ for estimator in forest.estimators_]
        yield [as_trees(trees, [tree.value[:, 0] / len(trees) for tree in trees]), LogOdds()]


def auto_associators(examples: Examples, run: Run) -> Candidates:
    for bottleneck in (2, 4, 8):
        yield [_auto_associators(examples, bottleneck, run), LogOdds()]


def as_trees(trees: Sequence[Any], votes: Sequence[np.ndarray]) -> Trees:
    """scikit-learn's trees in one table of nodes, with each node's (classes,) votes."""
    roots = np.cumsum([0, *(tree.node_count for tree in trees)])
    branches = []
    for tree, root in zip(trees, roots, strict=False):
        children = np.column_stack([tree.children_left, tree.children_right])
        branches.append(
            root + np.where(children < 0, np.arange(tree.node_count)[:, None], children)
        )
    depth = int(max(tree.max_depth for tree in trees))
    return Trees(len(trees), int(roots[-1]), depth, votes[0].shape[1]).holding(
        roots=roots[:-1],
        branches=np.concatenate(branches),
        features=np.concatenate([tree.feature.clip(0) for tree in trees]),
        thresholds=np.concatenate([tree.threshold for tree in trees]),
        votes=np.concatenate(votes),
    )


def _svm(examples: Examples, c: float, sharpness: float, seed: int) -> RbfSvm:
    examples = _thinned(examples, seed)
    width = examples.inputs.shape[1]
    gamma = sharpness / width
    truths = against_the_rest(examples.labels, examples.classes).T
    duals, bias = np.zeros((len(examples), len(truths))), np.zeros(len(truths))
    for index, truth in enumerate(truths):
        fitted = SVC(C=c, gamma=gamma).fit(examples.inputs, truth, examples.weights)
        duals[fitted.support_, index], bias[index] = fitted.dual_coef_[0], fitted.intercept_[0]
    used = np.flatnonzero(duals.any(axis=1))
    model = RbfSvm(len(used), width, len(truths), gamma)
    return model.holding(support=examples.inputs[used], duals=duals[used], bias=bias)


def _thinned(examples: Examples, seed: int) -> Examples:
    """An SVM's time grows with the square of its clips, so large classes are sampled."""
    if len(examples) <= MAX_SVM_CLIPS:
        return examples
    chances = np.minimum(1, MAX_SVM_CLIPS / examples.classes / np.bincount(examples.labels))
    kept = np.random.default_rng(seed).random(len(examples)) < chances[examples.labels]
    weights = examples.weights / chances[examples.labels]
    return replace(examples, weights=weights / weights[kept].mean()).take(np.flatnonzero(kept))


def _auto_associators(examples: Examples, bottleneck: int, run: Run) -> AutoAssociators:
    inputs, labels = run.tensor(examples.inputs[:]), run.tensor(examples.labels)
    model = AutoAssociators(examples.classes, inputs.shape[1], bottleneck).to(run.device)

    def objective(rows: Tensor) -> dict[str, Tensor]:
        return {"total": model.errors(inputs[rows]).gather(1, labels[rows, None]).mean()}

    optimiser = adam([{"params": model.parameters()}], lr=0.002, weight_decay=0.001)
    train(model, optimiser, objective, examples.weights, Schedule(1, 64, 400), run)
    return model
