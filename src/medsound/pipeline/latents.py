"""The latent means that `pretrain` leaves, read for analysis."""

from typing import Any

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from medsound.corpus.cohort import Cohort
from medsound.corpus.variable import Variable
from medsound.evaluation import disentanglement
from medsound.evaluation.covariates import read_attributes
from medsound.evaluation.privacy import blurred_quantiles, common_levels
from medsound.evaluation.study import OutOfFold
from medsound.pipeline import paths
from medsound.settings import Train

MAX_TSNE_CLIPS = 1500


class Latents:
    def __init__(self, train: Train) -> None:
        self.cohort = Cohort.load(paths.SPLIT)
        self.blocks = train.blocks
        self.attributes = read_attributes(self.cohort, train.attributes)
        fits = self.cohort.tested_fits
        self.clip_means = [np.load(paths.PRETRAIN / fit.name / "means.npy") for fit in fits]

    def measure(self, resamples: int, seed: int) -> dict[str, dict[str, Any]]:
        clips = np.arange(len(self.cohort.clip_units))
        means = [self.cohort.unit_means(clips, means) for means in self.clip_means]
        tested = OutOfFold(self.cohort, resamples, seed)
        with threadpool_limits(1):  # the matrices are too small to gain from threads
            return disentanglement.measure(tested, means, self.blocks, self.attributes)

    def tsne(self) -> tuple[pd.DataFrame, dict[str, Variable]]:
        """The first fold's held-out clips in two dimensions, and what to colour them by."""
        held_out = self.cohort.clips_of(self.cohort.tested_fits[0].test)
        clips = np.sort(np.random.default_rng(0).permutation(held_out)[:MAX_TSNE_CLIPS])
        units = self.cohort.clip_units[clips]
        with threadpool_limits(1):
            x, y = disentanglement.tsne(self.clip_means[0][clips]).T
        points = self.cohort.units.iloc[units][["recording", "label"]].assign(x=x, y=y)
        colourings = {
            name: self._shown(found).take(units) for name, found in self.attributes.items()
        }
        return points, {"label": Variable(points["label"].to_numpy(dtype=str)), **colourings}

    def _shown(self, variable: Variable) -> Variable:
        """Without the rare categories and the extreme measurements, which a figure would name."""
        values, subjects = variable.values, self.cohort.subjects
        if variable.numeric:
            low, high = blurred_quantiles(values, subjects, [0, 1]) or (np.nan, np.nan)
            return Variable(values.clip(low, high))
        return Variable(np.where(np.isin(values, common_levels(values, subjects)), values, ""))
