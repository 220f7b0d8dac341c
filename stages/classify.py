"""Fit the NN and SVM heads on the frozen latent means, on all of z and on z-beta alone."""

from functools import partial
from pathlib import Path

from medsound.catalogue import AGEDR_HEADS
from medsound.pipeline import paths
from medsound.pipeline.runner import Stage
from medsound.pipeline.trained import load_trained


def run(stage: Stage) -> None:
    train = load_trained()
    if train is None:
        return

    from medsound.corpus.cohort import Cohort
    from medsound.pipeline.agedr import classify
    from medsound.pipeline.fits import run_fits
    from medsound.pipeline.scores import save_scores

    cohort = Cohort.load(paths.SPLIT)
    work = partial(classify, Path.cwd(), train.beta_width, stage.params.classify)
    results = run_fits(stage, cohort, work, "classify", paths.CLASSIFY, quick=True)
    for head in AGEDR_HEADS:
        scores = {fit.name: found[head] for fit, found in zip(cohort.fits, results, strict=True)}
        save_scores(paths.CLASSIFY / head, scores)
