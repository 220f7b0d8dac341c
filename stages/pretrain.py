"""Train AGEDR once a fold, and once more for the final model."""

from functools import partial
from pathlib import Path

import pandas as pd

from medsound.corpus.cohort import Cohort
from medsound.files import read_json, write_json
from medsound.pipeline import paths
from medsound.pipeline.runner import Stage
from medsound.pipeline.trained import save_trained
from medsound.report.notice import save_notice
from medsound.tables import write_csv

TERMS = ["cls", "vae", "attri", "disen", "total"]


def run(stage: Stage) -> None:
    settings, cohort = stage.params.train, Cohort.load(paths.SPLIT)
    save_trained(settings)
    if not settings.enabled:
        write_json(paths.METRICS / "pretrain.json", {**cohort.marks, "segments_seen": 0})
        write_csv(paths.PLOTS / "losses.csv", pd.DataFrame(0, [0], ["epoch", *TERMS]))
        for name in ("losses", "reconstructions"):
            save_notice(paths.FIGURES / f"{name}.png", "train.enabled is false")
        return

    from medsound.pipeline.agedr import pretrain
    from medsound.pipeline.fits import run_fits
    from medsound.report.training_plots import plot_losses, plot_reconstructions

    work = partial(pretrain, Path.cwd(), settings)
    results = run_fits(stage, cohort, work, "pretrain", paths.PRETRAIN, capturable=True)
    losses = pd.DataFrame(
        {"fit": fit.name, "epoch": epoch, **{name: round(x, 5) for name, x in terms.items()}}
        for fit, result in zip(cohort.fits, results, strict=True)
        for epoch, terms in enumerate(result.history, start=1)
    )
    final = losses[losses["fit"] == cohort.fits[-1].name]
    write_csv(paths.PLOTS / "losses.csv", final.assign(**cohort.marks))
    plot_losses(paths.FIGURES / "losses.png", losses, cohort.marks)
    assert results[-1].pictures
    plot_reconstructions(paths.FIGURES / "reconstructions.png", *results[-1].pictures, cohort.marks)
    metrics = {
        **cohort.marks,
        **read_json(paths.PRETRAIN / "hardware.json"),
        **{f"loss_{name}": round(value, 5) for name, value in results[-1].history[-1].items()},
        "segments_seen": sum(result.clips_drawn for result in results),
    }
    write_json(paths.METRICS / "pretrain.json", metrics)
