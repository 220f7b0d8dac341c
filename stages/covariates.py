"""Fit the control that hears no audio: on all covariates, on the table's, and on each alone."""

from medsound.config import paths
from medsound.config.catalogue import COVARIATES
from medsound.corpus.covariates import file_properties, read_covariates
from medsound.protocol.plan import Plan
from medsound.protocol.view import TableColumns, View
from medsound.runner.controls import fit_control
from medsound.runner.stage import Stage


def run(stage: Stage) -> None:
    plan = Plan.load(paths.SPLIT)
    from_table = read_covariates(plan.cohort, stage.params.data.covariates)
    variables = from_table | file_properties(plan.cohort)
    parts: dict[str, View] = {name: TableColumns([one]) for name, one in variables.items()}
    subsets: dict[str, View] = {}
    if from_table:
        subsets[", ".join(from_table)] = TableColumns(list(from_table.values()))
    whole = TableColumns(list(variables.values()))
    fit_control(stage, plan, COVARIATES, whole, parts=parts, subsets=subsets)
