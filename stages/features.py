"""AGEDR's input for every clip. A baseline computes its own."""

from dataclasses import asdict

from medsound.features.extractor import make_extractor
from medsound.pipeline import paths
from medsound.pipeline.clips import Clips, write_features
from medsound.pipeline.runner import Stage


def run(stage: Stage) -> None:
    params = stage.params
    if not params.train.enabled:
        return
    clips, kind = Clips.load(), params.features.kind
    extractor = make_extractor(kind, clips.rate, asdict(getattr(params.features, kind)))
    extractor.save(paths.FEATURES / "extractor")
    write_features(paths.FEATURES / "features.npy", clips, extractor, params.jobs)
