"""What the primary model listens to, from its held-out scores and the graphs of its first folds."""

from functools import partial
from itertools import islice, pairwise, zip_longest
from typing import Any

import numpy as np
import pandas as pd

from medsound.audio.trading import BANDS, MOMENTS, band_edges
from medsound.config import paths
from medsound.corpus.cohort import Cohort
from medsound.corpus.privacy import MIN_SUBJECTS
from medsound.evaluation.cues import mean_shifts, measure_shifts, pair_shifts, pair_up
from medsound.evaluation.scoring import HeldOut, Scored
from medsound.evaluation.stored_scores import scores_in
from medsound.features.extractor import load_extractor
from medsound.graphs.building import NotExportable
from medsound.graphs.running import Session
from medsound.inference.bundle import SAMPLES, StoredMember
from medsound.parallel import map_parallel
from medsound.protocol.examined import examined_folds, pairs_wanted
from medsound.protocol.plan import Fit, Plan
from medsound.protocol.regression import log_odds
from medsound.runner.clips import Clips
from medsound.runner.exporting import joined
from medsound.runner.margins import load_margins, model_folder, steps_of
from medsound.runner.traded import Trade, inputs_of
from medsound.tables import read_csv

NO_GRAPH = "medsound holds no graph of it to run on altered sounds."


def by_measure(cohort: Cohort, model: str, seed: int) -> dict[str, Any]:
    """It takes nothing but the scores, so it serves a model that was trained elsewhere too."""
    scored = read_csv(paths.EVALUATE / "predictions.csv")
    scored = scored[scored["model"] == model]
    measures = read_csv(paths.MEASURES / "measures.csv").set_index("recording")
    measures = measures.loc[scored["recording"]].replace("", np.nan).astype(float)
    keys = [
        pd.factorize(scored["subject"])[0],
        pd.Index(cohort.classes).get_indexer(scored["label"]),
    ]
    margins = pd.DataFrame(log_odds(scores_in(scored, cohort.classes))).groupby(keys).mean()
    subjects, labels = margins.index.to_frame().to_numpy().T
    return measure_shifts(measures.groupby(keys).mean(), margins.to_numpy(), labels, subjects, seed)


def by_part(plan: Plan, members: list[str], seed: int, jobs: int | None) -> dict[str, Any]:
    """The shifts for the `whole` sound, its `bands` and its `moments`; or `why_not`."""
    cohort, clips = plan.cohort, Clips.load()
    folds = examined_folds(plan)
    try:
        graphs = [_graphs(members, fit) for fit in folds]
    except NotExportable as error:
        return {"why_not": str(error)}
    # Features that no graph computes take many times as long, so half as many pairs must do.
    slow = any(member.reads != SAMPLES for own in graphs for member in own)
    dealt = _deal(plan, folds, clips, pairs_wanted(plan) // (2 if slow else 1), seed)
    if 2 * sum(map(len, dealt)) < MIN_SUBJECTS:
        return {"why_not": "Too few people of different classes share a test fold."}
    file_rate = np.median(cohort.quality["sample_rate"].to_numpy(dtype=float))
    edges = band_edges(min(clips.rate / 2, float(file_rate) / 2, clips.settings.max_hz or np.inf))
    shifts = []
    stored = [load_margins(model_folder(member)) for member in members]
    for fit, own, pairs in zip(folds, graphs, dealt, strict=True):
        if not len(pairs):
            continue
        trades = [Trade(clips.take(pair), edges) for pair in pairs]
        alone = Plan(cohort, [fit])
        scored = Scored(alone, stored, HeldOut(alone, [fit], 0, seed))
        weights = [weighings[fit.name].factors[-1] for weighings in scored.weighings]
        margins = _margins(own, weights, trades, jobs)
        labels = cohort.labels[cohort.clip_units[pairs]]
        shifts += [
            pair_shifts(*pair, scored.out_of_fold) for pair in zip(margins, labels, strict=True)
        ]
    whole, *parts = mean_shifts(np.array(shifts))
    return {
        "pairs": len(shifts),
        "whole": whole,
        "bands": [{"hz": ends} | part for ends, part in zip(pairwise(edges), parts, strict=False)],
        "moments": parts[BANDS:],
    }


def _deal(plan: Plan, folds: list[Fit], clips: Clips, count: int, seed: int) -> list[np.ndarray]:
    """Each fold's pairs of clips. The folds take turns, until there are enough."""
    cohort, pairings = plan.cohort, []
    for fit in folds:
        rows = np.flatnonzero(np.isin(cohort.clip_units, fit.test))
        units = cohort.clip_units[rows]
        known = {
            "subject": cohort.subjects[units],
            "label": cohort.labels[units],
            "sound": cohort.sounds[units],
            "length": clips.spans["length"][rows],
        }
        pairings.append(pair_up(pd.DataFrame(known, rows), seed))
    turns = ((n, pair) for row in zip_longest(*pairings) for n, pair in enumerate(row) if pair)
    chosen = list(islice(turns, count))
    return [np.array([pair for n, pair in chosen if n == fold], int) for fold in range(len(folds))]


def _graphs(members: list[str], fit: Fit) -> list[StoredMember]:
    try:
        steps = [steps_of(member, fit.name) for member in members]
    except (FileNotFoundError, KeyError):
        steps = []
    if not steps:
        raise NotExportable(NO_GRAPH)
    return list(map(joined, steps))


def _margins(
    members: list[StoredMember], weights: list[np.ndarray], trades: list[Trade], jobs: int | None
) -> np.ndarray:
    """The members' weighted sum, shaped (trades, 2, 1 + parts, margins)."""
    extractors = {m.reads: load_extractor(m.extractor) for m in members if m.reads != SAMPLES}
    sessions, totals = [Session(member.graph) for member in members], []
    work = partial(inputs_of, extractors)
    for inputs in map_parallel(work, trades, "cues", jobs=jobs if extractors else 1, ahead=8):
        weighed = zip(sessions, members, weights, strict=True)
        totals.append(sum(run(inputs[member.reads]) * weight for run, member, weight in weighed))
    return np.reshape(totals, (len(trades), 2, 1 + BANDS + MOMENTS, -1))
