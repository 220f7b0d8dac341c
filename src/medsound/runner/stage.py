"""What a stage's script is given."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from medsound.config import paths
from medsound.config.schema import Params
from medsound.files import content_digest, value_digest
from medsound.runner.cache import current


@dataclass
class Stage:
    name: str
    params: Params  # only those that the stage declares
    model: str  # for `baseline`
    values: list[object]  # of the declared params
    deps: list[Path]

    @cached_property
    def scratch(self) -> Path:
        """A folder for checkpoints. It outlives a failed run, and no other inputs lead to it."""
        folder = paths.cache() / "checkpoints" / f"{self.name} {self.model}".strip()
        return current(folder, content_digest(self.deps)) / value_digest(self.values)
