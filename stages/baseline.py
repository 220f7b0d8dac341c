"""Fit one of `baselines.models`, ours or the user's own, on the features that it reads."""

from medsound.config import paths
from medsound.config.catalogue import ENSEMBLE
from medsound.files import write_json
from medsound.runner.stage import Stage


def run(stage: Stage) -> None:
    params, folder = stage.params, paths.BASELINES / stage.model
    if stage.model == ENSEMBLE:  # `evaluate` fuses the members, along with their calibration
        write_json(folder / "chosen.json", params.baselines.ensemble)
        return

    from medsound.estimators.making import Recipe
    from medsound.protocol.plan import Plan
    from medsound.protocol.view import ClipFeatures
    from medsound.runner.feature_cache import cached_features
    from medsound.runner.models import fit_model

    recipe, noises, device = Recipe.of_baseline(stage.model, params.baselines), [], "cpu"
    if recipe().imbalance == "noise":
        noise = params.baselines.noise
        noises = [(noise.snr_db, params.seed * noise.copies + copy) for copy in range(noise.copies)]
    if params.compute.tuned_gpu:
        from medsound.estimators.training.device import choose_devices, exact_float32

        exact_float32()
        device = choose_devices(params.compute)[0][0]
    files = cached_features(recipe.entry.features, params, folder / "extractor", noises, device)
    view = ClipFeatures(files, folder / "extractor")
    fit_model(stage, Plan.load(paths.SPLIT), recipe, view, folder)
