"""What the controls achieve without hearing the condition, and what is left of a model."""

from typing import Any

import numpy as np

from medsound.evaluation.intervals import Auc, Figures
from medsound.evaluation.scoring import HeldOut, Scored
from medsound.protocol.controls import Control
from medsound.protocol.plan import Margins, Plan
from medsound.protocol.ranking import pairs_within
from medsound.protocol.regression import logistic, unexplained
from medsound.protocol.targets import against_the_rest

PEOPLE_IN_A_STRATUM, MOST_STRATA = 12, 200


class Audit:
    """The controls' held-out margins and AUCs, with which any model's margins can be compared."""

    def __init__(self, plan: Plan, tested: HeldOut, controls: dict[str, Control]) -> None:
        self.tested = tested

        def margins(fitted: Margins) -> np.ndarray:
            return Scored(plan, [fitted], tested).out_of_fold

        self.margins = {name: margins(control.margins) for name, control in controls.items()}
        self.designs = {n: tested.people.mean(c.design[tested.rows]) for n, c in controls.items()}
        self.aucs = {
            name: {
                "whole": {name: tested.within_folds.auc(self.margins[name])},
                **{
                    kind: {n: tested.within_folds.auc(margins(m)) for n, m in fitted.items()}
                    for kind, fitted in control.kinds.items()
                },
            }
            for name, control in controls.items()
        }

    def rivals(self, margins: np.ndarray) -> dict[str, Any]:
        """The figures of each control's fits, by control, kind (such as `whole`) and name.

        Each has its `auc`, how far that is `behind` the AUC of these margins, and whether it
        `predicts_label` once the number of the control's fits is allowed for.
        """
        own, found = self.tested.within_folds.auc(margins), {}
        for control, kinds in self.aucs.items():
            tests = sum(map(len, kinds.values()))
            found[control] = {
                kind: {
                    name: auc.interval.named("auc")
                    | own.minus(auc).named("behind")
                    | {"predicts_label": auc.beats_chance(tests)}
                    for name, auc in aucs.items()
                }
                for kind, aucs in kinds.items()
            }
        return found

    def added(self, margins: np.ndarray, controls: list[str]) -> tuple[Auc, Auc]:
        """The AUC of the controls together, and of them with a model's margins."""
        truth, others = self.tested.within_folds, [self.margins[name] for name in controls]
        return truth.auc(self._joined(others)), truth.auc(self._joined([*others, margins]))

    def remaining(self, margins: np.ndarray, controls: list[str]) -> Figures:
        """A model's AUC between people of one site whom the controls give the same risk.

        The controls' models are not perfect, so whatever their inputs foretell of the model's own
        margins is taken out first. Either step alone would remove a confounder if it were exact.
        `foretold_share` is the part of the margins' variance that was taken out.
        """
        tested, risks = self.tested, self._joined([self.margins[name] for name in controls])
        truth = tested.truth.within(tested.cohort.sites[tested.first])
        design = np.hstack([self.designs[name] for name in controls])
        pairs = [
            pairs_within(truth.labels == target, _strata_of_risk(risk, truth.strata))
            for target, risk in zip(truth.targets, risks.T, strict=True)
        ]
        left = unexplained(design, margins)
        foretold = {"foretold_share": round(max(0.0, 1 - left.var() / (margins.var() or 1)), 4)}
        return truth.auc(left, pairs).interval.named("remaining_auc") | foretold

    def _joined(self, members: list[np.ndarray]) -> np.ndarray:
        """The members' margins, summed with positive weights from a logistic regression."""
        truths = against_the_rest(self.tested.truth.labels, self.tested.truth.classes)
        columns = []
        for truth, scores in zip(truths.T, np.stack(members, axis=2).swapaxes(0, 1), strict=True):
            design = np.column_stack([scores / (scores.std(axis=0) + 1e-9), np.ones(len(truth))])
            weights = logistic(design, truth, np.r_[np.ones(len(members)), 0])[:-1].clip(0.01)
            columns.append((design[:, :-1] @ weights).round(9))
        return np.column_stack(columns)


def _strata_of_risk(risks: np.ndarray, strata: np.ndarray) -> np.ndarray:
    """Each of the strata, cut into runs of people with neighbouring risks."""
    size, found = max(PEOPLE_IN_A_STRATUM, len(risks) // MOST_STRATA), np.zeros(len(risks), int)
    for stratum in np.unique(strata):
        own = risks[strata == stratum]
        count = max(1, round(len(own) / size))
        cuts = np.quantile(own, np.arange(1, count) / count)
        found[strata == stratum] = found.max() + 1 + cuts.searchsorted(own)
    return found
