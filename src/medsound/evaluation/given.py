"""The model `given`: held-out scores from a model that was trained elsewhere."""

from statistics import NormalDist

import numpy as np

from medsound.errors import UserError
from medsound.evaluation.calibration import Calibration
from medsound.evaluation.scoring import HeldOut, Scored
from medsound.protocol.plan import Plan
from medsound.protocol.regression import log_odds


def scored_as_given(
    plan: Plan, tested: HeldOut, sensitivity: float | None, threshold: float | None
) -> Scored:
    """With a `threshold` the scores are probabilities, and are judged as they are.

    Otherwise only their order counts, and they are calibrated like any model's margins.
    """
    cohort = plan.cohort
    scores = cohort.units[cohort.scores].astype(float)
    if threshold is None:
        ranks = (scores.rank().to_numpy() - 0.5) / len(scores)
        margins = np.vectorize(NormalDist().inv_cdf)(ranks)
    elif len(cohort.classes) > 2 or scores.to_numpy().min() < 0 or scores.to_numpy().max() > 1:
        raise UserError("evaluate.threshold needs two classes, and scores between 0 and 1.")
    else:
        margins = log_odds(scores.to_numpy())
    fits = plan.only("fold", "repeat", "final").fits
    model = Scored(plan, [{fit.name: margins for fit in fits}], tested, sensitivity)
    if threshold is not None:
        model.calibrations = {
            group: Calibration([[1.0]], [0.0], found.prevalence, threshold)
            for group, found in model.calibrations.items()
        }
    return model
