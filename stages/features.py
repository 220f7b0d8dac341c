"""AGEDR's input for every clip. A baseline asks for its own."""

import shutil

from medsound.pipeline import paths
from medsound.pipeline.runner import Stage


def run(stage: Stage) -> None:
    params = stage.params
    if params.train.enabled:
        from medsound.pipeline.feature_cache import cached_features

        (file,) = cached_features(params.features.kind, params, paths.FEATURES)
        shutil.copyfile(file, paths.FEATURES / "features.npy")
