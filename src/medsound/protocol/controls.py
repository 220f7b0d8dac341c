"""What a control is shown, and what it gives. It is never shown what could hold the condition."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from medsound.corpus.cohort import Cohort
from medsound.corpus.covariates import file_properties, read_covariates
from medsound.protocol.plan import Margins
from medsound.protocol.view import TableColumns, View


@dataclass(frozen=True)
class Shown:
    """Besides the whole, a control is fitted on each of its `parts` and on `subsets` of them.

    A third kind, `conditions`, are groups of recordings, which have no say in the verdict.
    """

    whole: View
    kinds: dict[str, dict[str, View]]
    notes: dict[str, Any] = field(default_factory=dict)  # aggregates for the report


@dataclass(frozen=True)
class Control:
    margins: Margins  # from the whole
    kinds: dict[str, dict[str, Margins]]
    design: np.ndarray  # the whole as a regression's columns, with a row for each unit
    notes: dict[str, Any]


def shown_covariates(cohort: Cohort, names: list[str]) -> Shown:
    """The table's covariates and the files' properties."""
    from_table = read_covariates(cohort, names)
    variables = from_table | file_properties(cohort)
    parts: dict[str, View] = {name: TableColumns([one]) for name, one in variables.items()}
    subsets: dict[str, View] = {}
    if from_table:
        subsets[", ".join(from_table)] = TableColumns(list(from_table.values()))
    return Shown(TableColumns(list(variables.values())), {"parts": parts, "subsets": subsets})
