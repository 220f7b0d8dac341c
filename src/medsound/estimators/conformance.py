"""The check that every model passes, ours and a user's own.

It fits the model three times on generated features, by the very function that a study uses.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd

from medsound.corpus.cohort import Cohort
from medsound.corpus.kinds import Kind
from medsound.corpus.variable import Variable
from medsound.estimators.examples import Examples, ranking_quality
from medsound.estimators.fitting import Fitted
from medsound.protocol.plan import Fit, Plan
from medsound.protocol.view import View

TUNING, TEST = np.arange(24), np.arange(24, 60)
TRAINING_ROWS = 384  # as in a small study, so that an epoch has about as many steps
KEPT, ALTERED = np.split(TEST, 2)
SIGNAL = 2.0  # in standard deviations, on a quarter of the features
LEAST_AUC = 0.85
ROUNDING = 1e-4  # of the margins' spread: a row's neighbours in a batch may change its last digits


def conformance(
    fit_model: Callable[[View, Plan, Fit], Fitted],
    shape: Sequence[int],
    classes: int = 2,
    rows: int = TRAINING_ROWS,
) -> dict[str, str]:
    """What is wrong under each of the four checks; empty text where nothing is.

    `fit_model` makes one fit of a new model, on this many training `rows` of this `shape`.
    """
    labels = np.arange(TEST[-1] + 1 + rows) % classes
    inputs = _planted(labels, shape)
    fit = Fit("check", "fold", "", TEST[-1] + 1 + np.arange(rows), TUNING, TEST)
    first = fit_model(Generated(inputs), _plan(labels, fit), replace(fit, purpose="final"))
    again = fit_model(Generated(inputs), _plan(labels, fit), fit)
    other_labels, other_inputs = labels.copy(), inputs.copy()
    other_labels[TEST], other_inputs[ALTERED] = (
        (labels[TEST] + 1) % classes,
        3 * inputs[ALTERED] + 4,
    )
    other = fit_model(Generated(other_inputs), _plan(other_labels, fit), fit)

    tested = Examples(inputs[TEST], labels[TEST], classes, np.ones(len(TEST)))
    auc = ranking_quality(first.margins[TEST], tested)

    def differ(one: Fitted, another: Fitted, units: np.ndarray) -> bool:
        limit = ROUNDING * first.margins[TEST].std() + 1e-6
        return not np.allclose(one.margins[units], another.margins[units], rtol=0, atol=limit)

    problems = {
        "learns a planted signal": (
            auc < LEAST_AUC,
            f"Its AUC is {auc:.2f}, and a model that learns reaches {LEAST_AUC}.",
        ),
        "is repeatable": (
            differ(first, again, TEST),
            "Two fits with one seed gave different margins.",
        ),
        "does not leak": (
            differ(again, other, KEPT),
            "A test subject's margin changed with the labels or the sound of other test subjects.",
        ),
        "exports to the same scores": (not isinstance(first.graph, bytes), str(first.graph)),
    }
    return {check: problem if failed else "" for check, (failed, problem) in problems.items()}


def _planted(labels: np.ndarray, shape: Sequence[int]) -> np.ndarray:
    """Noise, where each class but the first has a band of its own lifted."""
    inputs = np.random.default_rng(0).standard_normal((len(labels), *shape), np.float32)
    bands = np.array_split(np.arange(shape[0]), max(4, labels.max() + 1))
    for label in range(1, labels.max() + 1):
        inputs[np.ix_(labels == label, bands[label])] += SIGNAL
    return inputs


def _plan(labels: np.ndarray, fit: Fit) -> Plan:
    rows = np.arange(len(labels))
    units = pd.DataFrame({"recording": rows, "subject": rows, "label": labels}).astype(str)
    classes = sorted(set(units["label"]), key=int)
    return Plan(
        _AnyColumn(units, units, classes, rows, True, True), [fit, replace(fit, purpose="final")]
    )


class _AnyColumn(Cohort):
    """A cohort with a column of whatever name a model asks for."""

    def variable(self, name: str, param: str, kind: Kind | None = None) -> Variable:
        values = np.random.default_rng(list(name.encode())).integers(3, size=len(self.units))
        return Variable(values.astype(float if kind == "number" else str))


@dataclass(frozen=True)
class Generated(View):
    """Rows in memory, one for each unit."""

    array: np.ndarray

    def inputs(self, fit: Fit) -> np.ndarray:
        return self.array

    def noisy_copies(self) -> list[np.ndarray]:
        return [self.array]

    def steps(self, fit: Fit) -> dict[str, Path]:
        return {}
