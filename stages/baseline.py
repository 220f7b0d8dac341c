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
    from medsound.runner.extraction import Change
    from medsound.runner.feature_cache import cached_features
    from medsound.runner.models import fit_model

    recipe, noises, device = Recipe.of_baseline(stage.model, params.baselines), [], "cpu"
    if (estimator := recipe()).imbalance == "noise":
        copies, snr_db = params.baselines.noise.copies, params.baselines.noise.snr_db
        noises = [Change(params.seed * copies + copy, snr_db) for copy in range(copies)]
    if params.compute.tuned_gpu:
        from medsound.estimators.training.device import choose_devices, exact_float32

        exact_float32()
        device = choose_devices(params.compute)[0][0]
    kind, echoed = recipe.entry.features, estimator.damping > 0
    view = cached_features(kind, params, folder / "extractor", noises, device, echoed=echoed)
    fit_model(stage, Plan.load(paths.SPLIT), recipe, view, folder)
