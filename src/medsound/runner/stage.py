"""What a stage's script is given."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from medsound.config import paths
from medsound.config.schema import Params
from medsound.files import content_digest, value_digest


@dataclass
class Stage:
    params: Params  # only those that the stage declares
    model: str  # for `baseline`
    values: list[object]  # of the declared params
    deps: list[Path]

    @cached_property
    def scratch(self) -> Path:
        """A folder for checkpoints. It outlives a failed run, and no other inputs lead to it."""
        key = value_digest(self.model, self.values, content_digest(self.deps))
        return paths.cache() / "checkpoints" / key
