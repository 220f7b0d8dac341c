"""How often the intervals hold the truth, and how often each finding is false.

Generated features go through the functions that a study uses, from the folds to the findings. The
truth is the exported model's performance on 4,000 or more new people.

    python benchmarks/simulation.py [--replications 300] [--first-seed 1000] [--model network]
"""

import argparse
from dataclasses import dataclass, replace
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
from timing import print_table

from medsound.config import paths
from medsound.config.catalogue import COVARIATES
from medsound.config.loading import load_params
from medsound.corpus.cohort import Cohort
from medsound.corpus.covariates import read_covariates
from medsound.estimators.base import Estimator
from medsound.estimators.choosing import Choice
from medsound.estimators.controls import Regression, fit_control
from medsound.estimators.fitting import fit_estimator
from medsound.estimators.run import Run
from medsound.evaluation.results import Evaluation
from medsound.parallel import map_parallel
from medsound.protocol.controls import Shown
from medsound.protocol.folds import assign_folds, assign_roles, further_fits
from medsound.protocol.plan import Fit, Plan
from medsound.protocol.ranking import Pairs, auc, pairs_within
from medsound.protocol.regression import sigmoid
from medsound.protocol.view import TableColumns, View
from medsound.report.findings import findings

PARAMS = load_params(paths.template() / "params.yaml")
SIZES, PREVALENCES = (40, 80, 200, 1000), (0.5, 0.1)
WORLDS = ("noise", "signal", "confounded")
FEATURES, NEW_PEOPLE, RESAMPLES = 20, 4000, 200
KINDS = {"age": "number", "sex": "category", "weight": "number"}
NAMES = list(KINDS)


def people(world, count, prevalence, rng):
    """A table with 1 to 8 recordings of each person, and their features.

    In `signal` the audio holds the condition, and the covariates are unrelated. In `confounded`
    old men and young women are more often ill, and the audio holds only that. The ill give more
    recordings in both.
    """
    ill = np.arange(count) < round(count * prevalence)
    sex, age, weight = rng.integers(2, size=count), *rng.normal(size=(2, count))
    traits = rng.normal(size=(count, FEATURES))
    if world == "signal":
        traits[:, :4] += 0.8 * ill[:, None]
    if world == "confounded":
        age += np.where(ill, 0.7, -0.7) * (2 * sex - 1)
        traits[:, :4] += 1.2 * (age * (2 * sex - 1))[:, None]
    recordings = 1 + rng.binomial(7, rng.beta(1 + ill * (world != "noise"), 2))
    table = pd.DataFrame(
        {
            "subject": [f"{number:04}" for number in rng.permutation(count)],
            "label": np.where(ill, "ill", "well"),
            "age": (50 + 12 * age).round(),
            "sex": np.where(sex, "male", "female"),
            "weight": (75 + 12 * weight).round(),
        }
    )
    owners = np.arange(count).repeat(recordings)
    features = traits[owners] + rng.normal(size=(len(owners), FEATURES))
    return table.iloc[owners].reset_index(names="person"), features


class Ridge(Estimator):
    """A linear classifier that is quick enough to be fitted millions of times."""

    def __init__(self, penalty):
        super().__init__()
        self.penalty = penalty

    def fit(self, examples, tuning, run):
        design = np.column_stack([examples.inputs[:], np.ones(len(examples))])
        weighted = design.T * examples.weights
        gram = weighted @ design + np.diag([self.penalty] * (design.shape[1] - 1) + [0])
        self.slopes = np.linalg.solve(gram, weighted @ (2 * examples.labels - 1))[:, None]
        return self

    def margins(self, inputs):
        return inputs[:] @ self.slopes[:-1] + self.slopes[-1]

    def export(self, inputs):
        raise NotImplementedError


class RandomLayer(Ridge):
    """Stands for a network: it sets the tuning subjects aside, and each run has its own luck."""

    def fit(self, examples, tuning, run):
        rng = np.random.default_rng(run.seed)
        self.layer = rng.normal(size=(FEATURES + 1, 60)) / np.sqrt(FEATURES)
        return super().fit(examples.with_inputs(self._hidden(examples.inputs)), tuning, run)

    def margins(self, inputs):
        return super().margins(self._hidden(inputs))

    def _hidden(self, inputs):
        return sigmoid(inputs[:] @ self.layer[:-1] + self.layer[-1])


