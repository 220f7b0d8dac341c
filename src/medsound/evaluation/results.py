"""A study's evaluation: every model's figures, from the margins that the fits left."""

import math
from functools import cache, cached_property
from itertools import combinations
from typing import Any

import numpy as np

from medsound.config.catalogue import CHANNEL, COVARIATES, GIVEN
from medsound.config.schema import Evaluate
from medsound.corpus.covariates import covariates_of_people
from medsound.evaluation import clinical
from medsound.evaluation.audit import Audit
from medsound.evaluation.given import scored_as_given
from medsound.evaluation.intervals import Figures
from medsound.evaluation.matching import match
from medsound.evaluation.scoring import HeldOut, Scored, by_recording
from medsound.evaluation.sites import Sites
from medsound.evaluation.subgroups import by_subgroup, groups_of
from medsound.evaluation.verdict import Verdict, judge
from medsound.parallel import progress
from medsound.protocol.controls import Control
from medsound.protocol.plan import Margins, Plan

ROLES = {COVARIATES: "no audio", CHANNEL: "channel only"}
LARGE_SITE = 30  # people


class Evaluation:
    """Every model's figures and verdict. `candidates` has each audio model's members' margins."""

    def __init__(
        self,
        plan: Plan,
        candidates: dict[str, list[Margins]],
        controls: dict[str, Control],
        covariates: list[str],
        settings: Evaluate,
        seed: int,
    ) -> None:
        self.plan, self.covariates, self.settings = plan, covariates, settings
        self.candidates = [*candidates, *([GIVEN] if plan.cohort.scores else [])]
        self.controls = list(controls)
        self.notes = {name: control.notes for name, control in controls.items()}
        fits = plan.only("fold", "repeat").fits
        self.tested = tested = HeldOut(plan, fits, settings.resamples, seed)
        members = candidates | {name: [control.margins] for name, control in controls.items()}
        self.models = {n: Scored(plan, m, tested, settings.sensitivity) for n, m in members.items()}
        if plan.cohort.scores:
            given = scored_as_given(plan, tested, settings.sensitivity, settings.threshold)
            self.models = {GIVEN: given, **self.models}
        self.aucs = {
            n: tested.truth.auc(m.predictions.probabilities) for n, m in self.models.items()
        }
        self.audit = Audit(plan, tested, controls)
        self.matching = match(tested, covariates, settings)
        sites = Sites(plan, settings.resamples, seed)
        self.sites = {name: sites.measure(self.models[name]) for name in self.candidates}
        self.rivals = {
            name: self.audit.rivals(self.models[name].out_of_fold)
            for name in progress(self.candidates, "audit")
        }
        self.figures = cache(self._figures)

    def classification(self) -> dict[str, Any]:
        return {name: self.figures(name) for name in progress(self.models, "figures")}

    def verdict(self, name: str) -> Verdict:
        return judge(self.figures(name), self.rivals[name])

    def by_group(self) -> dict[str, dict[str, Any]]:
        """Each model's figures within each group of `split.separate_by`, for that group's card."""
        tested, figures = self.tested, {}
        for group in sorted(set(tested.groups.tolist()) - {""}):
            rows = np.flatnonzero(tested.groups == group)
            figures[group] = {
                name: tested.count(rows) | tested.truth.take(rows).figures(m.predictions.take(rows))
                for name, m in self.models.items()
            }
        return figures

    def by_class(self) -> dict[str, Any]:
        truth, classes = self.tested.truth, self.plan.cohort.classes
        return {n: clinical.by_class(truth, m.predictions, classes) for n, m in self.models.items()}

    def comparisons(self) -> dict[str, Any]:
        """The paired difference in AUC of every two models, the primary one first."""
        names = sorted(self.models, key=lambda name: name != self.settings.primary)
        return {
            f"{a} - {b}": self.aucs[a].minus(self.aucs[b]).named("auc_difference")
            for a, b in combinations(names, 2)
        }

    def subgroups(self, model: str) -> dict[str, Any]:
        tested, predictions = self.tested, self.models[model].predictions
        return {
            name: by_subgroup(groups, tested.count, tested.truth, predictions)
            for name, groups in self._groups.items()
            if groups
        }

    def confounding(self) -> dict[str, Any]:
        """The controls beside the primary model, and what was matched on."""
        return {
            "matched_on": self.matching.tolerances,
            **self._matched_count,
            "controls": self.rivals[self.settings.primary],
            "notes": self.notes,
        }

    def audit_metrics(self) -> dict[str, Any]:
        """The content of `confounding`, under the names that metrics/audit.json has."""
        found = self.confounding()
        controls, groups = found.pop("controls"), found.pop("notes")[CHANNEL]["groups"]
        covariates, channel = controls[COVARIATES], controls[CHANNEL]
        return found | {
            "alone": covariates["parts"],
            "table_covariates": next(iter(covariates["subsets"].values()), {}),
            "all_covariates": covariates["whole"][COVARIATES],
            "channel": channel["whole"][CHANNEL],
            "channel_parts": channel["parts"],
            "conditions": {
                n: channel["conditions"][n] | {"groups": len(groups[n])} for n in groups
            },
        }

    def _figures(self, name: str) -> dict[str, Any]:
        tested, model, settings = self.tested, self.models[name], self.settings
        truth, (probabilities, decisions) = tested.truth, model.predictions
        counts, apart = tested.count(), clinical.recalibrated_apart(truth, model.out_of_fold)
        if name == GIVEN and settings.threshold:
            apart = probabilities
        recordings, scores = by_recording(tested, model)
        sites = tested.cohort.sites[tested.first]
        partitions = (truth.strata, tested.within_folds.strata, sites)
        figures = {
            "role": (ROLES | {settings.primary: "primary"}).get(name, "exploratory"),
            **tested.cohort.marks,
            **counts,
            "recordings_scored": counts["recordings"],
            **self._matched_count,
            **truth.figures(model.predictions),
            **recordings.auc(scores.probabilities).interval.named("recording_auc"),
            **clinical.decision_worth(truth, decisions, settings.prevalence),
            **clinical.calibration_line(truth, apart),
            "one_sided_share": max(
                clinical.one_sided_share(truth, decisions, p) for p in partitions
            ),
            "one_sided_site_share": clinical.one_sided_share(truth, decisions, sites, LARGE_SITE),
            "people_needed": math.ceil(
                len(tested.first) * self.aucs[name].growth_for(settings.width)
            ),
        }
        if name == GIVEN:
            divided = tested.cohort.divided
            figures |= {"leaky": bool(divided), "folds_known": divided is not None}
            figures |= {"divided_subjects": divided} if divided else {}
        if self.matching.enough:
            figures |= truth.auc(probabilities, self.matching.pairs).interval.named("matched_auc")
        if name in self.candidates:
            figures |= self._beside_controls(model.out_of_fold) | self.sites[name][0]
        return figures

    def _beside_controls(self, margins: np.ndarray) -> Figures:
        figures = self.audit.remaining(margins, self.controls)
        alone, together = self.audit.added(margins, [COVARIATES])
        figures |= together.interval.named("auc_with_covariates")
        figures |= together.minus(alone).named("auc_added")
        alone, together = self.audit.added(margins, self.controls)
        return figures | together.minus(alone).named("auc_added_to_controls")

    @cached_property
    def _groups(self) -> dict[str, dict[str, np.ndarray]]:
        """For each covariate, the people in each of its groups."""
        tested = self.tested
        return {
            name: groups_of(tested.typical(variable), tested.subjects)
            for name, variable in covariates_of_people(tested.cohort, self.covariates).items()
        }

    @property
    def _matched_count(self) -> dict[str, int]:
        return {f"matched_{self.tested.cohort.people}": self.matching.subjects}
