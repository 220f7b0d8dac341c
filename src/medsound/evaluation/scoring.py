"""From the margins of every fit to one held-out score for each person."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from medsound.corpus.variable import Variable
from medsound.evaluation.bootstrap import subject_counts
from medsound.evaluation.calibration import Calibration, calibrate
from medsound.evaluation.fusion import Weighing, weigh
from medsound.evaluation.metrics import Predictions, Truth
from medsound.evaluation.people import People
from medsound.protocol.plan import Fit, Margins, Plan


class HeldOut:
    """The people whom some fits test. `by_site` counts a person once at each of their sites.

    Groups of `split.separate_by` have models of their own, so no AUC compares across them.
    """

    def __init__(
        self, plan: Plan, fits: list[Fit], resamples: int, seed: int, *, by_site: bool = False
    ) -> None:
        self.cohort = cohort = plan.cohort
        self.fits, self.rows = fits, np.unique(np.concatenate([fit.test for fit in fits]))
        self.fit_numbers = np.zeros(len(cohort.units), int)
        for number, fit in reversed(list(enumerate(fits))):
            self.fit_numbers[fit.test] = number
        self.fit_numbers = self.fit_numbers[self.rows]
        self.row_groups = np.array([fit.group for fit in fits])[self.fit_numbers]
        self.people = people_of(plan, self.rows, self.row_groups, by_site=by_site)
        self.first = self.rows[self.people.first]
        self.groups = self.row_groups[self.people.first]
        self.subjects = cohort.subjects[self.first]
        self.truth = Truth(
            cohort.labels[self.first],
            len(cohort.classes),
            np.unique(self.groups, return_inverse=True)[1],
            subject_counts(self.subjects, resamples, seed),
        )

    @cached_property
    def within_folds(self) -> Truth:
        """The truth under which only people of one fold are compared, as is fair to a control.

        Its scores are often tied within a fold, and the small differences between the folds' models
        would break those ties against it.
        """
        return self.truth.within(self.fit_numbers[self.people.first])

    def typical(self, variable: Variable) -> Variable:
        return self.people.typical(variable.take(self.rows))

    def count(self, people: np.ndarray | slice = slice(None)) -> dict[str, int]:
        """How many recordings these people gave and, if that is known, how many they are."""
        rows = self.rows[np.isin(self.people.owners, np.arange(len(self.people))[people])]
        counts = {"recordings": len(np.unique(self.cohort.recordings[rows]))}
        if self.cohort.has_subjects:
            counts["subjects"] = len(np.unique(self.subjects[people]))
        return counts


def people_of(plan: Plan, rows: np.ndarray, *keys: np.ndarray, by_site: bool = False) -> People:
    """The people behind the units in `rows`. Under `split.by: segment`, each unit is one."""
    cohort = plan.cohort
    who = rows if cohort.leaky else cohort.subjects[rows]
    sites = [cohort.sites[rows]] if by_site else []
    return People.of([who, cohort.labels[rows], *keys, *sites], cohort.sounds[rows])


class Scored:
    """A model, or the members of an ensemble, with a calibration for each group."""

    def __init__(
        self, plan: Plan, members: list[Margins], tested: HeldOut, sensitivity: float | None = None
    ) -> None:
        self.plan, self.members, self.tested, self.sensitivity = plan, members, tested, sensitivity
        self.sounds = Variable(plan.cohort.sounds).codes()
        fits = plan.only("fold", "repeat", "site").fits
        self.weighings = [
            {fit.name: self._weigh(fit, member) for fit in fits if fit.name in member}
            for member in members
        ]

    def margins(self, tested: HeldOut, *, as_recordings: bool = False) -> np.ndarray:
        """Each person's or recording's margins: the mean over test fits, summed over members."""
        sounds = np.full_like(self.sounds, -1) if as_recordings else self.sounds
        found = self._fused([(fit, fit.test) for fit in tested.fits], sounds)[tested.rows]
        return found if as_recordings else tested.people.mean(found)

    @cached_property
    def out_of_fold(self) -> np.ndarray:
        return self.margins(self.tested)

    @cached_property
    def predictions(self) -> Predictions:
        return self.predict(self.out_of_fold, self.tested.groups)

    def predict(self, margins: np.ndarray, groups: np.ndarray) -> Predictions:
        probabilities = np.zeros((len(margins), len(self.plan.cohort.classes)))
        decisions = np.zeros(len(margins), int)
        for group, calibration in self.calibrations.items():
            own = groups == group
            probabilities[own], decisions[own] = Predictions.of(calibration, margins[own, :, None])
        return Predictions(probabilities, decisions)

    @cached_property
    def calibrations(self) -> dict[str, Calibration]:
        """Each group's calibration, from out-of-fold margins but never a hold-out's test part."""
        found, tested, classes = {}, self.tested, len(self.plan.cohort.classes)
        for final in self.plan.finals:
            own = tested.groups == final.group
            margins, labels = self.out_of_fold[own], tested.truth.labels[own]
            if len(untested := np.setdiff1d(final.known, tested.rows)):
                folds = [fit for fit in self.plan.only("fold").fits if fit.group == final.group]
                held = self._fused([(fit, np.setdiff1d(fit.known, fit.test)) for fit in folds])
                rows = untested[np.isfinite(held[untested, 0])]
                if len(np.unique(self.plan.cohort.labels[rows])) == classes:
                    people = people_of(self.plan, rows)
                    margins = people.mean(held[rows])
                    labels = self.plan.cohort.labels[rows][people.first]
            found[final.group] = calibrate(margins, labels, classes, self.sensitivity)
        return found

    def exported(self, final: Fit) -> Calibration:
        """The calibration of a final fit, which weighs its members as the folds did on average."""
        folds = self.plan.only("fold", "repeat").fits
        names = [fit.name for fit in folds if fit.group == final.group]
        means = [np.mean([own[n] for n in names if n in own], axis=0) for own in self.weighings]
        offsets, factors = np.stack(means, axis=-1)
        sounds = {
            name: {
                "offsets": offsets[row].tolist(),
                "factors": (factors / factors[-1])[row].tolist(),
            }
            for row, name in enumerate(Variable(self.plan.cohort.sounds).levels())
        }
        calibration = self.calibrations[final.group]
        return replace(
            calibration, slopes=(calibration.slopes * factors[-1]).tolist(), sounds=sounds
        )

    def _weigh(self, fit: Fit, member: Margins) -> Weighing:
        margins = member[fit.name]
        units = fit.known[np.isfinite(margins[fit.known, 0])]
        return weigh(self.plan.cohort, units, margins, self.sounds, fused=len(self.members) > 1)

    def _fused(
        self, parts: list[tuple[Fit, np.ndarray]], sounds: np.ndarray | None = None
    ) -> np.ndarray:
        """The margins that these fits give these units, with NaN for every other unit."""
        sounds, total = self.sounds if sounds is None else sounds, np.zeros(())
        for member, weighings in zip(self.members, self.weighings, strict=True):
            sums, counts = np.zeros((2, *next(iter(member.values())).shape))
            for fit, units in parts:
                if fit.name in member:
                    weighed = weighings[fit.name].apply(member[fit.name][units], sounds[units])
                    sums[units] += np.nan_to_num(weighed)
                    counts[units] += np.isfinite(weighed)
            total = total + sums / np.where(counts, counts, np.nan)
        return total


def by_recording(tested: HeldOut, model: Scored) -> tuple[Truth, Predictions]:
    """Each tested recording scored by itself, as `predict` scores a file."""
    of_people = tested.truth.take(tested.people.owners)
    margins = model.margins(tested, as_recordings=True)
    return of_people, model.predict(margins, tested.row_groups)
