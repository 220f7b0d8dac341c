"""Put the whole study on one page."""

import pandas as pd

from medsound.corpus.cohort import Cohort
from medsound.files import read_json, write_text
from medsound.pipeline import paths
from medsound.pipeline.reporting import baseline_is_committed, sample_waveforms, scored_swaps
from medsound.pipeline.runner import Stage
from medsound.pipeline.scores import hardware_of, members_of
from medsound.report.findings import caveats, findings
from medsound.report.page import ordered_models, render
from medsound.report.result_plots import plot_curves, plot_segmentations
from medsound.report.training_plots import plot_swaps


def run(stage: Stage) -> None:
    params, cohort = stage.params, Cohort.load(paths.SPLIT)
    metrics = {path.stem: read_json(path) for path in stage.deps if path.suffix == ".json"}
    figures = {path.stem: path for path in stage.deps if path.suffix == ".png"}
    figures |= {name: paths.REPORT / f"{name}.png" for name in ("curves", "segmentations")}

    roc, calibration = (
        pd.read_csv(paths.EVALUATE / f"{name}.csv") for name in ("roc", "calibration")
    )
    models = ordered_models(metrics["classification"], params.evaluate.primary)
    plot_curves(figures["curves"], roc, calibration, models, cohort.marks)
    plot_segmentations(figures["segmentations"], sample_waveforms(params, cohort), cohort.marks)
    if swaps := scored_swaps(cohort):
        figures["swaps"] = paths.REPORT / "swaps.png"
        plot_swaps(figures["swaps"], swaps, cohort.marks)
    used = [hardware_of(members).values() for members in members_of(params).values()]
    hardware = sorted({"{device} in {precision}".format(**one) for some in used for one in some})
    write_text(paths.REPORT / "index.html", render(params, cohort, metrics, figures, hardware))

    results = findings(metrics, params.evaluate.primary, params.data.covariates)
    for finding in (*caveats(cohort.marks, cohort.has_subjects), *results):
        print(f"- {finding.headline} {finding.detail}")
    print(f"The report is {paths.REPORT / 'index.html'}")
    if not baseline_is_committed():
        print('To compare later runs with this one: git add -A && git commit -m "Baseline"')
