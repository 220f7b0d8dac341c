"""Models that hear no audio: how much of the label the table and the file headers give away."""

import numpy as np

from medsound.corpus.cohort import Cohort, Fit
from medsound.corpus.columns import ATTRIBUTE_KINDS
from medsound.corpus.variable import Variable
from medsound.settings import Attribute
from medsound.training.examples import against_the_rest, subject_weights

FILE_PROPERTIES = ["sample rate", "recording length"]

Scores = dict[str, np.ndarray]  # by fit: margins shaped (units, margins), NaN where not scored


def read_covariates(cohort: Cohort, names: list[str]) -> dict[str, Variable]:
    return {name: cohort.variable(name, "data.covariates") for name in names}


def read_attributes(cohort: Cohort, attributes: dict[str, Attribute]) -> dict[str, Variable]:
    return {
        name: cohort.variable(
            attribute.column, f"train.attributes.{name}", ATTRIBUTE_KINDS[attribute.kind]
        )
        for name, attribute in attributes.items()
    }


def file_properties(cohort: Cohort) -> dict[str, Variable]:
    rates = Variable(cohort.quality["sample_rate"].to_numpy(dtype=str))
    lengths = Variable(np.log(cohort.quality["duration_s"].to_numpy(dtype=float)))
    return dict(zip(FILE_PROPERTIES, (rates, lengths), strict=True))


def fit_covariates(cohort: Cohort, variables: list[Variable]) -> Scores:
    """The margins of a logistic regression on `variables`, in every fit."""
    return {fit.name: _margins(cohort, variables, fit) for fit in cohort.fits}


def _margins(cohort: Cohort, variables: list[Variable], fit: Fit) -> np.ndarray:
    from sklearn.linear_model import LogisticRegression

    design = np.hstack([variable.design(fit.train) for variable in variables])
    weights = subject_weights(cohort.subjects[fit.train])
    truths = against_the_rest(cohort.labels[fit.train], len(cohort.classes))
    models = [
        LogisticRegression(max_iter=1000).fit(design[fit.train], t, weights) for t in truths.T
    ]
    # Summed row by row, so that equal covariates give exactly equal scores.
    return np.column_stack([(design * model.coef_).sum(axis=1) for model in models])
