"""From recordings to the people who are counted.

A *person* here is a subject under one label: one who fell ill between visits counts twice.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from medsound.corpus.variable import Variable


@dataclass(frozen=True)
class People:
    owners: np.ndarray  # the person of each row
    first: np.ndarray  # the first row of each person
    shares: np.ndarray  # of each row in its person's mean

    @classmethod
    def of(cls, keys: list[np.ndarray], sounds: np.ndarray) -> "People":
        """Rows are one person's if all their `keys` agree. Each kind of sound counts the same."""
        owners = _combined(keys)
        kinds = _combined([owners, sounds])
        _, first_of_kind, sizes = np.unique(kinds, return_index=True, return_counts=True)
        shares = 1 / (sizes[kinds] * np.bincount(owners[first_of_kind])[owners])
        return cls(owners, np.unique(owners, return_index=True)[1], shares)

    def __len__(self) -> int:
        return len(self.first)

    def mean(self, values: np.ndarray) -> np.ndarray:
        """The mean of each person's rows, rounded so that people with equal rows stay tied."""
        totals = np.zeros((len(self), *values.shape[1:]))
        np.add.at(totals, self.owners, (values.T * self.shares).T)
        return totals.round(12)

    def typical(self, variable: Variable) -> Variable:
        """Each person's mean or commonest value, among their rows that have one."""
        known, everybody = variable.known, range(len(self))
        values, owners = variable.values[known], self.owners[known]
        if variable.numeric:
            return Variable(pd.Series(values).groupby(owners).mean().reindex(everybody).to_numpy())
        _, rows, sizes = np.unique(
            _combined([owners, values]), return_index=True, return_counts=True
        )
        rows = rows[np.argsort(sizes, kind="stable")]
        found = np.full(len(self), "", variable.values.dtype)
        found[owners[rows]] = values[rows]  # The commonest is written last.
        return Variable(found)


def _combined(keys: list[np.ndarray]) -> np.ndarray:
    """A number for each distinct combination of the keys, in their sorted order."""
    codes = np.zeros(len(keys[0]), int)
    for key in keys:
        values, own = np.unique(key, return_inverse=True)
        codes = np.unique(codes * len(values) + own, return_inverse=True)[1]
    return codes
