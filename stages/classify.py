"""Fit the NN and SVM heads on the frozen latent means, on all of z and on z-beta alone."""

from dataclasses import asdict

from medsound.config import paths
from medsound.config.catalogue import HEADS
from medsound.estimators.agedr.stored import LatentMeans, load_trained
from medsound.files import read_json
from medsound.protocol.plan import Plan
from medsound.runner.stage import Stage


def run(stage: Stage) -> None:
    if (train := load_trained()) is None:
        return

    from medsound.estimators.making import Recipe
    from medsound.runner.models import fit_model

    plan, hardware = Plan.load(paths.SPLIT), read_json(paths.PRETRAIN / "hardware.json")
    for name, entry in HEADS.items():
        width = train.beta_width if entry.features == "beta" else None
        view = LatentMeans(paths.PRETRAIN.absolute(), width)
        recipe = Recipe(entry, asdict(stage.params.classify))
        fit_model(stage, plan, recipe, view, paths.CLASSIFY / name, hardware)
