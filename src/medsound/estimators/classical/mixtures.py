"""Gaussian mixtures: one for a class and one for the rest, compared by their likelihoods."""

from typing import Any

import numpy as np

from medsound.estimators.classical.scikit import ScikitLearn, convert, seeded
from medsound.graphs.building import Graph, chain, parse, side_by_side


class Mixtures(ScikitLearn):
    """The margin is the log-likelihood ratio for each dimension."""

    def _fit(self, inputs: np.ndarray, truth: np.ndarray, weights: np.ndarray, seed: int) -> Any:
        sides = [inputs[~truth], inputs[truth]]
        count = min(self.classifier.n_components, *map(len, sides))
        mixture = seeded(self.classifier, seed).set_params(n_components=count)
        # scikit-learn needs two rows or more.
        return [seeded(mixture, seed).fit(rows.repeat(1 + (len(rows) == 1), 0)) for rows in sides]

    def _margin(self, fitted: Any, inputs: np.ndarray) -> np.ndarray:
        rest, own = (mixture.score_samples(inputs) for mixture in fitted)
        return (own - rest) / inputs.shape[1]

    def _graph(self, fitted: Any, inputs: np.ndarray) -> Graph:
        width = inputs.shape[1]
        both = side_by_side([convert(one, width, {"score_samples": True}) for one in fitted])
        ratio = parse("y = MatMul(x, signs)", signs=np.array([[-1], [1]]) / width)
        return chain(likelihoods=both, ratio=ratio)


def mixtures() -> list[Mixtures]:
    from sklearn.mixture import GaussianMixture

    options = {"covariance_type": "diag", "reg_covar": 0.1}
    return [Mixtures(GaussianMixture(count, **options)) for count in (1, 2, 4, 8, 16)]
