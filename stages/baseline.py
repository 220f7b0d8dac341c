"""Fit one of `baselines.models`, on features of its own."""

from functools import partial

from medsound.catalogue import ENSEMBLE
from medsound.files import write_json
from medsound.pipeline import paths
from medsound.pipeline.runner import Stage

QUICK_MODELS = ("svm", "gmm", "profile")


def run(stage: Stage) -> None:
    model, params = stage.model, stage.params
    folder = (paths.BASELINES / model).absolute()
    if model == ENSEMBLE:  # `evaluate` fuses the members, along with their calibration
        write_json(folder / "chosen.json", params.baselines.ensemble)
        return

    from medsound.corpus.cohort import Cohort
    from medsound.pipeline.baselines import feature_files, fit_baseline, settings_of
    from medsound.pipeline.fits import run_fits
    from medsound.pipeline.scores import save_scores

    cohort = Cohort.load(paths.SPLIT)
    files = feature_files(model, params, folder)
    work = partial(fit_baseline, model, settings_of(model, params), files, folder)
    margins = run_fits(stage, cohort, work, model, folder, quick=model.startswith(QUICK_MODELS))
    save_scores(folder, {fit.name: found for fit, found in zip(cohort.fits, margins, strict=True)})
