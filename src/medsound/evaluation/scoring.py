"""A study's evaluation: from every model's margins to out-of-fold predictions and metrics."""

from functools import cached_property
from itertools import combinations
from typing import Any

import numpy as np

from medsound.config.schema import Evaluate
from medsound.corpus.covariates import read_covariates
from medsound.evaluation.bootstrap import subject_counts, summarise, summarise_all
from medsound.evaluation.calibration import calibrate
from medsound.evaluation.matching import Matching, match
from medsound.evaluation.metrics import Predictions, Truth
from medsound.evaluation.subgroups import by_subgroup, groups_of
from medsound.protocol.plan import Fit, Margins, Plan
from medsound.protocol.targets import subject_weights


class Calibrated:
    """A model's margins, or those of several to fuse, with their calibration in each fit."""

    def __init__(self, plan: Plan, members: list[Margins]) -> None:
        self.members, cohort = members, plan.cohort
        self.calibrations = {
            fit.name: calibrate(
                self._margins(fit, fit.tuning),
                cohort.labels[fit.tuning],
                len(cohort.classes),
                subject_weights(cohort.subjects[fit.tuning]),
            )
            for fit in plan.fits
        }

    def predict(self, fit: Fit, units: np.ndarray) -> Predictions:
        calibration = self.calibrations[fit.name]
        probabilities = calibration.probabilities(self._margins(fit, units))
        return Predictions(probabilities, calibration.decisions(probabilities))

    def _margins(self, fit: Fit, units: np.ndarray) -> np.ndarray:
        return np.stack([member[fit.name][units] for member in self.members], axis=2)


class OutOfFold:
    """The tested units of a cohort, and how predictions for them are made and scored."""

    def __init__(self, plan: Plan, resamples: int, seed: int) -> None:
        self.plan, self.cohort = plan, plan.cohort
        cohort, fits = plan.cohort, plan.folds
        self.rows = np.concatenate([fit.test for fit in fits])
        self.units = cohort.units.iloc[self.rows]
        self.subjects = cohort.subjects[self.rows]
        self.truth = Truth(
            cohort.labels[self.rows],
            len(cohort.classes),
            np.repeat(np.arange(len(fits)), [len(fit.test) for fit in fits]),
            subject_counts(self.subjects, resamples, seed),
        )

    def count(self, rows: np.ndarray) -> dict[str, int]:
        """How many recordings the rows hold, and how many subjects if those are known."""
        units = self.units.iloc[rows]
        people = {"subjects": units["subject"].nunique()} if self.cohort.has_subjects else {}
        return {"recordings": units["recording"].nunique(), **people}

    def predict(self, model: Calibrated) -> Predictions:
        parts = [model.predict(fit, fit.test) for fit in self.plan.folds]
        return Predictions(*(np.concatenate(columns) for columns in zip(*parts, strict=True)))

    def auc(self, members: list[Margins]) -> np.ndarray:
        return self.truth.auc(self.predict(Calibrated(self.plan, members)).probabilities)


class Evaluation:
    """`control` is the name, among `models`, of the one that hears no audio."""

    def __init__(
        self,
        tested: OutOfFold,
        models: dict[str, Calibrated],
        control: str,
        covariates: list[str],
        settings: Evaluate,
    ) -> None:
        self.tested, self.models, self.control = tested, models, control
        self.covariates, self.settings = covariates, settings
        self.predictions = {name: tested.predict(model) for name, model in models.items()}
        self.draws = {name: tested.truth.score(found) for name, found in self.predictions.items()}

    @cached_property
    def matching(self) -> Matching:
        tested = self.tested
        return match(tested.cohort, tested.rows, tested.truth, self.covariates, self.settings)

    def classification(self) -> dict[str, Any]:
        return {name: self._figures(name) for name in self.models}

    def by_group(self) -> dict[str, dict[str, Any]]:
        """Each model's figures within each group of `split.separate_by`, for that group's card."""
        groups = np.array([fit.group for fit in self.tested.plan.folds])
        figures: dict[str, dict[str, Any]] = {}
        for group in map(str, np.unique(groups[groups != ""])):
            rows = np.flatnonzero(groups[self.tested.truth.fits] == group)
            truth = self.tested.truth.take(rows)
            figures[group] = {
                name: self._counts(rows) | summarise_all(truth.score(found.take(rows)))
                for name, found in self.predictions.items()
            }
        return figures

    def comparisons(self) -> dict[str, Any]:
        """The paired difference in AUC of every two models, the primary one first."""
        names = sorted(self.models, key=lambda name: name != self.settings.primary)
        return {
            f"{a} - {b}": summarise("auc_difference", self.draws[a]["auc"] - self.draws[b]["auc"])
            for a, b in combinations(names, 2)
        }

    def subgroups(self) -> dict[str, Any]:
        tested = self.tested
        groups = {
            name: groups_of(variable.take(tested.rows), tested.subjects)
            for name, variable in read_covariates(tested.cohort, self.covariates).items()
        }
        return {
            model: {
                name: by_subgroup(rows, tested.count, tested.truth, predictions)
                for name, rows in groups.items()
                if rows
            }
            for model, predictions in self.predictions.items()
        }

    def audit(self, alone: dict[str, Margins], together: Margins | None) -> dict[str, Any]:
        """What each covariate gives `alone`, and the table's covariates `together`."""
        audio = [name for name in self.models if name != self.control]
        best = max(audio, key=lambda name: self.draws[name]["auc"][0])

        def against_best(margins: Margins) -> dict[str, float]:
            auc = self.tested.auc([margins])
            return summarise_all({"auc": auc, "behind_best": self.draws[best]["auc"] - auc})

        return {
            "best_audio_model": best,
            "matched_on": self.matching.tolerances,
            **self._matched_count(),
            "alone": {name: against_best(margins) for name, margins in alone.items()},
            "table_covariates": against_best(together) if together else {},
            "all_covariates": against_best(self.models[self.control].members[0]),
        }

    def _figures(self, name: str) -> dict[str, Any]:
        roles = {self.settings.primary: "primary", self.control: "no audio"}
        draws = dict(self.draws[name])
        if self.matching.enough:
            probabilities = self.predictions[name].probabilities
            draws["matched_auc"] = self.tested.truth.auc(probabilities, self.matching.pairs)
        if name != self.control:
            fused = self.tested.auc(self.models[name].members + self.models[self.control].members)
            draws["auc_with_covariates"] = fused
            draws["auc_added"] = fused - self.draws[self.control]["auc"]
        return {
            "role": roles.get(name, "exploratory"),
            **self.tested.cohort.marks,
            **self._counts(np.arange(len(self.tested.rows))),
            **self._matched_count(),
            **summarise_all(draws),
        }

    def _counts(self, rows: np.ndarray) -> dict[str, int]:
        """Those behind the AUC. The other metrics also count folds that hold one class."""
        ranked = rows[self.tested.truth.ranked[rows]]
        scored = self.tested.count(rows)["recordings"]
        return self.tested.count(ranked) | {"recordings_scored": scored}

    def _matched_count(self) -> dict[str, int]:
        return {f"matched_{self.tested.cohort.people}": self.matching.subjects}
