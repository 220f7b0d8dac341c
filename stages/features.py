"""AGEDR's input for every clip. A baseline asks for its own."""

import shutil

from medsound.config import paths
from medsound.runner.stage import Stage


def run(stage: Stage) -> None:
    params = stage.params
    if params.train.enabled:
        from medsound.runner.feature_cache import cached_features

        view = cached_features(params.features.kind, params, paths.FEATURES / "extractor")
        shutil.copyfile(view.files[0], paths.FEATURES / "features.npy")
