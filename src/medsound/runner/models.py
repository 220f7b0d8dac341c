"""The one road for every model: fit it for each fit of the plan, and store what it gives."""

from functools import partial
from pathlib import Path

from medsound.estimators.fitting import fit_estimator
from medsound.estimators.making import Recipe
from medsound.files import write_json
from medsound.graphs.building import save_graph
from medsound.protocol.plan import Plan
from medsound.protocol.view import View
from medsound.runner.fits import Hardware, run_fits
from medsound.runner.margins import FITTED, save_margins
from medsound.runner.stage import Stage

ROWS_WORTH_WORKERS = 4000  # for a quick model


def fit_model(
    stage: Stage,
    plan: Plan,
    recipe: Recipe,
    view: View,
    folder: Path,
    hardware: Hardware | None = None,
) -> None:
    """Write the margins into `folder`, and each graph that is kept with the steps leading to it.

    `hardware` is what the view was learned on, where that is most of the model.
    """
    estimator = recipe()
    plan = plan if estimator.cross_validates else plan.once
    few = recipe.entry.quick and len(view.owners(plan)) < ROWS_WORTH_WORKERS
    work, jobs = partial(fit_estimator, recipe, view), 1 if few else stage.params.jobs
    results, used = run_fits(stage, plan, work, folder.name, jobs=jobs, uses_gpu=estimator.uses_gpu)
    save_margins(folder, {fit.name: r.margins for fit, r in zip(plan.fits, results, strict=True)})
    steps = {}
    for fit, result in zip(plan.fits, results, strict=True):
        if result.graph is not None:
            save_graph(own := folder / f"{fit.name}.onnx", result.graph)
            files = {**(view.steps(fit) or {}), "margins": own}
            steps[fit.name] = {name: file.as_posix() for name, file in files.items()}
    write_json(folder / FITTED, {"hardware": hardware or used, "steps": steps})
