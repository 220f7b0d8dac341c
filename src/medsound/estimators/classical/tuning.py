"""What every classical model goes through: scaling, damping, PCA, and a choice of candidate."""

from dataclasses import dataclass, field
from typing import Annotated, Any, Self

import numpy as np

from medsound.config.schema import Limits
from medsound.errors import UserError
from medsound.estimators import base
from medsound.estimators.base import Estimator
from medsound.estimators.choosing import Choice
from medsound.estimators.classical.scikit import ScikitLearn
from medsound.estimators.examples import Examples
from medsound.estimators.run import Run
from medsound.graphs.building import Graph, chain, parse
from medsound.graphs.building import run as run_graph
from medsound.graphs.running import Session
from medsound.rows import Inputs

MAX_COMPONENTS = 512
MAX_DEVIATIONS = 10.0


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
        self.reduction = _scaling(examples.inputs)
        if self.damping and examples.echoes is not None:
            clean, echoed = (run_graph(self.reduction, rows) for rows in examples.echoes)
            damped = _damping(
                echoed - clean, run_graph(self.reduction, examples.inputs), self.damping
            )
            self.reduction = chain(scaled=self.reduction, damped=damped)
        if share := self.settings.pca_variance:
            pca = _principal_components(run_graph(self.reduction, examples.inputs), share)
            self.reduction = chain(scaled=self.reduction, components=pca)
        self.reduce = Session(self.reduction.SerializeToString(), threads=1)
        examples, tuning = (r.with_inputs(self.reduce(r.inputs)) for r in (examples, tuning))
        return super().fit(examples, tuning, run)

    def margins(self, inputs: Inputs) -> np.ndarray:
        return super().margins(self.reduce(inputs))

    def export(self, inputs: np.ndarray) -> Graph:
        return chain(reduced=self.reduction, margins=super().export(self.reduce(inputs)))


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


def _scaling(inputs: Inputs) -> Graph:
    """Rows as vectors of bounded z-scores. A missing value becomes the mean."""
    from sklearn.preprocessing import StandardScaler

    with np.errstate(invalid="ignore"):  # A measure may be missing in every row.
        scaler = StandardScaler().fit(np.float32(inputs[:]).reshape(len(inputs), -1))
    steps = """
        vectors = Flatten(x)
        centred = Sub(vectors, mean)
        scaled = Div(centred, scale)
        missing = IsNaN(scaled)
        filled = Where(missing, zero, scaled)
        y = Clip(filled, low, high)
    """
    bounds = {"zero": 0.0, "low": -MAX_DEVIATIONS, "high": MAX_DEVIATIONS}
    return parse(steps, mean=scaler.mean_, scale=np.maximum(scaler.scale_, 1e-6), **bounds)


def _damping(changes: np.ndarray, inputs: np.ndarray, strength: float) -> Graph:
    """Shrink each direction by how far random channels move the rows along it.

    To a linear model, this is as if it had learned from very many such copies of every clip.
    """
    _, sizes, directions = np.linalg.svd(changes / np.sqrt(len(changes)), full_matrices=False)
    removed = directions * (1 - 1 / np.sqrt(1 + strength * sizes**2))[:, None]
    spread = (inputs - inputs @ directions.T @ removed).std() or 1
    steps = """
        along = MatMul(x, onto)
        lost = MatMul(along, back)
        left = Sub(x, lost)
        y = Div(left, spread)
    """
    return parse(steps, onto=directions.T, back=removed, spread=spread)


def _principal_components(inputs: np.ndarray, share: float) -> Graph:
    """The leading components that explain this share of the variance, at a mean variance of 1."""
    from sklearn.decomposition import PCA

    pca = PCA(min(MAX_COMPONENTS, *inputs.shape), random_state=0).fit(inputs)
    count = int(np.searchsorted(pca.explained_variance_ratio_.cumsum(), share)) + 1
    weight = pca.components_[:count].T / np.sqrt(pca.explained_variance_[:count].mean())
    return parse("y = Gemm(x, weight, bias)", weight=weight, bias=-pca.mean_ @ weight)
