"""Measure and draw what each latent block holds, on held-out recordings."""

from medsound.files import write_json
from medsound.pipeline import paths
from medsound.pipeline.runner import Stage
from medsound.pipeline.trained import load_trained
from medsound.report.notice import save_notice


def run(stage: Stage) -> None:
    train = load_trained()
    if train is None:
        write_json(paths.METRICS / "disentanglement.json", {})
        save_notice(paths.FIGURES / "tsne.png", "train.enabled is false")
        return

    from medsound.pipeline.latents import Latents
    from medsound.report.latent_plots import plot_tsne
    from medsound.tables import write_csv

    latents = Latents(train)
    marks = latents.cohort.marks
    figures = latents.measure(stage.params.evaluate.resamples, stage.params.seed)
    write_json(paths.METRICS / "disentanglement.json", {k: marks | v for k, v in figures.items()})
    points, colourings = latents.tsne()
    write_csv(paths.ANALYZE / "tsne.csv", points)
    plot_tsne(paths.FIGURES / "tsne.png", points, colourings, marks)
