"""The folds that keep their graphs, so that altered clips of their test subjects can be scored."""

import numpy as np

from medsound.protocol.plan import Fit, Plan

FEWEST_PAIRS, MOST_PAIRS = 24, 96
CLIPS_FOR_A_PAIR = 32  # in the study, so that the cost follows its size


def pairs_wanted(plan: Plan) -> int:
    """How many pairs of held-out people, each of two classes, trade parts of their clips."""
    clips = np.count_nonzero(plan.cohort.clip_units >= 0)
    return int(np.clip(clips // CLIPS_FOR_A_PAIR, FEWEST_PAIRS, MOST_PAIRS))


def examined_folds(plan: Plan) -> list[Fit]:
    """The first folds that hold that many pairs between them, and one or more of each group."""
    cohort, missing = plan.cohort, pairs_wanted(plan)
    chosen: list[Fit] = []
    for fit in plan.folds:
        people = fit.test[np.unique(cohort.subjects[fit.test], return_index=True)[1]]
        pairs = min(len(people) // 2, len(people) - np.bincount(cohort.labels[people]).max())
        if pairs and (missing > 0 or all(fit.group != other.group for other in chosen)):
            chosen.append(fit)
            missing -= pairs
    return chosen
