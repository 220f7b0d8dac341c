"""The latent means that `pretrain` leaves, read for analysis."""

from typing import Any

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from medsound.config.schema import Train
from medsound.corpus.covariates import read_attributes
from medsound.corpus.privacy import blurred_quantiles, common_levels
from medsound.corpus.variable import Variable
from medsound.evaluation import disentanglement
from medsound.evaluation.probes import OutOfFold
from medsound.protocol.plan import Plan
from medsound.protocol.view import View
from medsound.rows import mean_by_owner, rows_of

MAX_TSNE_CLIPS = 1500


class Latents:
    def __init__(self, plan: Plan, view: View, train: Train) -> None:
        self.plan, self.cohort = plan, plan.cohort
        self.blocks = train.blocks
        self.attributes = read_attributes(self.cohort, train.attributes)
        self.clip_means = list(map(view.inputs, plan.folds))

    def measure(self, resamples: int, seed: int) -> dict[str, dict[str, Any]]:
        owners, count = self.cohort.clip_units, len(self.cohort.units)
        means = [mean_by_owner(means, owners, count) for means in self.clip_means]
        tested = OutOfFold(self.plan, resamples, seed)
        with threadpool_limits(1):  # the matrices are too small to gain from threads
            return disentanglement.measure(tested, means, self.blocks, self.attributes)

    def tsne(self) -> tuple[pd.DataFrame, dict[str, np.ndarray]]:
        """The first fold's held-out clips in two dimensions, and what to colour them by."""
        held_out = rows_of(self.cohort.clip_units, self.plan.folds[0].test)
        clips = np.sort(np.random.default_rng(0).permutation(held_out)[:MAX_TSNE_CLIPS])
        units = self.cohort.clip_units[clips]
        with threadpool_limits(1):
            x, y = disentanglement.tsne(self.clip_means[0][clips]).T
        points = self.cohort.units.iloc[units][["recording", "label"]].assign(x=x, y=y)
        colourings = {name: self._shown(found)[units] for name, found in self.attributes.items()}
        return points, {"label": points["label"].to_numpy(dtype=str), **colourings}

    def _shown(self, variable: Variable) -> np.ndarray:
        """The values, less rare categories and extreme measurements, which could name a person."""
        values, subjects = variable.values, self.cohort.subjects
        if variable.numeric:
            low, high = blurred_quantiles(values, subjects, [0, 1]) or (np.nan, np.nan)
            return values.clip(low, high)
        return np.where(np.isin(values, common_levels(values, subjects)), values, "")
