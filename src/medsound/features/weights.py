"""Where pretrained weights are: in a folder, or on the hub at some revision."""

from pathlib import Path
from typing import Any

from medsound.files import in_study


def weights_folder(name: str) -> Path | None:
    folder = in_study(name)
    return folder if folder.is_dir() else None


def pretrained_source(name: str) -> dict[str, Any]:
    """The arguments of transformers' `from_pretrained` for a folder, `id` or `id@revision`."""
    if folder := weights_folder(name):
        return {"pretrained_model_name_or_path": str(folder)}
    hub_id, _, revision = name.partition("@")
    return {"pretrained_model_name_or_path": hub_id, "revision": revision or "main"}
