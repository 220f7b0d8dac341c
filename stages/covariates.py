"""Fit the control that hears no audio: on all covariates, on the table's, and on each alone."""

from medsound.config import paths
from medsound.config.catalogue import COVARIATES
from medsound.protocol.controls import shown_covariates
from medsound.protocol.plan import Plan
from medsound.runner.controls import fit_and_save
from medsound.runner.stage import Stage


def run(stage: Stage) -> None:
    plan = Plan.load(paths.SPLIT)
    shown = shown_covariates(plan.cohort, stage.params.data.covariates)
    fit_and_save(COVARIATES, shown, plan, stage.params.seed)
