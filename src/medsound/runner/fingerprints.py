"""What each stage's result depends on that DVC cannot see for itself."""

from pathlib import Path
from typing import Any

from medsound.config import paths
from medsound.config.catalogue import CONTROLS, ENSEMBLE, FEATURES, HEADS, baseline, located
from medsound.config.pipeline_file import Declaration
from medsound.config.schema import Params
from medsound.features.weights import weights_folder
from medsound.files import value_digest
from medsound.runner.code import Code
from medsound.runner.declared import lookup, model_params
from medsound.runner.digests import file_digests


def fingerprint(code: Code, stage: str, model: str, params: Params, declared: Declaration) -> str:
    """Of a stage's code and libraries, its models and, where `is_pinned`, its params."""
    entries = list(HEADS.values()) if stage == "classify" else []
    entries += [CONTROLS[stage]] if stage in CONTROLS else []
    kinds: list[str] = [params.features.kind] if stage == "features" else []
    if model and model != ENSEMBLE:
        entries = [baseline(model, params.baselines)]
        kinds = [entries[0].features]
    references = [*(located(e).code for e in entries), *(FEATURES[kind].code for kind in kinds)]
    sources: list[str | Path] = [
        paths.stage_script(stage),
        *(name.rpartition(":")[0] for name in references),
    ]
    keys = (model_params(model, params) if model else declared.params) if is_pinned(stage) else []
    values = [lookup(params, key) for key in keys]
    weights = list(map(_weights_digest, values)) if model else []
    return value_digest(code.digest(sources), entries, kinds, values, weights)


def fingerprint_file(stage: str, model: str = "") -> Path:
    return paths.SCAN / "code" / (f"{stage}-{model}" if model else stage)


def is_pinned(stage: str) -> bool:
    """These stages must see the params that `scan` saw, or they would mislabel a result."""
    return stage in ("baseline", "export", "manuscript", "report")


def _weights_digest(section: Any) -> list[str]:
    """Of the files in the folder of pretrained weights that a section names, if it names one."""
    name = section.get("pretrained") if isinstance(section, dict) else getattr(section, "name", "")
    folder = weights_folder(str(name)) if name else None
    return file_digests(sorted(map(str, folder.iterdir()))) if folder else []
