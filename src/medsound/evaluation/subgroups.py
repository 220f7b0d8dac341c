"""Results within each group of a covariate, and the gaps between groups."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from medsound.corpus.privacy import MIN_SUBJECTS, blurred_quantiles
from medsound.corpus.variable import Variable
from medsound.evaluation.bootstrap import DIGITS, summarise
from medsound.evaluation.intervals import Auc
from medsound.evaluation.metrics import Predictions, Truth

METRICS = ("auc", "sensitivity", "specificity", "accuracy", "precision", "recall", "f1")
COMPARED = METRICS[:3]


def groups_of(variable: Variable, subjects: np.ndarray) -> dict[str, np.ndarray]:
    """The rows of each category, or of each third of a measurement, with enough subjects."""
    known = variable.known
    if variable.numeric:
        cuts = np.unique(blurred_quantiles(variable.values, subjects, [1 / 3, 2 / 3]))
        if not cuts.size:
            return {}
        names = [f"up to {cuts[0]:g}"]
        names += [f"over {cuts[0]:g}, up to {cut:g}" for cut in cuts[1:]] + [f"over {cuts[-1]:g}"]
        codes = np.where(known, cuts.searchsorted(variable.values), -1)
    else:
        names, codes = variable.levels(), variable.codes()
    sizes = pd.Series(subjects).groupby(codes).nunique().drop(-1, errors="ignore")
    return {
        names[code]: np.flatnonzero(codes == code) for code in sizes.index[sizes >= MIN_SUBJECTS]
    }


def by_subgroup(
    groups: dict[str, np.ndarray],
    count: Callable[[np.ndarray], dict[str, int]],
    truth: Truth,
    predictions: Predictions,
) -> dict[str, Any]:
    """Each group's `count` and figures, and the gaps from the worst group to the best."""
    aucs, draws, figures = {}, {}, {}
    for name, rows in groups.items():
        part, own = truth.take(rows), predictions.take(rows)
        aucs[name] = part.auc(own.probabilities)
        draws[name] = part.decision_metrics(own.decisions) | {"auc": aucs[name].draws}
        found = aucs[name].interval.named("auc") | part.decision_figures(own.decisions)
        figures[name] = count(rows) | {key: found[key] for key in found if key.startswith(METRICS)}

    gaps: dict[str, Any] = {}
    for metric in COMPARED:
        defined = [name for name in groups if metric in figures[name]]
        if len(defined) > 1:
            worst, *_, best = sorted(defined, key=lambda name: figures[name][metric])
            gap = summarise("gap", draws[best][metric] - draws[worst][metric])
            if metric == "auc":
                gap = aucs[best].minus(aucs[worst]).named("gap")
                gap["p"] = round(_chance_of_such_gaps([aucs[name] for name in defined]), DIGITS)
            gaps |= {metric: {"best": best, "worst": worst, **gap}} if gap else {}
    return {"groups": figures, "gaps": gaps}


def _chance_of_such_gaps(aucs: list[Auc]) -> float:
    """Cochran's test that the groups share one AUC, which no choice of best and worst can sway."""
    from scipy.special import chdtrc

    values = np.array([auc.value for auc in aucs])
    weights = np.array([1 / auc.variance(np.array([0.5]))[0] for auc in aucs])
    common = np.average(values, weights=weights, keepdims=True).clip(0.02, 0.98)
    variances = np.array([auc.variance(common)[0] for auc in aucs])
    return float(chdtrc(len(aucs) - 1, ((values - common) ** 2 / variances).sum()))
