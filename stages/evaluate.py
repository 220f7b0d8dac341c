"""Calibrate every model, score it out of fold, and audit it for confounding."""

from dataclasses import asdict

from medsound.config import paths
from medsound.config.catalogue import COVARIATES
from medsound.evaluation.curves import calibration_curve, roc_curve
from medsound.evaluation.scoring import Calibrated, Evaluation, OutOfFold
from medsound.evaluation.tables import curves, final_fit_table, out_of_fold_table
from medsound.files import read_json, write_json
from medsound.protocol.plan import Plan
from medsound.runner.margins import load_margins, members_of, model_folder
from medsound.runner.stage import Stage
from medsound.tables import write_csv


def run(stage: Stage) -> None:
    params, plan = stage.params, Plan.load(paths.SPLIT)
    marks = plan.cohort.marks
    members = members_of(params) | {COVARIATES: [COVARIATES]}
    models = {
        name: Calibrated(plan, [load_margins(model_folder(m)) for m in members[name]])
        for name in members
    }
    tested = OutOfFold(plan, params.evaluate.resamples, params.seed)
    evaluation = Evaluation(tested, models, COVARIATES, params.data.covariates, params.evaluate)

    write_csv(paths.EVALUATE / "predictions.csv", out_of_fold_table(evaluation))
    write_csv(paths.EVALUATE / "final_fit.csv", final_fit_table(evaluation))
    calibrations = {
        name: {fit: asdict(calibration) for fit, calibration in model.calibrations.items()}
        for name, model in models.items()
    }
    write_json(paths.EVALUATE / "calibration.json", calibrations)
    write_json(paths.EVALUATE / "groups.json", evaluation.by_group())
    write_csv(paths.EVALUATE / "roc.csv", roc := curves(evaluation, roc_curve))
    write_csv(paths.PLOTS / "roc.csv", roc[roc["model"] == params.evaluate.primary])
    write_csv(paths.EVALUATE / "calibration.csv", curves(evaluation, calibration_curve))

    folder = model_folder(COVARIATES)
    names = read_json(folder / "names.json")
    alone = {name: load_margins(folder / str(index)) for index, name in enumerate(names)}
    together = load_margins(folder / "table") if params.data.covariates else None
    write_json(paths.METRICS / "classification.json", evaluation.classification())
    write_json(paths.METRICS / "audit.json", marks | evaluation.audit(alone, together))
    write_json(paths.METRICS / "comparisons.json", marks | evaluation.comparisons())
    write_json(paths.METRICS / "subgroups.json", marks | evaluation.subgroups())
