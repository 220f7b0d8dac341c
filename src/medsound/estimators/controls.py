"""The model of a control, which is given something that cannot hold the condition."""

from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from medsound.estimators.base import Estimator
from medsound.estimators.choosing import Choice
from medsound.estimators.examples import Examples
from medsound.estimators.fitting import fit_estimator
from medsound.estimators.run import Run
from medsound.parallel import progress
from medsound.protocol.controls import Control, Shown
from medsound.protocol.plan import Fit, Margins, Plan
from medsound.protocol.regression import logistic
from medsound.protocol.targets import against_the_rest
from medsound.protocol.view import View
from medsound.rows import Inputs

if TYPE_CHECKING:
    from medsound.graphs.building import Graph


class Logistic(Estimator):
    """Logistic regression with a ridge `penalty`, of each class against the rest."""

    def __init__(self, penalty: float) -> None:
        super().__init__()
        self.penalty = penalty

    def fit(self, examples: Examples, tuning: Examples, run: Run) -> Self:
        design = np.column_stack([examples.inputs[:], np.ones(len(examples))])
        penalties = np.append(np.full(design.shape[1] - 1, self.penalty), 0)
        truths = against_the_rest(examples.labels, examples.classes).T
        fitted = np.array([logistic(design, t, penalties, examples.weights) for t in truths]).T
        self.slopes, self.intercepts = fitted[:-1], fitted[-1]
        return self

    def margins(self, inputs: Inputs) -> np.ndarray:
        """They are rounded, so that the last digit cannot rank one of two equal rows higher."""
        return (inputs[:] @ self.slopes + self.intercepts).round(7)

    def export(self, inputs: np.ndarray) -> "Graph":
        from medsound.graphs.building import parse

        return parse("y = Gemm(x, slopes, bias)", slopes=self.slopes, bias=self.intercepts)


class Regression(Choice):
    def __init__(self, settings: Any = None) -> None:
        super().__init__([Logistic(penalty) for penalty in (30, 2)], settings)


def fit_control(make: Callable[[], Estimator], shown: Shown, plan: Plan, seed: int) -> Control:
    """`make` gives the model of the whole. Everything else gets a `Regression`."""
    # Unlike a candidate, a control is there to learn all that it can from the sites.
    plan = Plan(replace(plan.cohort, balance_sites=False), plan.fits)

    def margins(make: Callable[[], Estimator], view: View, fits: list[Fit]) -> Margins:
        return {
            fit.name: fit_estimator(make, view, plan, fit, Run(seed=seed)).margins
            for fit in progress(fits, "control", leave=False)
        }

    folds = plan.only("fold").fits
    kinds = {
        kind: {name: margins(Regression, view, folds) for name, view in views.items()}
        for kind, views in shown.kinds.items()
    }
    whole = margins(make, shown.whole, [*folds, *plan.finals])
    return Control(whole, kinds, np.nan_to_num(shown.whole.inputs(plan.finals[0])), shown.notes)
