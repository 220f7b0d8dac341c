"""Runs one stage's script for DVC."""

import runpy
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from medsound.catalogue import require_extras
from medsound.errors import UserError
from medsound.files import file_digest, value_digest
from medsound.parallel import WORKER_KILLED
from medsound.params import load_params
from medsound.pipeline import paths
from medsound.pipeline.code import stage_script
from medsound.pipeline.declarations import (
    fingerprint,
    fingerprint_name,
    is_pinned,
    lookup,
    model_params,
    only,
    read_declarations,
)
from medsound.settings import WORKER_PARAMS, Params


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


def run_stage(name: str, model: str = "") -> None:
    declared = read_declarations(model)[name]
    params = load_params(paths.PARAMS)
    if is_pinned(name):
        scanned = (paths.SCAN / "code" / fingerprint_name(name, model)).read_text()
        if scanned != fingerprint(name, model, params, declared):
            raise UserError("The params or code changed since this run began. Run `dvc repro`.")
    keys = declared.params + (model_params(model, params) if model else [])
    values = [lookup(params, key) for key in keys]
    visible = params if name == "scan" else only(params, [*keys, *WORKER_PARAMS])
    stage = Stage(visible, model, values, declared.deps)
    for folder in declared.folders:
        folder.mkdir(parents=True, exist_ok=True)

    with _workers(None if name == "scan" else params.cluster):
        runpy.run_path(str(stage_script(name)))["run"](stage)

    now = load_params(paths.PARAMS)
    if changed := [key for key, old in zip(keys, values, strict=True) if lookup(now, key) != old]:
        raise UserError(f"{', '.join(changed)} changed while {name} ran. Run `dvc repro` again.")
    if "scratch" in vars(stage):
        shutil.rmtree(stage.scratch, ignore_errors=True)


def content_digest(sources: list[Path]) -> str:
    files = [
        file for path in sources for file in (path, *sorted(path.rglob("*"))) if file.is_file()
    ]
    return value_digest([file_digest(file) for file in files])


@contextmanager
def _workers(cluster: str | None) -> Iterator[None]:
    """Send joblib's work to a Dask scheduler, if there is one."""
    if not cluster:
        yield
        return
    require_extras({"The cluster param": "cluster"})
    import distributed
    import joblib

    try:
        client = distributed.Client(cluster, timeout=10)
    except (OSError, ValueError) as error:
        raise UserError(f"cluster: no Dask scheduler answers at {cluster}: {error}") from None
    with client, joblib.parallel_config(backend="dask"):
        if any(threads > 1 for threads in client.nthreads().values()):
            # Fits in one process would share torch's random state, and differ from run to run.
            raise UserError("cluster: start the Dask workers with --nthreads 1.")
        try:
            yield
        except distributed.KilledWorker:
            raise UserError(WORKER_KILLED) from None
