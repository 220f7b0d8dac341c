"""The evaluate stage's tables."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from medsound.corpus.cohort import Cohort
from medsound.evaluation.metrics import Predictions, Truth
from medsound.evaluation.results import Evaluation
from medsound.evaluation.scoring import by_recording


def people_table(evaluation: Evaluation) -> pd.DataFrame:
    """The scores behind every headline figure, with a row for each model and person."""
    tested, cohort = evaluation.tested, evaluation.plan.cohort
    columns = [name for name in cohort.identity if cohort.leaky or name == "subject"]
    who = cohort.units.iloc[tested.first][[*columns, "label"]]
    if (tested.groups != "").any():
        who = who.assign(group=tested.groups)
    return pd.concat(_rows(cohort, n, who, m.predictions) for n, m in evaluation.models.items())


def out_of_fold_table(evaluation: Evaluation) -> pd.DataFrame:
    tested, cohort = evaluation.tested, evaluation.plan.cohort
    who = cohort.units.iloc[tested.rows][[*cohort.identity, "label"]]
    return pd.concat(
        _rows(cohort, name, who, by_recording(tested, model)[1])
        for name, model in evaluation.models.items()
    )


def final_fit_table(evaluation: Evaluation) -> pd.DataFrame:
    """The final models on their own training recordings: a check of the export, not a result."""
    cohort, tables = evaluation.plan.cohort, []
    for name, model in evaluation.models.items():
        for fit in evaluation.plan.finals:
            margins = np.stack([member[fit.name][fit.known] for member in model.members], axis=2)
            who = cohort.units.iloc[fit.known][[*cohort.identity, "label"]].drop(columns="fold")
            tables.append(_rows(cohort, name, who, Predictions.of(model.exported(fit), margins)))
    return pd.concat(tables)


def curves(
    evaluation: Evaluation, draw: Callable[[Truth, np.ndarray], pd.DataFrame]
) -> pd.DataFrame:
    tables = [
        draw(evaluation.tested.truth, model.predictions.probabilities).round(4).assign(model=name)
        for name, model in evaluation.models.items()
    ]
    return pd.concat(tables).assign(**evaluation.tested.cohort.marks)


def _rows(cohort: Cohort, model: str, who: pd.DataFrame, predictions: Predictions) -> pd.DataFrame:
    table = who.assign(**predictions.columns(cohort.classes)).sort_index()
    table.insert(0, "model", model)
    return table
