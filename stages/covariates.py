"""Fit the models that hear no audio: all covariates, the table's only, and each alone."""

from medsound.catalogue import COVARIATES
from medsound.corpus.cohort import Cohort
from medsound.evaluation.covariates import file_properties, fit_covariates, read_covariates
from medsound.files import write_json
from medsound.pipeline import paths
from medsound.pipeline.runner import Stage
from medsound.pipeline.scores import save_scores


def run(stage: Stage) -> None:
    cohort, folder = Cohort.load(paths.SPLIT), paths.BASELINES / COVARIATES
    from_table = read_covariates(cohort, stage.params.data.covariates)
    variables = from_table | file_properties(cohort)
    save_scores(folder, fit_covariates(cohort, list(variables.values())))
    if from_table:
        save_scores(folder / "table", fit_covariates(cohort, list(from_table.values())))
    write_json(folder / "names.json", list(variables))
    for index, variable in enumerate(variables.values()):
        save_scores(folder / str(index), fit_covariates(cohort, [variable]))