MODELS = {"cheap": lambda: Choice([Ridge(30), Ridge(1000)]), "network": lambda: RandomLayer(1)}


@dataclass(frozen=True)
class InMemory(View):
    array: np.ndarray

    def inputs(self, fit):
        return self.array


def plan_for(table, seed):
    units = table.drop(columns="person").astype(str).assign(recording=table.index.astype(str))
    dealt = units[["label"]].assign(cluster=units["subject"], group="")
    settings = replace(
        PARAMS.split, folds=min(5, dealt.groupby("label")["cluster"].nunique().min())
    )
    dealt["fold"] = units["fold"] = assign_folds(dealt, settings, seed)
    fits = assign_roles(dealt, settings, seed) + further_fits(dealt, settings, seed, dealt=True)
    kinds = {name: kind for name, kind in KINDS.items() if name in units}
    cohort = Cohort(units, units, ["well", "ill"], np.arange(len(units)), False, True, kinds)
    return Plan(cohort, list(map(Fit.from_dict, fits)))


def fitted(make, view, plan, seed):
    """The margins of every fit, and the final fit's estimator."""
    margins, final = {}, None
    for number, fit in enumerate(plan.fits):
        estimator = make()
        run = Run(seed=seed * 100 + number)
        margins[fit.name] = fit_estimator(lambda e=estimator: e, view, plan, fit, run).margins
        final = estimator if fit.purpose == "final" else final
    return margins, final


def evaluate(world, size, prevalence, seed, model="cheap"):
    """One study's evaluation, and its exported model's true figures."""
    rng = np.random.default_rng([seed, size, WORLDS.index(world), round(100 * prevalence)])
    table, features = people(world, size, prevalence, rng)
    plan, make = plan_for(table, seed), MODELS[model]
    margins, final = fitted(make, InMemory(features), plan if model == "cheap" else plan.once, seed)
    variables = read_covariates(plan.cohort, NAMES)
    parts = {name: TableColumns([variable]) for name, variable in variables.items()}
    shown = Shown(TableColumns(list(variables.values())), {"parts": parts})
    control = fit_control(Regression, shown, plan, seed)
    settings = replace(PARAMS.evaluate, primary=model, resamples=RESAMPLES)
    evaluation = Evaluation(plan, {model: [margins]}, {COVARIATES: control}, NAMES, settings, seed)

    # The stored margins are the final estimator's own, moved and scaled.
    line = np.polyfit(final.margins(features)[:, 0], margins["final"][:, 0], 1)
    new, inputs = people(world, max(NEW_PEOPLE, 20 * size), 0.5, rng)
    new["margin"] = np.polyval(line, final.margins(inputs)[:, 0])
    new = new.groupby("person").agg({"margin": "mean", "label": "first"})
    calibration = evaluation.models[model].exported(plan.finals[0])
    scores, ill = new["margin"].to_numpy(), (new["label"] == "ill").to_numpy()
    flagged = calibration.decisions(calibration.probabilities(scores[:, None, None]))
    pairs = [Pairs(np.flatnonzero(ill), np.flatnonzero(~ill))]
    truth = {
        "auc": 0.5 if world == "noise" else auc(scores, pairs, np.ones((len(ill), 1)))[0],
        "sensitivity": flagged[ill].mean(),
        "specificity": 1 - flagged[~ill].mean(),
    }
    return evaluation, truth


def plain_width(evaluation, model):
    """Of the usual interval: percentiles of the recordings' AUC within the folds of one deal."""
    tested, margins = evaluation.tested, evaluation.models[model].members[0]
    scores = np.zeros(len(tested.rows))
    for fit in evaluation.plan.folds:
        scores[fit.test] = margins[fit.name][fit.test, 0]
    pairs = pairs_within(tested.cohort.labels == 1, tested.fit_numbers)
    draws = auc(scores, pairs, tested.truth.counts[tested.people.owners])
    return np.ptp(np.nanpercentile(draws[1:], [2.5, 97.5]))


