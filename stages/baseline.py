"""Fit one of `baselines.models`, on features of its own."""

from functools import partial

from medsound.catalogue import ENSEMBLE
from medsound.files import write_json
from medsound.pipeline import paths
from medsound.pipeline.runner import Stage

QUICK_MODELS = ("svm", "gmm", "profile")
CLIPS_WORTH_WORKERS = 2000


def run(stage: Stage) -> None:
    model, params = stage.model, stage.params
    folder = (paths.BASELINES / model).absolute()
    if model == ENSEMBLE:  # `evaluate` fuses the members, along with their calibration
        write_json(folder / "chosen.json", params.baselines.ensemble)
        return

    from medsound.corpus.cohort import Cohort
    from medsound.pipeline.baselines import cached_features, fit_baseline, settings_of
    from medsound.pipeline.fits import run_fits
    from medsound.pipeline.scores import save_scores

    cohort = Cohort.load(paths.SPLIT)
    files = cached_features(model, params, folder)
    work = partial(fit_baseline, model, settings_of(model, params), files, folder)
    slow = not model.startswith(QUICK_MODELS) or len(cohort.clip_units) > CLIPS_WORTH_WORKERS
    margins = run_fits(stage, cohort, work, model, resumable=True, worth_workers=slow)
    save_scores(folder, {fit.name: found for fit, found in zip(cohort.fits, margins, strict=True)})
