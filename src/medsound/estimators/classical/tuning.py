"""What every classical model goes through: scaling, damping, PCA, and a choice of candidate."""

from dataclasses import dataclass, field
from typing import Annotated, Any, Self

import numpy as np

from medsound.config.schema import Limits
from medsound.errors import UserError
from medsound.estimators import base
from medsound.estimators.base import Estimator
from medsound.estimators.choosing import Choice
from medsound.estimators.classical.reduction import Linear, fit_reduction
from medsound.estimators.classical.scikit import ScikitLearn
from medsound.estimators.examples import Examples
from medsound.estimators.run import Run
from medsound.graphs.building import Graph, chain
from medsound.rows import Inputs


class Tuned(Choice):
    """A choice among the candidates that `model` gives, on scaled and perhaps reduced rows.

    `model` is a scikit-learn classifier, its class, or a function that returns one or a list.
    """

    @dataclass(frozen=True)
    class Settings(base.Settings):
        pca_variance: Annotated[float, Limits(gt=0, le=1)] | None = None
        damping: Annotated[float, Limits(ge=0)] = 0
        arguments: dict[str, Any] = field(default_factory=dict)

    def __init__(self, model: Any, settings: Settings | None = None) -> None:
        super().__init__([], settings)
        arguments = self.settings.arguments
        try:
            made = model(**arguments) if callable(model) else model.set_params(**arguments)
        except (TypeError, ValueError, AttributeError) as error:
            raise UserError(f"The model cannot be made with {arguments}: {error}") from None
        self.candidates = list(
            map(_as_estimator, made if isinstance(made, list | tuple) else [made])
        )

    def fit(self, examples: Examples, tuning: Examples, run: Run) -> Self:
        share = self.settings.pca_variance
        self.reduce = fit_reduction(examples.inputs, examples.echoes, self.damping, share)
        examples, tuning = (r.with_inputs(self.reduce(r.inputs)) for r in (examples, tuning))
        return super().fit(examples, tuning, run)

    def margins(self, inputs: Inputs) -> np.ndarray:
        return super().margins(self.reduce(inputs))

    def export(self, inputs: np.ndarray) -> Graph:
        if isinstance(self.best, ScikitLearn) and (linear := self.best.as_linear()):
            return self.reduce.then(Linear(*linear)).graph()  # It is hundreds of times smaller so.
        return chain(reduced=self.reduce.graph(), margins=super().export(self.reduce(inputs)))


def _as_estimator(candidate: Any) -> Estimator:
    if isinstance(candidate, Estimator):
        return candidate
    scores = hasattr(candidate, "decision_function") or hasattr(candidate, "predict_proba")
    if not (scores and hasattr(candidate, "get_params")):
        raise UserError(
            f"A model must be the class of a torch module, or give scikit-learn classifiers that "
            f"have decision_function or predict_proba, but this gives a {type(candidate).__name__}."
        )
    return ScikitLearn(candidate)
