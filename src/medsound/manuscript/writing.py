"""Putting the manuscript's files together."""

from pathlib import Path
from typing import Any

from medsound.config.schema import Params
from medsound.manuscript.document import Document
from medsound.manuscript.flow import plot_flow
from medsound.manuscript.forest import plot_forest
from medsound.manuscript.tables import Table
from medsound.protocol.plan import Plan
from medsound.report import tripod
from medsound.report.canvas import Canvas
from medsound.report.conclusion import conclusion
from medsound.report.cue_plots import cues_summary, plot_cues
from medsound.report.figures import draw_backgrounds, draw_latents
from medsound.report.findings import caveats
from medsound.report.legends import legends, study_title
from medsound.report.methods import methods
from medsound.report.result_plots import plot_each_curve
from medsound.report.stored import load_curves


def draw_in_print(folder: Path, params: Params, plan: Plan, metrics: dict[str, Any]) -> list[Path]:
    """Write the figures, and return their PNG files in the order of the document."""
    cohort = plan.cohort
    canvas = Canvas(folder, cohort.marks, in_print=True)
    plot_flow(canvas, cohort, metrics)
    plot_each_curve(canvas, load_curves(params, cohort, metrics))
    plot_forest(canvas, metrics, params.evaluate.primary, cohort.people)
    draw_backgrounds(canvas, metrics)
    if metrics["cues"]:
        plot_cues(canvas, metrics["cues"])
    if params.train.enabled:
        draw_latents(canvas, plan)
    return canvas.drawn


def write_document(
    path: Path,
    params: Params,
    plan: Plan,
    metrics: dict[str, Any],
    tables: list[Table],
    figures: list[Path],
) -> None:
    """The last of the `tables` is the checklist."""
    cohort, results = plan.cohort, metrics["classification"][params.evaluate.primary]
    document = Document(study_title(params, cohort))
    verdict = conclusion(metrics["verdict"], results, metrics["audit"])
    for finding in (verdict, *dict(caveats(cohort.marks, cohort.has_subjects)).values()):
        document.paragraph(finding.detail, finding.headline)
    if metrics["cues"]:
        document.paragraph(cues_summary(metrics["cues"]), "What the model listens to.")
    document.heading("Methods")
    for paragraph in methods(params, plan, metrics):
        document.paragraph(paragraph)

    document.heading("Tables", new_page=True)
    for number, table in enumerate(tables[:-1], start=1):
        caption = document.paragraph(f"{table.title}.", f"Table {number}.")
        caption.paragraph_format.keep_with_next = True
        document.table(table)
    document.heading("Figures", new_page=True)
    texts = legends(params, metrics)
    for number, file in enumerate(figures, start=1):
        document.figure(file)
        document.paragraph(texts[file.stem], f"Figure {number} ({file.stem}.pdf).")
    document.heading(tables[-1].title, new_page=True)
    document.paragraph(tripod.SOURCE)
    document.table(tables[-1], prose=True)
    document.save(path)
