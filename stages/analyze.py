"""Measure what each latent block holds, on held-out recordings."""

import numpy as np

from medsound.config import paths
from medsound.estimators.agedr.stored import LatentMeans, load_trained
from medsound.files import write_json
from medsound.protocol.plan import Plan
from medsound.runner.stage import Stage
from medsound.tables import write_csv


def run(stage: Stage) -> None:
    if (train := load_trained()) is None:
        write_json(paths.METRICS / "disentanglement.json", {})
        return

    from medsound.evaluation.latents import Latents

    latents = Latents(Plan.load(paths.SPLIT), LatentMeans(paths.PRETRAIN), train)
    marks = latents.cohort.marks
    figures = latents.measure(stage.params.evaluate.resamples, stage.params.seed)
    write_json(paths.METRICS / "disentanglement.json", {k: marks | v for k, v in figures.items()})
    points, colourings = latents.tsne()
    write_csv(paths.ANALYZE / "tsne.csv", points)
    np.savez(paths.ANALYZE / "colourings.npz", *colourings.values(), names=list(colourings))
