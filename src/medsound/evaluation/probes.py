"""How well a variable can be read from latent means, on subjects that the VAE never saw."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.linalg import solve
from scipy.spatial.distance import cdist

from medsound.corpus.variable import Variable
from medsound.evaluation.metrics import Truth
from medsound.evaluation.scoring import OutOfFold
from medsound.protocol.ranking import rank_correlation

MAX_TRAINING_UNITS = 1000
INNER_FOLDS = 4
RIDGE = 1.0


@dataclass(frozen=True)
class Reading:
    probe: str
    draws: np.ndarray  # of the AUC, or of Spearman's rho for a measurement


def strongest_probe(
    tested: OutOfFold, latents: list[np.ndarray], variable: Variable, *, within_classes: bool
) -> Reading | None:
    """The best of a linear and an RBF probe, fitted on training subjects or on new ones alone.

    `latents` holds the (units, width) means of each tested fit. `within_classes` takes each
    class's mean out of both sides, and compares recordings of one class only.
    """
    cohort = tested.cohort
    targets = _targets(variable)
    strata = cohort.labels * within_classes
    guesses: dict[str, np.ndarray] = {}
    for fit, latent in zip(tested.plan.folds, latents, strict=True):
        for source, train, test in _splits(fit.train, fit.test, cohort.subjects):
            train = train[variable.known[train]]
            train = np.random.default_rng(0).permutation(train)[:MAX_TRAINING_UNITS]
            if len(train) < 2 or not len(test):
                continue
            inputs, wanted = (_centred(values, strata, train) for values in (latent, targets))
            inputs = inputs / (inputs[train].std(axis=0) + 1e-9)
            for kind, guess in _ridge_guesses(inputs[train], wanted[train], inputs[test]).items():
                guesses.setdefault(f"{kind}, {source}", np.zeros_like(targets))[test] = guess

    readings = [
        Reading(probe, _agreement(tested, variable, guess[tested.rows], strata[tested.rows]))
        for probe, guess in guesses.items()
    ]
    defined = [reading for reading in readings if np.isfinite(reading.draws[0])]
    return max(defined, key=lambda reading: reading.draws[0], default=None)


def _targets(variable: Variable) -> np.ndarray:
    if variable.numeric:
        return variable.values[:, None]
    return (variable.codes()[:, None] == np.arange(len(variable.levels()))).astype(float)


def _splits(
    train: np.ndarray, test: np.ndarray, subjects: np.ndarray
) -> Iterator[tuple[str, np.ndarray, np.ndarray]]:
    yield "training subjects", train, test
    inner = np.unique(subjects[test], return_inverse=True)[1] % INNER_FOLDS
    for fold in range(INNER_FOLDS):
        yield "new subjects", test[inner != fold], test[inner == fold]


def _centred(values: np.ndarray, strata: np.ndarray, train: np.ndarray) -> np.ndarray:
    result = values - values[train].mean(axis=0)
    for stratum in np.unique(strata[train]):
        result[strata == stratum] -= result[train[strata[train] == stratum]].mean(axis=0)
    return result


def _ridge_guesses(
    inputs: np.ndarray, wanted: np.ndarray, new: np.ndarray
) -> dict[str, np.ndarray]:
    def ridge(gram: np.ndarray, right: np.ndarray) -> np.ndarray:
        return solve(gram + RIDGE * np.eye(len(gram)), right, assume_a="pos", check_finite=False)

    def kernel(rows: np.ndarray) -> np.ndarray:
        return np.exp(-cdist(rows, inputs, "sqeuclidean") / inputs.shape[1])

    return {
        "linear": new @ ridge(inputs.T @ inputs, inputs.T @ wanted),
        "RBF": kernel(new) @ ridge(kernel(inputs), wanted),
    }


def _agreement(
    tested: OutOfFold, variable: Variable, guesses: np.ndarray, classes: np.ndarray
) -> np.ndarray:
    own, counts = variable.take(tested.rows), tested.truth.counts
    strata = np.where(own.known, tested.truth.fits * tested.truth.classes + classes, -1)
    if variable.numeric:
        return rank_correlation(guesses[:, 0], own.values, strata, counts)
    return Truth(variable.codes()[tested.rows], guesses.shape[1], strata, counts).auc(guesses)
