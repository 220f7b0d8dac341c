"""The features of every clip, computed once for all the models that read them."""

from collections.abc import Sequence
from dataclasses import asdict, fields
from pathlib import Path

import numpy as np

from medsound.config import paths
from medsound.config.catalogue import FEATURES
from medsound.config.schema import Features, Params
from medsound.features.extractor import Extractor, make_extractor
from medsound.files import content_digest, is_sealed, value_digest, write_json
from medsound.graphs.building import attempt, save_graph
from medsound.protocol.view import ECHOED_CLIPS, ClipFeatures, echoed_rows
from medsound.runner.cache import current
from medsound.runner.clips import Clips
from medsound.runner.code import Code
from medsound.runner.extraction import Change, write_features


def extractor_for(kind: str, rate: int, params: Params) -> Extractor:
    """Some kinds have a section of their own under `features`."""
    has_params = kind in (field.name for field in fields(Features))
    return make_extractor(kind, rate, asdict(getattr(params.features, kind)) if has_params else {})


def cached_features(
    kind: str,
    params: Params,
    folder: Path,
    noises: Sequence[Change] = (),
    device: str = "cpu",
    *,
    echoed: bool = False,
) -> ClipFeatures:
    """The clean features, a copy for each of the `noises` and, if `echoed`, some clips' echoes.

    What an exported model needs in order to compute such features is saved in `folder`.
    """
    clips = Clips.load()
    extractor = extractor_for(kind, clips.rate, params)
    save_graph(folder / "graph.onnx", attempt(lambda: extractor.graph(clips.settings.samples)))
    extractor.move_to(device)
    code = Code().digest([write_features.__module__, FEATURES[kind].code.partition(":")[0]])
    of_clips = current(paths.cache() / "features", content_digest([paths.AUDIO, paths.PAD]))
    store = current(of_clips / kind, value_digest(extractor.identity(), code))

    def cached(change: Change | None, rows: np.ndarray | slice = slice(None)) -> Path:
        file = store / f"{value_digest(change)}.npy"
        if not is_sealed(file):
            write_features(file, clips.take(rows), extractor, params.jobs, change)
        return file

    files, rows = [cached(noise) for noise in (None, *noises)], echoed_rows(len(clips.spans))
    count = echoed * (2 if 2 * len(rows) <= ECHOED_CLIPS else 1)
    echoes = [cached(Change(seed), rows) for seed in range(count)]
    write_json(folder / "top_hz.json", min(extractor.top_hz, clips.settings.max_hz or np.inf))
    if extractor.has_graph:
        write_json(folder / "input.json", {"name": "samples", "shape": [clips.settings.samples]})
    else:
        shape = np.load(files[0], mmap_mode="r").shape[1:]
        write_json(folder / "input.json", {"name": kind, "shape": shape})
        extractor.save(folder / "saved")
    return ClipFeatures(files, folder, echoes)
