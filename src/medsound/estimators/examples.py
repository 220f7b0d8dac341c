"""The clips that a model learns from."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from medsound.protocol.ranking import auc, pairs_within
from medsound.protocol.targets import against_the_rest
from medsound.rows import Inputs, Rows


@dataclass(frozen=True)
class Examples:
    """Rows of features with their labels. `inputs[:]` reads all of them into one array."""

    inputs: Inputs
    labels: np.ndarray
    classes: int
    weights: np.ndarray
    # (clips, attributes): category numbers or standardised measurements, NaN where missing
    attributes: np.ndarray | None = None
    categories: list[int | None] = field(default_factory=list)  # None for a measurement
    # For a model that cross-validates: the inner fold that holds each row out, or -1 for none.
    folds: np.ndarray | None = None
    sites: np.ndarray | None = None  # as numbers
    # Some clips as they are, and the same through random channels, shaped (2, clips, ...).
    echoes: np.ndarray | None = None

    def __len__(self) -> int:
        return len(self.labels)

    @property
    def attribute_values(self) -> np.ndarray:
        return np.empty((len(self), 0), np.float32) if self.attributes is None else self.attributes

    def with_inputs(self, inputs: np.ndarray) -> "Examples":
        return replace(self, inputs=inputs)

    @property
    def site_numbers(self) -> np.ndarray:
        return np.zeros(len(self), int) if self.sites is None else self.sites

    def balanced(self) -> "Examples":
        """Every class with the same total weight, within each site and over all of them.

        A site counts by the root of its second largest class, since it takes two classes to teach
        anything but the site itself.
        """
        sites, totals = self.site_numbers, np.zeros((self.site_numbers.max() + 1, self.classes))
        np.add.at(totals, (sites, self.labels), self.weights)
        worth = np.sqrt(np.sort(totals, axis=1)[:, -2] + self.weights.max() / 4)
        weights = self.weights * worth[sites] / totals[sites, self.labels]
        weights /= np.bincount(self.labels, weights)[self.labels]
        return replace(self, weights=weights / weights.mean())

    def take(self, rows: np.ndarray) -> "Examples":
        return self._of(rows, self.inputs[rows])

    def with_noisy_copies(self, copies: Sequence[Inputs], rng: np.random.Generator) -> "Examples":
        """Top up the smaller classes from `copies`, each a noisy version of all the inputs."""
        totals = np.bincount(self.labels, self.weights)
        ids = [np.arange(len(self))]
        for label, total in enumerate(totals):
            members = rng.permutation(np.flatnonzero(self.labels == label))
            missing = round(len(members) * (totals.max() / total - 1))
            for number, start in enumerate(range(0, missing, len(members))):
                ids.append(members[: missing - start] + len(self) * (1 + number % len(copies)))
        inputs = Rows([self.inputs, *copies], np.concatenate(ids))
        return self._of(inputs.ids % len(self), inputs)

    def _of(self, rows: np.ndarray, inputs: Inputs) -> "Examples":
        return replace(
            self,
            inputs=inputs,
            labels=self.labels[rows],
            weights=self.weights[rows],
            attributes=self.attribute_values[rows],
            folds=None if self.folds is None else self.folds[rows],
            sites=self.site_numbers[rows],
        )


def ranking_quality(margins: np.ndarray, examples: Examples) -> float:
    """The mean AUC of the margins, for choosing among epochs and hyper-parameters.

    Only rows of one site are compared, unless no site has both classes.
    """
    truths, once = against_the_rest(examples.labels, examples.classes), np.ones((len(examples), 1))
    sites = examples.site_numbers
    pairs = [pairs_within(truth, sites) or pairs_within(truth, 0 * sites) for truth in truths.T]
    return float(np.mean([auc(*each, once) for each in zip(margins.T, pairs, strict=True)]))
