"""One fit of any estimator on any view: what it learns from, and what it gives."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

from medsound.corpus.variable import Variable
from medsound.estimators.base import Estimator
from medsound.estimators.examples import Examples
from medsound.estimators.run import Run
from medsound.protocol.plan import Fit, Plan
from medsound.protocol.targets import subject_weights
from medsound.protocol.view import View
from medsound.rows import Rows, mean_by_owner, rows_of

VERIFIED_ROWS = 24


class Fitted(NamedTuple):
    margins: np.ndarray  # (units, margins): the mean over each unit's rows, or NaN if not scored
    graph: bytes | str | None  # a final fit's ONNX graph, or why it has none


def fit_estimator(
    make: Callable[[], Estimator], view: View, plan: Plan, fit: Fit, run: Run
) -> Fitted:
    """Fit on the training subjects, choose on the tuning ones, and score the rest of the fit's."""
    estimator, cohort = make(), plan.cohort
    inputs, owners = view.inputs(fit), view.owners(plan)
    attributes = [cohort.variable(name, "baselines", "category") for name in estimator.attributes]
    examples = examples_of(plan, inputs, owners, fit.train, attributes)
    if estimator.imbalance == "weights":
        examples = examples.balanced()
    elif estimator.imbalance == "noise":
        copies = [Rows([copy], rows_of(owners, fit.train)) for copy in view.noisy_copies()]
        examples = examples.with_noisy_copies(copies, np.random.default_rng(run.seed))
    rows = rows_of(owners, fit.scored)
    # A limit reaches only the libraries that are loaded, and making the estimator loads its own.
    with threadpool_limits(run.threads):
        estimator.fit(examples, examples_of(plan, inputs, owners, fit.tuning), run)
        margins = estimator.margins(Rows([inputs], rows))
    means = mean_by_owner(margins, owners[rows], len(cohort.units))
    if fit.purpose != "final" or view.steps(fit) is None:
        return Fitted(means, None)

    from medsound.graphs.building import Graph, attempt, chain, verified

    some = np.linspace(0, len(rows) - 1, VERIFIED_ROWS, dtype=int)
    sample = inputs[rows[some]].astype(np.float32)

    def export() -> Graph:
        # It is tried as a part of a chain, as it will be used, whatever opset it was written for.
        return verified(chain(margins=estimator.export(sample)), sample, margins[some])

    return Fitted(means, attempt(export))


def examples_of(
    plan: Plan,
    inputs: np.ndarray,
    owners: np.ndarray,
    units: np.ndarray,
    attributes: Iterable[Variable] = (),
) -> Examples:
    """The rows of `units`. Attributes are coded from those units alone."""
    cohort, rows = plan.cohort, rows_of(owners, units)
    columns: list[np.ndarray] = []
    categories: list[int | None] = []
    for variable in attributes:
        if variable.numeric:
            columns.append(variable.standardised(units))
            categories.append(None)
        else:
            codes = variable.codes(units)
            columns.append(np.where(codes < 0, np.nan, codes))
            categories.append(len(variable.levels(units)))
    values = np.array(columns, np.float32).reshape(len(columns), len(cohort.units)).T[owners[rows]]
    weights, labels = subject_weights(cohort.subjects[owners[rows]]), cohort.labels[owners[rows]]
    return Examples(Rows([inputs], rows), labels, len(cohort.classes), weights, values, categories)
