"""The metrics that every model gets."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from medsound.evaluation.bootstrap import mean_of_defined
from medsound.protocol import ranking
from medsound.protocol.ranking import ratio
from medsound.protocol.targets import against_the_rest, target_classes


class Predictions(NamedTuple):
    probabilities: np.ndarray  # (n, classes)
    decisions: np.ndarray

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
    fits: np.ndarray  # which model scored each row: AUC compares no scores across them
    counts: np.ndarray  # from `subject_counts`

    @property
    def targets(self) -> list[int]:
        return target_classes(self.classes)

    def take(self, rows: np.ndarray) -> "Truth":
        return Truth(self.labels[rows], self.classes, self.fits[rows], self.counts[rows])

    def pairs(self) -> list[list[ranking.Pairs]]:
        return [ranking.pairs_within(self.labels == target, self.fits) for target in self.targets]

    @property
    def ranked(self) -> np.ndarray:
        """Which rows take part in the AUC: those whose model also scored another class."""
        fits = np.unique(np.column_stack([self.fits, self.labels]), axis=0)[:, 0]
        return np.isin(self.fits, fits[1:][fits[1:] == fits[:-1]])

    def auc(self, scores: np.ndarray, pairs: list[list[ranking.Pairs]] | None = None) -> np.ndarray:
        """`scores` is (n, classes), and `pairs` holds those of each target."""
        per_target = zip(self.targets, pairs or self.pairs(), strict=True)
        return mean_of_defined([ranking.auc(scores[:, t], p, self.counts) for t, p in per_target])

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

    def score(self, predictions: Predictions) -> dict[str, np.ndarray]:
        """The draws of every metric."""
        probabilities = predictions.probabilities
        truths = against_the_rest(self.labels, self.classes)
        precisions = [
            ranking.average_precision(probabilities[:, target], truth, self.counts)
            for target, truth in zip(self.targets, truths.T, strict=True)
        ]
        squared_errors = np.square(probabilities[:, self.targets] - truths).mean(axis=1)
        return {
            "auc": self.auc(probabilities),
            "average_precision": mean_of_defined(precisions),
            **self.decision_metrics(predictions.decisions),
            "brier": ratio(squared_errors @ self.counts, self.counts.sum(axis=0)),
        }

    def _total(self, rows: np.ndarray) -> np.ndarray:
        return self.counts[rows].sum(axis=0, dtype=float)
