"""Write the figures, tables and methods for a paper, and the measures of each recording."""

from medsound.config import paths
from medsound.manuscript.measures import measures_tables
from medsound.manuscript.tables import tables
from medsound.manuscript.writing import draw_in_print, write_document
from medsound.protocol.plan import Plan
from medsound.report.stored import load_metrics
from medsound.runner.stage import Stage
from medsound.tables import write_csv


def run(stage: Stage) -> None:
    params, plan, folder = stage.params, Plan.load(paths.SPLIT), paths.MANUSCRIPT
    metrics = load_metrics(stage.deps, params.evaluate.primary)
    measures, dictionary = measures_tables(plan.cohort, params.data.covariates)
    write_csv(folder / "measures.csv", measures)
    write_csv(folder / "measures_dictionary.csv", dictionary)

    tabled = tables(params, plan.cohort, metrics)
    for name, table in tabled.items():
        write_csv(folder / f"{name}.csv", table.frame())
    figures = draw_in_print(folder, params, plan, metrics)
    write_document(folder / "manuscript.docx", params, plan, metrics, [*tabled.values()], figures)