def replicate(task):
    world, size, prevalence, seed, model = task
    evaluation, truth = evaluate(*task)
    figures, verdict = evaluation.figures(model), evaluation.verdict(model)
    metrics = {
        "classification": evaluation.classification(),
        "audit": evaluation.confounding(),
        "subgroups": {model: evaluation.subgroups(model)},
    }
    tones = {name: finding.tone for name, finding in findings(metrics, model, verdict.checks)}

    def said(tone, *names):
        return any(tones[name] == tone for name in tones if name.startswith(names))

    return {
        "world": world,
        "people": size,
        "prevalence": prevalence,
        "seed": seed,
        **{
            name: figures[f"{name}_low"] <= x <= figures[f"{name}_high"]
            for name, x in truth.items()
        },
        "width": figures["auc_high"] - figures["auc_low"],
        "plain width": plain_width(evaluation, model),
        "beats chance": figures["auc_low"] > 0.5,
        "worse than chance": figures["auc_high"] < 0.5,
        "one class": "one_sided" in tones,
        "predicts the label": said("warning", "predicts_label"),
        "covariates do as well": said("warning", "covariates_alone"),
        "covariates do worse": said("good", "covariates_alone"),
        "audio adds": said("good", "audio_adds"),
        "matched": said("good", "matched"),
        "remains": said("good", "remaining"),
        "unequal": said("warning", "unequal"),
        "holds": verdict.verdict == "holds",
        "explained": verdict.verdict == "explained",
    }


def simulate(cells, seeds, model="cheap", jobs=None):
    tasks = [(*cell, seed, model) for seed in seeds for cell in cells]
    return pd.DataFrame(map_parallel(replicate, tasks, "studies", jobs=jobs))


# The worlds in which each finding is false, and the one in which it is true.
REAL = (["noise", "confounded"], "signal")
FINDINGS = {
    "beats chance": (["noise"], "signal"),
    "worse than chance": (WORLDS, None),
    "one class": (WORLDS, None),
    "predicts the label": (["noise", "signal"], None),
    "covariates do as well": (["noise", "signal"], "confounded"),
    **dict.fromkeys(["covariates do worse", "audio adds", "matched", "remains", "holds"], REAL),
    "explained": (["noise", "signal"], "confounded"),
    "unequal": (["noise", "signal"], None),
}


def report(results):
    """A column for each size and prevalence, with the worst of the worlds in each cell."""
    means = results.groupby(["world", "people", "prevalence"]).mean()
    means["wider"] = means["width"] / means["plain width"]
    by_cell = {name: means[name].unstack("world") for name in means}
    rows = [
        [f"Holds the true {name}", *(f"{x:.0%}" for x in by_cell[name].min(axis=1))]
        for name in ("auc", "sensitivity", "specificity")
    ]
    rows.append(
        ["Width against the plain one", *(f"{x:.2f}" for x in by_cell["wider"].max(axis=1))]
    )
    for name, (false_in, true_in) in FINDINGS.items():
        cells = [f"{x:.1%}" for x in by_cell[name][list(false_in)].max(axis=1)]
        if true_in:
            cells = [f"{c} ({x:.0%})" for c, x in zip(cells, by_cell[name][true_in], strict=True)]
        rows.append([f"False (and found): {name}", *cells])
    print_table(["People, ill", *(f"{n:,}, {p:.0%}" for n, p in by_cell["auc"].index)], rows)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--replications", type=int, default=300)
    parser.add_argument("--first-seed", type=int, default=1000, help="methods were chosen below it")
    parser.add_argument("--model", choices=MODELS, default="cheap")
    parser.add_argument("--sizes", type=int, nargs="+", default=SIZES)
    parser.add_argument("--jobs", type=int)
    parser.add_argument("--save", type=Path, help="a CSV file for every study's outcome")
    given = parser.parse_args()
    seeds = range(given.first_seed, given.first_seed + given.replications)
    cells = list(product(WORLDS, given.sizes, PREVALENCES))
    results = simulate(cells, seeds, given.model, given.jobs)
    if given.save:
        results.to_csv(given.save, index=False)
    report(results)
