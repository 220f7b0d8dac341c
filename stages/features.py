"""AGEDR's input for every clip. A baseline computes its own."""

from medsound.features.extractor import extractor_for
from medsound.pipeline import paths
from medsound.pipeline.clips import Clips, write_features
from medsound.pipeline.runner import Stage


def run(stage: Stage) -> None:
    params = stage.params
    if not params.train.enabled:
        return
    clips, kind = Clips.load(), params.features.kind
    extractor = extractor_for(kind, clips.rate, params)
    extractor.save(paths.FEATURES / "extractor")
    write_features(paths.FEATURES / "features.npy", clips, extractor, params.jobs)
