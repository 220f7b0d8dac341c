"""Calibrate every model, score it on held-out people, audit it, and reach a verdict."""

from dataclasses import asdict

from medsound.config import paths
from medsound.files import write_json
from medsound.runner.evaluating import load_evaluation, write_tables
from medsound.runner.stage import Stage


def run(stage: Stage) -> None:
    evaluation = load_evaluation(stage.params)
    plan, models, candidates = evaluation.plan, evaluation.models, evaluation.candidates
    write_json(paths.METRICS / "classification.json", evaluation.classification())
    write_tables(evaluation)
    for_later_stages = {
        "calibration": {
            name: {fit.name: asdict(models[name].exported(fit)) for fit in plan.finals}
            for name in candidates
        },
        "groups": evaluation.by_group(),
        "verdicts": {name: evaluation.verdict(name)._asdict() for name in candidates},
        "confounding": evaluation.confounding(),
    }
    for name, content in for_later_stages.items():
        write_json(paths.EVALUATE / f"{name}.json", content)

    marked = {
        "audit": evaluation.audit_metrics(),
        "comparisons": evaluation.comparisons(),
        "classes": evaluation.by_class(),
        "sites": {name: each for name, (_, each) in evaluation.sites.items()},
        "subgroups": {name: evaluation.subgroups(name) for name in models},
    }
    for name, content in marked.items():
        write_json(paths.METRICS / f"{name}.json", plan.cohort.marks | content)
