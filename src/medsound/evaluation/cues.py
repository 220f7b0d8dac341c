"""How far a model's score moves when two people of different classes trade a part of their sound.

A *shift* is towards the other person's class, in standard deviations of the held-out scores.
"""

from collections.abc import Iterator
from itertools import combinations

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from medsound.corpus.privacy import MIN_SUBJECTS
from medsound.evaluation.bootstrap import mean_of_defined, subject_counts
from medsound.evaluation.intervals import Figures, Interval
from medsound.protocol.ranking import ratio

RESAMPLES = 400


def pair_up(clips: pd.DataFrame, seed: int) -> Iterator[tuple[int, int]]:
    """Pairs of clips, by their index, from people of two classes. Nobody is in two pairs.

    `clips` has each one's `subject`, `label`, kind of `sound` and `length`. A partner is as like in
    the last two as can be, and every two classes take their turn.
    """
    free = clips.sample(frac=1, random_state=seed)
    rarest_first = list(free["label"].value_counts().sort_index().sort_values(kind="stable").index)
    while (before := len(free)) > 1:
        for classes in combinations(rarest_first, 2):
            ones, others = (free[free["label"] == label] for label in classes)
            if ones.empty:
                continue
            one = ones.iloc[0]
            if (others := others[others["subject"] != one["subject"]]).empty:
                continue
            unlike = (others["sound"] != one["sound"]).to_numpy()
            partner = np.lexsort((abs(others["length"] - one["length"]).to_numpy(), unlike))[0]
            pair = ones.index[0], others.index[partner]
            free = free[~free["subject"].isin(clips.loc[list(pair), "subject"])]
            yield pair
        if len(free) == before:
            return


def leaning(margins: np.ndarray, away_from: int, towards: int) -> np.ndarray:
    """How much margins, shaped (..., margins), favour one class over another."""
    if margins.shape[-1] == 1:
        return margins[..., 0] * (towards - away_from)
    return margins[..., towards] - margins[..., away_from]


def pair_shifts(margins: np.ndarray, labels: tuple[int, int], held_out: np.ndarray) -> np.ndarray:
    """The shift for the whole sound, and then for each part of it that a pair traded.

    `margins` is shaped (2, 1 + parts, margins), with the clips as recorded first. A shift is the
    mean of both people's, so what the cutting itself does to any score cancels.
    """
    first, second = leaning(margins, *labels) / (leaning(held_out, *labels).std() or np.inf)
    return np.r_[second[0] - first[0], (first[1:] - first[0] + second[0] - second[1:]) / 2]


def mean_shifts(shifts: np.ndarray) -> list[Figures]:
    """The mean of each column of `shifts`, which has a row for each pair, with its interval."""
    errors = shifts.std(axis=0, ddof=1) / np.sqrt(len(shifts))
    return _judged(shifts.mean(axis=0), errors, len(shifts))


def measure_shifts(
    measures: pd.DataFrame, margins: np.ndarray, labels: np.ndarray, subjects: np.ndarray, seed: int
) -> dict[str, Figures]:
    """The shift for each measure, the largest first. There is a row for each held-out person.

    No sound can be given another's jitter alone, so the trade is made in a regression: the score's
    slope on the measure's ranks within the classes, times how far the classes lie apart in them.
    A measure that goes with the label, but that the score does not follow, so gets none.
    """
    enough = measures.groupby(subjects).count().astype(bool).sum() >= MIN_SUBJECTS
    measures = measures.loc[:, enough & (measures.nunique() > 1)]
    ranks = measures.rank()
    ranks = (ranks - ranks.mean()).fillna(0).to_numpy()
    counts, draws = subject_counts(subjects, RESAMPLES, seed), []
    for classes in combinations(np.unique(labels), 2):
        scores = leaning(margins, *classes)
        scores = (scores - scores.mean()) / (scores.std() or np.inf)
        one, other = (_sums(ranks[c], scores[c], counts[c]) for c in labels == np.c_[[*classes]])
        _, squares, products = one + other
        draws.append(ratio(products, squares.round(6)) * (other[0] - one[0]))
    shifts = mean_of_defined(draws)
    defined = np.isfinite(shifts[:, 0])
    errors = np.nanstd(shifts[defined], axis=1)
    judged = _judged(shifts[defined, 0], errors, len(np.unique(subjects)))
    found = dict(zip(measures.columns[defined], judged, strict=True))
    return dict(sorted(found.items(), key=lambda named: -named[1]["shift"]))


def _judged(shifts: np.ndarray, errors: np.ndarray, size: int) -> list[Figures]:
    """Each shift with Student's interval, and whether it `counts`, allowing for their number."""
    usual, strict = stdtrit(size - 1, [0.975, 1 - 0.025 / max(len(shifts), 1)])
    return [
        Interval(shift, shift - usual * error, shift + usual * error).named("shift")
        | {"counts": bool(shift > strict * error)}
        for shift, error in zip(shifts, errors, strict=True)
    ]


def _sums(values: np.ndarray, scores: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """In one class: each column's mean, sum of squares and sum of products with the scores."""
    weights = counts.astype(float)
    totals = values.T @ weights
    means = ratio(totals, weights.sum(axis=0))
    squares = np.square(values).T @ weights - means * totals
    return np.array([means, squares, (values.T * scores) @ weights - means * (scores @ weights)])
