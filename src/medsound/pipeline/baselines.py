"""A baseline's features and one of its fits."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from medsound.catalogue import baseline, resolve
from medsound.corpus.cohort import Cohort, Fit
from medsound.export.scorers import save_scorer
from medsound.pipeline.feature_cache import cached_features
from medsound.pipeline.fit_data import examples_of, open_array, unit_margins
from medsound.rows import Rows
from medsound.settings import Classical, Params
from medsound.training.device import Run, choose_devices, exact_float32
from medsound.training.networks import fit_network


def settings_of(model: str, params: Params) -> Any:
    entry = baseline(model)
    settings = getattr(params.baselines, entry.section)
    return replace(settings, imbalance=entry.imbalance or settings.imbalance)


def feature_files(model: str, params: Params, folder: Path) -> list[Path]:
    """The model's features, and then any noisy copies of them."""
    noises = []
    if settings_of(model, params).imbalance == "noise":
        noise = params.baselines.noise
        noises = [(noise.snr_db, params.seed * noise.copies + copy) for copy in range(noise.copies)]
    exact_float32()
    device = choose_devices(params.compute)[0][0] if params.compute.tuned_gpu else "cpu"
    return cached_features(baseline(model).features, params, folder, noises, device)


def fit_baseline(
    model: str, settings: Any, files: list[Path], folder: Path, cohort: Cohort, fit: Fit, run: Run
) -> np.ndarray:
    """Fit on the training subjects, choose on the tuning ones, and return the margins."""
    features, *noisy = map(open_array, files)
    name = getattr(settings, "attribute", None)
    attributes = [cohort.variable(name, "baselines.ibd_sr.attribute", "category")] if name else []
    examples = examples_of(cohort, features, fit.train, attributes)
    if settings.imbalance == "weights":
        examples = examples.balanced()
    elif settings.imbalance == "noise":
        copies = [Rows([copy], cohort.clips_of(fit.train)) for copy in noisy]
        examples = examples.with_noisy_copies(copies, np.random.default_rng(run.seed))

    code, tuning = resolve(baseline(model).code), examples_of(cohort, features, fit.tuning)
    if isinstance(settings, Classical):
        from medsound.training.classical import fit_classical

        scorer = fit_classical(code, examples, tuning, settings, run)
    else:
        scorer = fit_network(code, examples, tuning, settings, run)
    if fit.final:
        save_scorer(folder / fit.name, scorer)
    return unit_margins(cohort, fit, scorer, features, run)
