"""What the evaluate stage reads of the fitted models, and the tables that it writes."""

from functools import partial

from medsound.config import paths
from medsound.config.catalogue import CONTROLS
from medsound.config.schema import Params
from medsound.evaluation import tables
from medsound.evaluation.curves import calibration_curve, decision_curve, roc_curve
from medsound.evaluation.results import Evaluation
from medsound.protocol.plan import Plan
from medsound.runner.controls import load_control
from medsound.runner.margins import load_margins, members_of, model_folder
from medsound.tables import write_csv


def load_evaluation(params: Params) -> Evaluation:
    candidates = {
        name: [load_margins(model_folder(member)) for member in members]
        for name, members in members_of(params).items()
    }
    controls = {name: load_control(name) for name in CONTROLS}
    plan, covariates = Plan.load(paths.SPLIT), params.data.covariates
    return Evaluation(plan, candidates, controls, covariates, params.evaluate, params.seed)


def write_tables(evaluation: Evaluation) -> None:
    settings = evaluation.settings
    benefit = partial(decision_curve, prevalence=settings.prevalence)
    written = {
        "subjects": tables.people_table(evaluation),
        "predictions": tables.out_of_fold_table(evaluation),
        "final_fit": tables.final_fit_table(evaluation),
        "roc": (roc := tables.curves(evaluation, roc_curve)),
        "calibration": tables.curves(evaluation, calibration_curve),
        "decision": tables.curves(evaluation, benefit),
    }
    for name, table in written.items():
        write_csv(paths.EVALUATE / f"{name}.csv", table)
    write_csv(paths.PLOTS / "roc.csv", roc[roc["model"] == settings.primary])
