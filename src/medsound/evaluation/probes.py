"""How well a variable can be read from latent means, on subjects that the VAE never saw."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.linalg import solve
from scipy.spatial.distance import cdist

from medsound.corpus.variable import Variable
from medsound.evaluation.bootstrap import subject_counts
from medsound.evaluation.metrics import Truth
from medsound.protocol.plan import Plan
from medsound.protocol.ranking import rank_correlation

MAX_TRAINING_UNITS = 1000
INNER_FOLDS = 4
RIDGE = 1.0
PERMUTATIONS = 10


class OutOfFold:
    """The units that the first deal's folds test, fold by fold."""

    def __init__(self, plan: Plan, resamples: int, seed: int) -> None:
        self.plan, self.cohort, fits = plan, plan.cohort, plan.folds
        self.rows = np.concatenate([fit.test for fit in fits])
        self.units = self.cohort.units.iloc[self.rows]
        self.fits = np.repeat(np.arange(len(fits)), [len(fit.test) for fit in fits])
        self.counts = subject_counts(self.cohort.subjects[self.rows], resamples, seed)


@dataclass(frozen=True)
class Reading:
    probe: str
    draws: np.ndarray  # of the AUC, or of Spearman's rho for a measurement
    chance: float  # what the strongest probe reaches on average when the variable is shuffled


def strongest_probe(
    tested: OutOfFold, latents: list[np.ndarray], variable: Variable, *, within_classes: bool
) -> Reading | None:
    """The best of a linear and an RBF probe, fitted on training subjects or on new ones alone.

    `latents` holds the (units, width) means of each tested fit. `within_classes` takes each
    class's mean out of both sides, and compares recordings of one class only.
    """
    cohort = tested.cohort
    strata = cohort.labels * within_classes
    variables = [variable, *_shuffled(variable, cohort.subjects, strata)]
    targets = np.hstack([_targets(one, variable) for one in variables])
    guesses: dict[str, np.ndarray] = defaultdict(lambda: np.zeros(targets.shape))
    for fit, latent in zip(tested.plan.folds, latents, strict=True):
        for source, train, test in _splits(fit.train, fit.test, cohort.subjects):
            train = train[variable.known[train]]
            train = np.random.default_rng(0).permutation(train)[:MAX_TRAINING_UNITS]
            if len(train) < 2 or not len(test):
                continue
            inputs, new = (_centred(latent, strata, train, rows) for rows in (train, test))
            wanted, spread = _centred(targets, strata, train, train), inputs.std(axis=0) + 1e-9
            for kind, guess in _ridge_guesses(inputs / spread, wanted, new / spread).items():
                guesses[f"{kind}, {source}"][test] = guess

    parts = np.where(variable.known, strata, -1)[tested.rows]
    parts = np.where(parts < 0, -1, parts * len(latents) + tested.fits)
    best = []
    for number, one in enumerate(variables):
        counts = tested.counts[:, :1] if number else tested.counts  # A shuffle needs no interval.
        agreement = _agreement(one, variable, tested.rows, parts, counts)
        draws = {
            probe: agreement(np.hsplit(guess, len(variables))[number][tested.rows])
            for probe, guess in guesses.items()
        }
        defined = [(probe, found) for probe, found in draws.items() if np.isfinite(found[0])]
        if not defined and not number:
            return None
        best += sorted(defined, key=lambda reading: -reading[1][0])[:1]
    return Reading(*best[0], float(np.mean([draws[0] for _, draws in best[1:] or best])))


def _shuffled(variable: Variable, subjects: np.ndarray, strata: np.ndarray) -> Iterator[Variable]:
    """Each subject with the value of another from the same stratum. Missing values stay missing."""
    rng, rows = np.random.default_rng(0), np.flatnonzero(variable.known)
    keys = strata[rows] * (subjects.max() + 1) + subjects[rows]
    _, first, owners = np.unique(keys, return_index=True, return_inverse=True)
    for _ in range(PERMUTATIONS):
        donors = first[np.lexsort((rng.random(len(first)), strata[rows][first]))]
        values = variable.values.copy()
        values[rows] = variable.values[rows][donors][owners]
        yield Variable(values)


def _codes(one: Variable, original: Variable) -> np.ndarray:
    return pd.Index(original.levels(), dtype=str).get_indexer(one.values)


def _targets(one: Variable, original: Variable) -> np.ndarray:
    if one.numeric:
        return one.values[:, None]
    return _codes(one, original)[:, None] == np.arange(len(original.levels()))


def _splits(
    train: np.ndarray, test: np.ndarray, subjects: np.ndarray
) -> Iterator[tuple[str, np.ndarray, np.ndarray]]:
    yield "training subjects", train, test
    inner = np.unique(subjects[test], return_inverse=True)[1] % INNER_FOLDS
    for fold in range(INNER_FOLDS):
        yield "new subjects", test[inner != fold], test[inner == fold]


def _centred(
    values: np.ndarray, strata: np.ndarray, train: np.ndarray, rows: np.ndarray
) -> np.ndarray:
    """The values of `rows`, less the mean of their stratum's `train` rows, or else of all those."""
    learned = values[train] - (mean := values[train].mean(axis=0))
    result = values[rows] - mean
    for stratum in np.unique(strata[train]):
        result[strata[rows] == stratum] -= learned[strata[train] == stratum].mean(axis=0)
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
    one: Variable, original: Variable, rows: np.ndarray, strata: np.ndarray, counts: np.ndarray
) -> Callable[[np.ndarray], np.ndarray]:
    """From guesses at the variable's values in these rows, to the draws of how good they are."""
    if one.numeric:
        return lambda guesses: rank_correlation(guesses[:, 0], one.values[rows], strata, counts)
    truth = Truth(_codes(one, original)[rows], len(original.levels()), strata, counts)
    return lambda guesses: truth.auc(guesses).draws
