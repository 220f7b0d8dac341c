"""What every classical model goes through: scaling, PCA, and a choice among its candidates."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import Annotated, Any, Self

import numpy as np

from medsound.config.schema import Limits
from medsound.errors import UserError
from medsound.estimators import base
from medsound.estimators.base import Estimator
from medsound.estimators.classical.scikit import ScikitLearn
from medsound.estimators.examples import Examples, ranking_quality
from medsound.estimators.run import Run
from medsound.graphs.building import Graph, chain, parse
from medsound.graphs.building import run as run_graph
from medsound.rows import Inputs

MAX_COMPONENTS = 512
MAX_DEVIATIONS = 10.0


class Tuned(Estimator):
    """Of the candidates that `model` gives, the one that ranks the tuning subjects best.

    `model` is a scikit-learn classifier, its class, or a function that returns one or a list.
    """

    @dataclass(frozen=True)
    class Settings(base.Settings):
        pca_variance: Annotated[float, Limits(gt=0, le=1)] | None = None
        arguments: dict[str, Any] = field(default_factory=dict)

    def __init__(self, model: Any, settings: Settings | None = None) -> None:
        super().__init__(settings)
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
        if share := self.settings.pca_variance:
            pca = _principal_components(run_graph(self.reduction, examples.inputs), share)
            self.reduction = chain(scaled=self.reduction, components=pca)
        examples, tuning = (
            rows.with_inputs(run_graph(self.reduction, rows.inputs)) for rows in (examples, tuning)
        )
        candidates = self.candidates
        threads = min(getattr(candidate, "threads", 1) for candidate in candidates)
        with ThreadPoolExecutor(threads) as pool:
            each: Any = pool.map if threads > 1 else map
            fitted = list(each(lambda candidate: candidate.fit(examples, tuning, run), candidates))
        self.best = max(fitted, key=lambda one: ranking_quality(one.margins(tuning.inputs), tuning))
        return self

    def margins(self, inputs: Inputs) -> np.ndarray:
        return self.best.margins(run_graph(self.reduction, inputs))

    def export(self, inputs: np.ndarray) -> Graph:
        margins = self.best.export(run_graph(self.reduction, inputs))
        return chain(reduced=self.reduction, margins=margins)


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


def _principal_components(inputs: np.ndarray, share: float) -> Graph:
    """The leading components that explain this share of the variance, at a mean variance of 1."""
    from sklearn.decomposition import PCA

    pca = PCA(min(MAX_COMPONENTS, *inputs.shape), random_state=0).fit(inputs)
    count = int(np.searchsorted(pca.explained_variance_ratio_.cumsum(), share)) + 1
    weight = pca.components_[:count].T / np.sqrt(pca.explained_variance_[:count].mean())
    return parse("y = Gemm(x, weight, bias)", weight=weight, bias=-pca.mean_ @ weight)
