"""Fit the control that hears no audio: on all covariates, on the table's, and on each alone."""

from medsound.config import paths
from medsound.config.catalogue import CONTROLS, COVARIATES
from medsound.corpus.covariates import file_properties, read_covariates
from medsound.estimators.making import Recipe
from medsound.files import write_json
from medsound.protocol.plan import Plan
from medsound.protocol.view import TableColumns
from medsound.runner.models import fit_model
from medsound.runner.stage import Stage


def run(stage: Stage) -> None:
    plan, folder = Plan.load(paths.SPLIT), paths.BASELINES / COVARIATES
    from_table = read_covariates(plan.cohort, stage.params.data.covariates)
    variables = from_table | file_properties(plan.cohort)
    write_json(folder / "names.json", list(variables))
    views = {folder: list(variables.values()), folder / "table": list(from_table.values())}
    views |= {folder / str(index): [one] for index, one in enumerate(variables.values())}
    for place, columns in views.items():
        if columns:
            fit_model(stage, plan, Recipe(CONTROLS[COVARIATES], {}), TableColumns(columns), place)
