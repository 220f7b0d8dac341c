"""Fitting a control on all of its inputs and on each part of them, and reading that back."""

from pathlib import Path

import numpy as np

from medsound.config.catalogue import CONTROLS
from medsound.estimators.making import Recipe
from medsound.files import write_json
from medsound.protocol.plan import Plan
from medsound.protocol.view import View
from medsound.runner.margins import model_folder
from medsound.runner.models import fit_model
from medsound.runner.stage import Stage


def fit_control(stage: Stage, plan: Plan, name: str, whole: View, **kinds: dict[str, View]) -> Path:
    """`kinds` are the `parts` and the `subsets`, by their names. Returns the control's folder."""
    folder, recipe = model_folder(name), Recipe(CONTROLS[name], {})
    fit_model(stage, plan.only("fold", "final"), recipe, whole, folder)
    np.save(folder / "design.npy", np.nan_to_num(whole.inputs(plan.finals[0])))
    write_json(folder / "names.json", {kind: list(views) for kind, views in kinds.items()})
    for kind, views in kinds.items():
        for number, view in enumerate(views.values()):
            fit_model(stage, plan.only("fold"), recipe, view, folder / kind / str(number))
    return folder
