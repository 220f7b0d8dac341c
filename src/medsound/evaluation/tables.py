"""The evaluate stage's tables."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from medsound.corpus.cohort import Cohort
from medsound.evaluation.metrics import Predictions, Truth
from medsound.evaluation.scoring import Evaluation


def out_of_fold_table(evaluation: Evaluation) -> pd.DataFrame:
    tested = evaluation.tested
    tables = [
        _rows(tested.cohort, model, tested.rows, predictions)
        for model, predictions in evaluation.predictions.items()
    ]
    return pd.concat(tables)


def final_fit_table(evaluation: Evaluation) -> pd.DataFrame:
    """The final models on their own training recordings: a check of the export, not a result."""
    cohort = evaluation.tested.cohort
    tables = [
        _rows(cohort, name, fit.scored, model.predict(fit, fit.scored))
        for name, model in evaluation.models.items()
        for fit in evaluation.tested.plan.finals
    ]
    return pd.concat(tables).drop(columns="fold")


def curves(
    evaluation: Evaluation, draw: Callable[[Truth, np.ndarray], pd.DataFrame]
) -> pd.DataFrame:
    tables = [
        draw(evaluation.tested.truth, predictions.probabilities).round(4).assign(model=model)
        for model, predictions in evaluation.predictions.items()
    ]
    return pd.concat(tables).assign(**evaluation.tested.cohort.marks)


def _rows(cohort: Cohort, model: str, units: np.ndarray, predictions: Predictions) -> pd.DataFrame:
    table = cohort.units.iloc[units][[*cohort.identity, "label"]]
    table.insert(0, "model", model)
    return table.assign(**predictions.columns(cohort.classes)).sort_index()
