"""`medsound check`: one of a study's models, put through the conformance check."""

from collections.abc import Sequence
from dataclasses import asdict

import numpy as np

from medsound.audio.pad import Clip
from medsound.config.catalogue import HEADS
from medsound.config.schema import Params
from medsound.estimators.conformance import Generated, conformance
from medsound.estimators.fitting import Fitted, fit_estimator
from medsound.estimators.making import Recipe
from medsound.estimators.run import Run
from medsound.parallel import threads_for
from medsound.protocol.plan import Fit, Plan
from medsound.protocol.view import View
from medsound.runner.feature_cache import extractor_for


def check_model(
    name: str, params: Params, shape: Sequence[int] | None = None, **size: int
) -> dict[str, str]:
    """What is wrong under each check. By default, rows have the shape of the model's features."""
    run = Run(threads=threads_for(1), seed=params.seed)
    kind: str
    if name in HEADS:
        recipe, kind = Recipe(HEADS[name], asdict(params.classify)), params.features.kind
    else:
        recipe = Recipe.of_baseline(name, params.baselines)
        kind = recipe.entry.features

    def fit_model(view: View, plan: Plan, fit: Fit) -> Fitted:
        if name not in HEADS:
            return fit_estimator(recipe, view, plan, fit, run)
        from medsound.estimators.agedr.pretraining import pretrain

        pretrained = pretrain(params.train, view, plan, fit, run)
        width = params.train.beta_width if recipe.entry.features == "beta" else None
        fitted = fit_estimator(recipe, Generated(pretrained.means[:, :width]), plan, fit, run)
        return (
            fitted._replace(graph=pretrained.graph) if isinstance(pretrained.graph, str) else fitted
        )

    if shape is None:
        noise = np.random.default_rng(0).standard_normal(params.pad.samples, np.float32)
        extractor = extractor_for(kind, params.segment.sample_rate, params)
        shape = extractor([Clip(noise, slice(None))]).shape[1:]
    return conformance(fit_model, shape, **size)
