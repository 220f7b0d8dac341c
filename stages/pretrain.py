"""Train AGEDR for each fold, for each site that is left out, and for the final model."""

from functools import partial

import pandas as pd

from medsound.config import paths
from medsound.estimators.agedr.stored import save_trained
from medsound.files import write_json
from medsound.protocol.plan import Plan
from medsound.protocol.view import ClipFeatures
from medsound.runner.fits import run_fits
from medsound.runner.stage import Stage
from medsound.tables import write_csv

TERMS = ["cls", "vae", "attri", "disen", "total"]


def run(stage: Stage) -> None:
    settings, plan = stage.params.train, Plan.load(paths.SPLIT).once
    marks = plan.cohort.marks
    save_trained(settings)
    if not settings.enabled:
        write_json(paths.METRICS / "pretrain.json", {**marks, "segments_seen": 0})
        write_csv(paths.PLOTS / "losses.csv", pd.DataFrame(0, [0], ["epoch", *TERMS]))
        return

    from medsound.estimators.agedr.pretraining import pretrain

    view = ClipFeatures([paths.FEATURES.absolute() / "features.npy"], paths.FEATURES / "extractor")
    work, jobs = partial(pretrain, settings, view), stage.params.jobs
    results, hardware = run_fits(
        stage, plan, work, "pretrain", jobs=jobs, uses_gpu=True, capturable=True
    )
    rows = []
    for fit, result in zip(plan.fits, results, strict=True):
        result.save(paths.PRETRAIN / fit.name, settings.beta_width)
        rows += [{"fit": fit.name, "epoch": n + 1, **t} for n, t in enumerate(result.history)]
    write_csv(paths.LOSSES, losses := pd.DataFrame(rows).round(5))
    final = losses[losses["fit"] == plan.finals[-1].name]
    write_csv(paths.PLOTS / "losses.csv", final.assign(**marks))
    write_json(paths.PRETRAIN / "hardware.json", hardware)
    last = {f"loss_{name}": float(final[name].iloc[-1]) for name in results[0].history[-1]}
    seen = sum(result.clips_drawn for result in results)
    write_json(
        paths.METRICS / "pretrain.json", {**marks, **hardware, **last, "segments_seen": seen}
    )
