"""From a model's entry in the catalogue, or in the user's params, to a new `Estimator`."""

import sys
import types
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from medsound.config.catalogue import Entry, baseline, located, resolve, settings_of
from medsound.config.loading import checked
from medsound.config.schema import Baselines
from medsound.errors import UserError
from medsound.estimators.base import Estimator


@dataclass(frozen=True)
class Recipe:
    """Makes a model's estimator when it is called. It is plain data, so workers can be sent it."""

    entry: Entry
    given: dict[str, Any]  # the model's params, unchecked

    @classmethod
    def of_baseline(cls, name: str, settings: Baselines, study: Path | None = None) -> "Recipe":
        entry = baseline(name, settings)
        return cls(located(entry, study), settings_of(entry, settings))

    def __call__(self) -> Estimator:
        model, where = self._model(), f"baselines.{self.entry.section}"
        if isinstance(model, type) and issubclass(model, Estimator):
            return model(checked(model.Settings, self.given, where))
        # A torch module can only have been defined if torch is imported.
        torch = sys.modules.get("torch")
        if torch and isinstance(model, type) and issubclass(model, torch.nn.Module):
            from medsound.estimators.networks.network import Network

            kind = getattr(model, "Settings", Network.Settings)
            return Network(model, checked(kind, self.given, where))
        from medsound.estimators.classical.tuning import Tuned

        return Tuned(model, checked(Tuned.Settings, self.given, where))

    def _model(self) -> Any:
        source, _, name = self.entry.code.rpartition(":")
        where = f"baselines.{self.entry.section}.model"
        if not source.endswith(".py"):
            try:
                return resolve(self.entry.code)
            except (ImportError, AttributeError) as error:
                raise UserError(f"{where}: {error}.") from None
        if not Path(source).is_file():
            raise UserError(f"{where}: there is no file {source}.")
        try:
            module = _run_file(Path(source))
        except ImportError as error:
            raise UserError(
                f"{where}: {error}. Install it or, if it is a file beside {Path(source).name}, "
                "import it by its plain name."
            ) from None
        if not hasattr(module, name):
            raise UserError(f"{where}: {source} defines no '{name}'.")
        return getattr(module, name)


def _run_file(file: Path) -> types.ModuleType:
    """The user's file as a module, which can import those beside it. It is read anew each time."""
    module = types.ModuleType(f"medsound_own_{file.stem}")
    module.__file__ = str(file)
    sys.modules[module.__name__] = module
    if str(file.parent) not in sys.path:
        sys.path.append(str(file.parent))
    exec(compile(file.read_bytes(), file, "exec"), vars(module))
    return module
