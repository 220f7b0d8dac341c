"""Dealing subjects at random, so that each part gets its share of every class."""

from typing import NamedTuple

import numpy as np


class Deck(NamedTuple):
    """Rows to deal, as whole numbers from 0. The rows of one cluster stay together."""

    labels: np.ndarray
    clusters: np.ndarray
    kinds: np.ndarray  # Within each class, these are spread evenly too.

    def take(self, rows: np.ndarray) -> "Deck":
        return Deck(*(column[rows] for column in self))

    def deal(self, parts: int, rng: np.random.Generator) -> np.ndarray:
        """The part of each row."""
        clusters, _ = self._shuffled(rng)
        dealt = np.zeros(clusters.max() + 1, int)
        dealt[clusters] = np.arange(len(clusters)) % parts
        return dealt[self.clusters]

    def set_aside(self, share: float, rng: np.random.Generator) -> np.ndarray:
        """Marks about `share` of each stratum's clusters: at least one, and never all."""
        clusters, strata = self._shuffled(rng)
        sizes = np.bincount(strata)[strata]
        wanted = np.minimum(np.maximum((share * sizes).round(), 1), sizes - 1)
        places = np.arange(len(strata)) - strata.searchsorted(strata)
        return np.isin(self.clusters, clusters[places < wanted])

    def _shuffled(self, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
        """The clusters and their strata, sorted by stratum and in random order within it.

        A cluster with several labels counts for the rarest.
        """
        classes = self.labels.max() + 1
        rarity = np.bincount(np.unique(self.clusters * classes + self.labels) % classes)
        order = np.lexsort((self.kinds, self.labels, rarity[self.labels], self.clusters))
        first = order[np.diff(self.clusters[order], prepend=-1) > 0]
        first = first[rng.permutation(len(first))]
        strata = self.labels[first] * (self.kinds.max() + 1) + self.kinds[first]
        order = np.argsort(strata, kind="stable")
        return self.clusters[first][order], strata[order]


def packed(sizes: np.ndarray, parts: int) -> np.ndarray:
    """The part of each of these sizes, so that the parts come out about as large."""
    totals, found = np.zeros(parts), np.zeros(len(sizes), int)
    for item in np.argsort(-sizes, kind="stable")[: np.count_nonzero(sizes)]:
        found[item] = totals.argmin()
        totals[found[item]] += sizes[item]
    return found
