"""Whether each attribute lives in its own latent block, and only there.

Every figure is computed within one fit and then combined: two fits' latents are different spaces.
"""

import warnings
from typing import Any

import numpy as np
import pandas as pd
from scipy.optimize import linear_sum_assignment
from sklearn.cluster import KMeans
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.exceptions import ConvergenceWarning
from sklearn.manifold import TSNE

from medsound.corpus.variable import Variable
from medsound.evaluation.bootstrap import DIGITS, summarise
from medsound.evaluation.probes import MAX_TRAINING_UNITS, OutOfFold, strongest_probe
from medsound.parallel import progress

LABEL, BETA = "label", "beta"
PERMUTATIONS = 50
BINS = 5


def measure(
    tested: OutOfFold,
    latents: list[np.ndarray],
    blocks: dict[str, slice],
    attributes: dict[str, Variable],
) -> dict[str, dict[str, Any]]:
    """The figures of each attribute and of the label, whose own block is all of z."""
    label = Variable(tested.cohort.units["label"].to_numpy(dtype=str))
    results = {}
    for name, variable in progress({**attributes, LABEL: label}.items(), "probes"):
        known = variable.known[tested.rows]
        results[name] = {"recordings": tested.units["recording"][known].nunique()}
        if len(set(variable.values[tested.rows][known])) > 1:
            own = {name: slice(None)} | blocks
            results[name] |= _clustering(tested, [z[:, own[name]] for z in latents], variable)
            results[name] |= _probe_matrix(tested, latents, own, name, variable)
    varying = {name: attributes[name] for name in attributes if len(results[name]) > 1}
    for name, figures in _mig_and_dci(tested, latents, blocks, varying).items():
        results[name] |= figures
    return results


def matched_accuracy(clusters: np.ndarray, categories: np.ndarray) -> float:
    """The share that agrees under the best one-to-one pairing of clusters and categories."""
    table = _contingency(clusters, categories)
    return float(table[linear_sum_assignment(table, maximize=True)].sum() / len(clusters))


def tsne(latent: np.ndarray) -> np.ndarray:
    if len(latent) < 5:
        return latent[:, [0, -1]]
    perplexity = min(30, (len(latent) - 1) / 3)
    start = "pca" if latent.shape[1] > 1 else "random"
    return TSNE(perplexity=perplexity, init=start, max_iter=500, random_state=0).fit_transform(
        latent
    )


def _probe_matrix(
    tested: OutOfFold,
    latents: list[np.ndarray],
    blocks: dict[str, slice],
    name: str,
    variable: Variable,
) -> dict[str, Any]:
    metric = "rho" if variable.numeric else "auc"
    figures: dict[str, Any] = {"chance": 0.0 if variable.numeric else 0.5}
    scopes = {"blocks": False} | ({} if name == LABEL else {"within_classes": True})
    for scope, within_classes in scopes.items():
        figures[scope] = {}
        for block, columns in blocks.items():
            parts = [latent[:, columns] for latent in latents]
            reading = strongest_probe(tested, parts, variable, within_classes=within_classes)
            if reading and (found := summarise(metric, reading.draws)):
                chance = round(reading.chance, DIGITS)
                figures[scope][block] = {**found, "permuted": chance, "probe": reading.probe}
    for key, block in (("own_block", name), ("residual", BETA)):
        if block in figures["blocks"]:
            figures[f"{key}_{metric}"] = figures["blocks"][block][metric]
    return figures


def _clustering(
    tested: OutOfFold, latents: list[np.ndarray], variable: Variable
) -> dict[str, float]:
    """k-means on each fit's held-out recordings, beside two levels that need no clustering."""
    if variable.numeric:
        return {}
    rng, codes = np.random.default_rng(0), variable.codes()
    rows, sizes = [], []
    for fit, latent in zip(tested.plan.folds, latents, strict=True):
        units = fit.test[variable.known[fit.test]]
        if not len(units):
            continue
        truth = codes[units]
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", ConvergenceWarning)  # a collapsed block is a result
            clusters = KMeans(len(set(truth)), n_init=10, random_state=0).fit_predict(latent[units])
        chance = [matched_accuracy(clusters, rng.permutation(truth)) for _ in range(PERMUTATIONS)]
        majority = np.bincount(truth).max() / len(truth)
        rows.append([matched_accuracy(clusters, truth), np.mean(chance), majority])
        sizes.append(len(units))
    means = np.average(np.array(rows), axis=0, weights=sizes).round(DIGITS).tolist()
    return dict(zip(("kmeans_accuracy", "kmeans_chance", "majority_share"), means, strict=True))


def _mig_and_dci(
    tested: OutOfFold,
    latents: list[np.ndarray],
    blocks: dict[str, slice],
    attributes: dict[str, Variable],
) -> dict[str, dict[str, float]]:
    """MIG and DCI by blocks and not by single dimensions, since an attribute owns several."""
    rows = []
    for fit, latent in zip(tested.plan.folds, latents, strict=True):
        importances = {}
        for name, variable in attributes.items():
            units = fit.test[variable.known[fit.test]][:MAX_TRAINING_UNITS]
            truth = _binned(variable.values[units]) if variable.numeric else variable.codes()[units]
            if len(set(truth)) < 2:
                continue
            shares = np.array([_information_share(_binned(z), truth) for z in latent[units].T])
            *_, second, top = sorted(shares[block].max() for block in blocks.values())
            forest = ExtraTreesClassifier(20, max_features=None, max_depth=4, random_state=0)
            with warnings.catch_warnings():
                warnings.simplefilter("ignore", UserWarning)  # many categories for few recordings
                weights = forest.fit(latent[units], truth).feature_importances_
            importances[name] = {block: weights[columns].sum() for block, columns in blocks.items()}
            completeness = _concentration(list(importances[name].values()))
            rows.append({"name": name, "mig": top - second, "dci_completeness": completeness})
        for name in importances if len(importances) > 1 else []:
            purity = _concentration([found[name] for found in importances.values()])
            rows.append({"name": name, "dci_disentanglement": purity})
    if not rows:
        return {}
    means = pd.DataFrame(rows).groupby("name").mean().round(DIGITS)
    return {str(name): row.dropna().to_dict() for name, row in means.iterrows()}


def _binned(values: np.ndarray) -> np.ndarray:
    if not len(values):
        return values
    return np.quantile(values, np.arange(1, BINS) / BINS).searchsorted(values)


def _contingency(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    table = np.zeros((first.max() + 1, second.max() + 1))
    np.add.at(table, (first, second), 1)
    return table


def _information_share(bins: np.ndarray, truth: np.ndarray) -> float:
    """Mutual information over the entropy of `truth`."""
    table = _contingency(bins, truth)
    whole, given, own = (_entropy(counts) for counts in (table, table.sum(1), table.sum(0)))
    return (given + own - whole) / own


def _entropy(counts: np.ndarray) -> float:
    shares = counts[counts > 0] / counts.sum()
    return float(-shares @ np.log(shares))


def _concentration(weights: list[float]) -> float:
    """1 when one entry holds everything, and 0 when all hold the same."""
    return 1 - _entropy(np.array(weights)) / np.log(len(weights)) if sum(weights) else 0.0
