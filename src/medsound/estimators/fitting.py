"""One fit of any estimator on any view: what it learns from, and what it gives."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from medsound.corpus.variable import Variable
from medsound.estimators.base import Estimator
from medsound.estimators.examples import Examples
from medsound.estimators.run import Run
from medsound.parallel import limited_threads
from medsound.protocol.dealing import Deck, packed
from medsound.protocol.plan import Fit, Plan
from medsound.protocol.targets import against_the_rest, subject_weights
from medsound.protocol.view import View, echoed_rows
from medsound.rows import Rows, mean_by_owner, rows_of

VERIFIED_ROWS = 24
SCALING_ROWS = 4096
INNER_FOLDS = 3
FEWEST_AT_A_SITE = 8  # subjects of each class, for its fold to tell hyper-parameters apart
MANY_SUBJECTS = 400  # With more, the tuning subjects alone choose as well as inner folds do.


class Fitted(NamedTuple):
    margins: np.ndarray  # (units, margins): the mean over each unit's rows, or NaN if not scored
    graph: bytes | str | None  # its ONNX graph if it keeps one, or why it has none


def fit_estimator(
    make: Callable[[], Estimator], view: View, plan: Plan, fit: Fit, run: Run
) -> Fitted:
    """Fit a model, and score the fit's test subjects and those that it could hold out.

    A final fit scores everybody instead, as a check of its export.
    """
    estimator, cohort = make(), plan.cohort
    inputs, owners, final = view.inputs(fit), view.owners(plan), fit.purpose == "final"
    learned = fit.known if estimator.cross_validates else fit.train
    learned_rows = rows_of(owners, learned)
    attributes = [cohort.variable(name, "baselines", "category") for name in estimator.attributes]
    plain = examples_of(plan, inputs, owners, learned, attributes)
    plain = replace(plain, echoes=echoes_of(view, inputs, learned_rows))
    if estimator.cross_validates:
        plain = replace(plain, folds=_inner_folds(plan, fit, owners[learned_rows], run.seed))
    examples = plain.balanced() if estimator.imbalance == "weights" else plain
    if estimator.imbalance == "noise":
        copies = [Rows([copy], learned_rows) for copy in view.noisy_copies()]
        examples = plain.with_noisy_copies(copies, np.random.default_rng(run.seed))
        examples = examples.balanced() if np.ptp(examples.site_numbers) else examples
    scored = np.union1d(fit.known, fit.test)
    rows = rows_of(owners, scored if final else np.setdiff1d(scored, learned))
    margins = np.full((len(owners), against_the_rest(plain.labels, plain.classes).shape[1]), np.nan)
    # A limit reaches only the libraries that are loaded, and making the estimator loads its own.
    with limited_threads(run.threads):
        estimator.fit(examples, examples_of(plan, inputs, owners, fit.tuning), run)
        if estimator.cross_validates:
            margins[learned_rows] = estimator.held_out[: len(learned_rows)]
        if len(rows):
            margins[rows] = estimator.margins(Rows([inputs], rows))
        centre, spread = _scale(estimator, plain)
    margins = (margins - centre) / spread
    means = mean_by_owner(margins, owners, len(cohort.units))
    if not (final or run.keeps_graph) or view.steps(fit) is None:
        return Fitted(means, None)

    from medsound.graphs.building import Graph, attempt, chain, parse, verified

    some = rows[np.linspace(0, len(rows) - 1, VERIFIED_ROWS, dtype=int)]
    sample = inputs[some].astype(np.float32)

    def export() -> Graph:
        scaling = parse(
            "moved = Sub(x, centre) y = Div(moved, spread)", centre=centre, spread=spread
        )
        # It is tried as a part of a chain, as it will be used, whatever opset it was written for.
        graph = chain(raw=estimator.export(sample), margins=scaling)
        return verified(graph, sample, margins[some])

    return Fitted(means, attempt(export))


def echoes_of(view: View, inputs: np.ndarray, rows: np.ndarray) -> np.ndarray | None:
    """Those of these rows that have echoes, beside their echoes."""
    echoed = echoed_rows(len(inputs))
    own = np.isin(echoed, rows)
    pairs = [np.stack([inputs[echoed[own]], echo[own]]) for echo in view.echoes()]
    return np.concatenate(pairs, axis=1) if pairs and own.any() else None


def _inner_folds(plan: Plan, fit: Fit, units: np.ndarray, seed: int) -> np.ndarray:
    """For the rows of these units: a few folds by site or by subject, or the tuning subjects."""
    labels, subjects = plan.cohort.labels[units], plan.cohort.subjects[units]
    ways = [_folds_by_site(plan.cohort.training_sites[units], labels, subjects)]
    if len(np.unique(subjects)) <= MANY_SUBJECTS:
        deck = Deck(labels, subjects, np.zeros_like(labels))
        ways.append(deck.deal(INNER_FOLDS, np.random.default_rng(seed)))
    for folds in ways:
        if all(np.isin(labels, labels[folds != fold]).all() for fold in range(folds.max() + 1)):
            return folds
    return np.where(np.isin(units, fit.tuning), 0, -1)


def _folds_by_site(sites: np.ndarray, labels: np.ndarray, subjects: np.ndarray) -> np.ndarray:
    """Whole sites in each fold. All rows are in one, unless each fold has people of every class."""
    _, first, owners = np.unique(subjects, return_index=True, return_inverse=True)
    folds = packed(np.bincount(sites[first]), INNER_FOLDS)[sites[first]]
    counts = np.zeros((folds.max() + 1, labels.max() + 1))
    np.add.at(counts, (folds, labels[first]), 1)
    return folds[owners] * (counts.min() >= FEWEST_AT_A_SITE)


def _scale(estimator: Estimator, examples: Examples) -> tuple[np.ndarray, np.ndarray]:
    """The centre and the spread of a fitted model's margins, on what it learned from.

    They put all fits on one scale, whatever each one's hyper-parameters or luck. The centre lies
    halfway between a class and the rest.
    """
    order = np.argsort(examples.labels, kind="stable")
    step = -(-len(order) // SCALING_ROWS)
    firsts = np.unique(examples.labels, return_index=True)[1]
    rows = np.union1d(order[::step], firsts)
    margins = estimator.margins(Rows([examples.inputs], rows)).astype(float)
    truths = against_the_rest(examples.labels[rows], examples.classes)
    sides = [side * examples.weights[rows, None] for side in (truths, ~truths)]
    weights = sum(side / side.sum(axis=0) for side in sides) / 2
    moved = margins - margins[0]  # so that equal margins come out as exactly zero
    middle = (weights * moved).sum(axis=0)
    spread = np.sqrt((weights * (moved - middle) ** 2).sum(axis=0))
    return margins[0] + middle, np.where(spread > 1e-6, spread, np.inf)


def examples_of(
    plan: Plan,
    inputs: np.ndarray,
    owners: np.ndarray,
    units: np.ndarray,
    attributes: Iterable[Variable] = (),
) -> Examples:
    """The rows of `units`. Attributes are coded from those units alone."""
    cohort, rows = plan.cohort, rows_of(owners, units)
    columns: list[np.ndarray] = []
    categories: list[int | None] = []
    for variable in attributes:
        if variable.numeric:
            columns.append(variable.standardised(units))
            categories.append(None)
        else:
            codes = variable.codes(units)
            columns.append(np.where(codes < 0, np.nan, codes))
            categories.append(len(variable.levels(units)))
    values = np.array(columns, np.float32).reshape(len(columns), len(cohort.units)).T[owners[rows]]
    weights, labels = subject_weights(cohort.subjects[owners[rows]]), cohort.labels[owners[rows]]
    sites, classes = cohort.training_sites[owners[rows]], len(cohort.classes)
    return Examples(Rows([inputs], rows), labels, classes, weights, values, categories, sites=sites)
