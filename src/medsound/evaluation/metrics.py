"""The metrics that every model gets."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from medsound.evaluation.bootstrap import mean_of_defined, summarise_all
from medsound.evaluation.calibration import Calibration
from medsound.evaluation.intervals import Auc, Figures, share_interval
from medsound.protocol import ranking
from medsound.protocol.ranking import ratio
from medsound.protocol.targets import against_the_rest, target_classes


class Predictions(NamedTuple):
    probabilities: np.ndarray  # (n, classes)
    decisions: np.ndarray

    @classmethod
    def of(cls, calibration: Calibration, margins: np.ndarray) -> "Predictions":
        probabilities = calibration.probabilities(margins)
        return cls(probabilities, calibration.decisions(probabilities))

    def take(self, rows: np.ndarray) -> "Predictions":
        return Predictions(self.probabilities[rows], self.decisions[rows])

    def columns(self, classes: list[str]) -> dict[str, np.ndarray]:
        """`score` is the positive class's probability; above two classes, each has its own too."""
        each = zip(classes, self.probabilities.T, strict=True) if len(classes) > 2 else []
        return {
            "score": self.probabilities[:, -1],
            "prediction": np.array(classes)[self.decisions],
            **{f"score_{name}": probabilities for name, probabilities in each},
        }


@dataclass(frozen=True)
class Truth:
    """What predictions are scored against. Above two classes, metrics are macro one-vs-rest."""

    labels: np.ndarray
    classes: int
    strata: np.ndarray  # AUC compares no scores across them, and leaves out a negative one.
    counts: np.ndarray  # from `subject_counts`
    cross_validated: bool = True  # as opposed to the scores of one frozen model

    @property
    def targets(self) -> list[int]:
        return target_classes(self.classes)

    def take(self, rows: np.ndarray) -> "Truth":
        taken = {name: getattr(self, name)[rows] for name in ("labels", "strata", "counts")}
        return replace(self, **taken)

    def within(self, strata: np.ndarray) -> "Truth":
        """The same truth, with each stratum divided further by these values."""
        values, codes = np.unique(strata, return_inverse=True)
        return replace(self, strata=self.strata * len(values) + codes)

    @cached_property
    def pairs(self) -> list[list[ranking.Pairs]]:
        return [ranking.pairs_within(self.labels == t, self.strata) for t in self.targets]

    def auc(self, scores: np.ndarray, pairs: list[list[ranking.Pairs]] | None = None) -> Auc:
        """The mean AUC over the target classes, of scores shaped (n, margins) or (n, classes).

        `pairs` has, for each target, the pairs to compare; by default, all within a stratum.
        """
        return Auc.mean(self.auc_of_each(scores, pairs))

    def auc_of_each(
        self, scores: np.ndarray, pairs: list[list[ranking.Pairs]] | None = None
    ) -> list[Auc]:
        found = []
        for column, own in zip(scores.T[-len(self.targets) :], pairs or self.pairs, strict=True):
            sizes = [len(np.unique(np.concatenate(side))) for side in zip(*own, strict=True)]
            draws = ranking.auc(column, own, self.counts)
            found.append(Auc(draws, np.array([sizes or [1, 1]]), self.cross_validated))
        return found

    def share(self, name: str, hits: np.ndarray, among: np.ndarray) -> Figures:
        draws = ratio(self._total(hits & among), self._total(among))
        return share_interval(draws, among.sum(), cross_validated=self.cross_validated).named(name)

    def decision_metrics(self, decisions: np.ndarray) -> dict[str, np.ndarray]:
        confusion = np.array(
            [
                [self._total((self.labels == t) & (decisions == d)) for d in range(self.classes)]
                for t in range(self.classes)
            ]
        )
        hits = confusion.diagonal().T
        actual, flagged, total = confusion.sum(axis=1), confusion.sum(axis=0), confusion.sum((0, 1))
        per_class = {
            "recall": ratio(hits, actual),
            "sensitivity": ratio(hits, actual),
            "specificity": 1 - ratio(flagged - hits, total - actual),
            "precision": hits / np.maximum(flagged, 1),  # 0 when nothing is flagged
            "f1": ratio(2 * hits, actual + flagged),
        }
        return {
            **{name: mean_of_defined(list(rows[self.targets])) for name, rows in per_class.items()},
            "accuracy": ratio(hits.sum(axis=0), total),
            "balanced_accuracy": mean_of_defined(list(per_class["sensitivity"])),
        }

    def decision_figures(self, decisions: np.ndarray) -> Figures:
        """Shares of people get Wilson's interval, and the rest the bootstrap's percentiles."""
        draws, everybody = self.decision_metrics(decisions), len(self.labels)
        positives = int(np.isin(self.labels, self.targets).sum())
        counted = {
            "recall": positives,
            "sensitivity": positives,
            "specificity": everybody * len(self.targets) - positives,
            "precision": int(np.isin(decisions, self.targets).sum()) or 1,
            "accuracy": everybody,
            "balanced_accuracy": everybody,
        }
        figures = summarise_all(draws)
        for name, people in counted.items():
            found = share_interval(draws[name], people, cross_validated=self.cross_validated)
            figures |= found.named(name)
        return figures

    def figures(self, predictions: Predictions) -> Figures:
        """Every metric, with its interval."""
        probabilities = predictions.probabilities
        truths = against_the_rest(self.labels, self.classes)
        precisions = [
            ranking.average_precision(probabilities[:, target], truth, self.counts)
            for target, truth in zip(self.targets, truths.T, strict=True)
        ]
        squared_errors = np.square(probabilities[:, self.targets] - truths).mean(axis=1)
        draws = {
            "average_precision": mean_of_defined(precisions),
            "brier": ratio(squared_errors @ self.counts, self.counts.sum(axis=0)),
        }
        auc = self.auc(probabilities).interval.named("auc")
        return auc | self.decision_figures(predictions.decisions) | summarise_all(draws)

    def _total(self, rows: np.ndarray) -> np.ndarray:
        return self.counts[rows].sum(axis=0, dtype=float)
