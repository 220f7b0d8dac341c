"""Any scikit-learn classifier as an `Estimator`."""

import contextlib
import warnings
from typing import Any, Self

import numpy as np

from medsound.estimators.base import Estimator
from medsound.estimators.examples import Examples
from medsound.estimators.run import Run
from medsound.graphs.building import (
    OPSETS,
    Graph,
    NotExportable,
    chain,
    parse,
    side_by_side,
    verified,
)
from medsound.protocol.targets import against_the_rest
from medsound.rows import Inputs

# Added to both probabilities, so that a forest's unanimous vote has finite log-odds, which
# the rounding of hundreds of votes in float32 does not move.
SMOOTHING = 0.01


class ScikitLearn(Estimator):
    """A copy of `classifier` for each margin, which learns one class against the rest."""

    def __init__(self, classifier: Any, settings: Any = None) -> None:
        super().__init__(settings)
        self.classifier = classifier

    def fit(self, examples: Examples, tuning: Examples, run: Run) -> Self:
        inputs, truths = examples.inputs[:], against_the_rest(examples.labels, examples.classes).T
        self.fitted = [self._fit(inputs, truth, examples.weights, run.seed) for truth in truths]
        return self

    def margins(self, inputs: Inputs) -> np.ndarray:
        return np.column_stack([self._margin(fitted, inputs[:]) for fitted in self.fitted])

    def export(self, inputs: np.ndarray) -> Graph:
        return side_by_side([self._graph(fitted, inputs) for fitted in self.fitted])

    def as_linear(self) -> tuple[np.ndarray, np.ndarray] | None:
        """The weights and biases that give the margins, if these are logistic regressions."""
        from sklearn.linear_model import LogisticRegression

        if type(self.classifier) is not LogisticRegression:
            return None
        weights = np.vstack([fitted.coef_ for fitted in self.fitted]).T
        return weights, np.hstack([fitted.intercept_ for fitted in self.fitted])

    def _fit(self, inputs: np.ndarray, truth: np.ndarray, weights: np.ndarray, seed: int) -> Any:
        from sklearn.utils.validation import has_fit_parameter

        classifier = seeded(self.classifier, seed)
        prefix, last = _last_step(classifier)
        takes_weights = has_fit_parameter(last, "sample_weight")
        weighting = {f"{prefix}sample_weight": weights} if takes_weights else {}
        return classifier.fit(inputs, truth.astype(int), **weighting)

    def _margin(self, fitted: Any, inputs: np.ndarray) -> np.ndarray:
        if _decides(fitted):
            return fitted.decision_function(inputs)
        return np.log(fitted.predict_proba(inputs).astype(float) + SMOOTHING) @ [-1, 1]

    def _graph(self, fitted: Any, inputs: np.ndarray) -> Graph:
        """The converters differ in their options and signs, so the way that agrees is kept."""
        expected = self._margin(fitted, inputs)[:, None]
        last_column = "column = Gather <axis = 1> (x, last) y = Mul(column, sign)"
        log_odds = "smooth = Add(x, smoothing) logs = Log(smooth) y = MatMul(logs, signs)"
        readings = [parse(last_column, last=[-1], sign=sign) for sign in (1.0, -1.0)]
        readings.append(parse(log_odds, smoothing=SMOOTHING, signs=[[-1.0], [1.0]]))
        raw, plain = {"raw_scores": _decides(fitted)}, {"zipmap": False}
        for options in (raw | plain, plain, raw, {}):
            with contextlib.suppress(Exception):
                scores = convert(fitted, inputs.shape[1], options)
                for reading in readings:
                    with contextlib.suppress(Exception):
                        return verified(chain(scores=scores, margin=reading), inputs, expected)
        raise NotExportable(f"skl2onnx has no exact conversion of this {type(fitted).__name__}.")


def seeded(model: Any, seed: int) -> Any:
    """An unfitted copy, with every `random_state` that was left open set to the seed."""
    from sklearn.base import clone

    given = model.get_params()
    unset = [key for key in given if key.endswith("random_state") and given[key] is None]
    return clone(model).set_params(**dict.fromkeys(unset, seed))


def convert(fitted: Any, width: int, options: dict[str, bool]) -> Graph:
    """skl2onnx's graph, with only its last output, which holds the scores."""
    from skl2onnx import to_onnx
    from skl2onnx.common.data_types import FloatTensorType

    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        graph = to_onnx(
            fitted,
            name="scores",
            initial_types=[("x", FloatTensorType([None, width]))],
            options={id(_last_step(fitted)[1]): options},
            target_opset=OPSETS,
        )
    del graph.graph.output[:-1]
    return graph


def _last_step(model: Any) -> tuple[str, Any]:
    """The classifier at the end of a pipeline, and the prefix of its parameters."""
    if not hasattr(model, "steps"):
        return "", model
    name, step = model.steps[-1]
    prefix, last = _last_step(step)
    return f"{name}__{prefix}", last


def _decides(fitted: Any) -> bool:
    """Whether its margin is its decision function. skl2onnx has only QDA's probabilities."""
    from sklearn.discriminant_analysis import QuadraticDiscriminantAnalysis

    quadratic = isinstance(_last_step(fitted)[1], QuadraticDiscriminantAnalysis)
    return hasattr(fitted, "decision_function") and not quadratic
