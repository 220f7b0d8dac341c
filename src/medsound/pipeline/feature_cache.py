"""Features that AGEDR and the baselines share, computed once."""

from collections.abc import Sequence
from pathlib import Path

from medsound.catalogue import FEATURES
from medsound.features.extractor import extractor_for
from medsound.files import is_sealed, value_digest
from medsound.pipeline import paths
from medsound.pipeline.clips import Clips
from medsound.pipeline.code import code_digest
from medsound.pipeline.extraction import write_features
from medsound.pipeline.runner import content_digest
from medsound.settings import Params


def cached_features(
    kind: str,
    params: Params,
    folder: Path,
    noises: Sequence[tuple[float, int]] = (),
    device: str = "cpu",
) -> list[Path]:
    """Save the extractor in `folder`. Returns the clean features' file, then one for each noise."""
    clips = Clips.load()
    extractor = extractor_for(kind, clips.rate, params)
    extractor.save(folder / "extractor")
    if not extractor.per_clip:
        extractor.device = device
    inputs = content_digest([paths.SEGMENT / "samples.f32", paths.PAD, folder / "extractor"])
    code = code_digest("features", [FEATURES[kind]])
    files = []
    for noise in (None, *noises):
        key = value_digest(inputs, code, noise, extractor.device)
        files.append(paths.cache() / "features" / f"{key}.npy")
        if not is_sealed(files[-1]):
            write_features(files[-1], clips, extractor, params.jobs, noise)
    return files
