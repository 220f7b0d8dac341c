"""Giving a stage the params that it declares, and no others."""

from functools import reduce
from typing import Any

from medsound.config.catalogue import ENSEMBLE, baseline, settings_of
from medsound.config.schema import Params


def model_params(model: str, params: Params) -> list[str]:
    """The params of one baseline. dvc.yaml cannot look them up, so `scan` fingerprints them."""
    if model == ENSEMBLE:
        return ["baselines.ensemble"]
    entry = baseline(model, params.baselines)
    keys = [f"baselines.sections.{entry.section}"]
    if settings_of(entry, params.baselines).get("imbalance", "noise") == "noise":
        keys.append("baselines.noise")
    if hasattr(params.features, entry.features):
        keys.append(f"features.{entry.features}")
    return keys


def lookup(params: Params, key: str) -> Any:
    return reduce(_part, key.split("."), params)


def only(section: Any, keys: list[str]) -> Any:
    """A copy that lacks all but the dotted `keys`, so a stage cannot use an undeclared param."""
    kept = {}
    for name in {key.partition(".")[0] for key in keys}:
        inner = [key.partition(".")[2] for key in keys if key.startswith(f"{name}.")]
        kept[name] = _part(section, name) if name in keys else only(_part(section, name), inner)
    if isinstance(section, dict):
        return kept
    copy = object.__new__(type(section))
    for name, value in kept.items():
        object.__setattr__(copy, name, value)
    return copy


def _part(section: Any, name: str) -> Any:
    """A model whose settings all have defaults needs no section."""
    return section.get(name, {}) if isinstance(section, dict) else getattr(section, name)
