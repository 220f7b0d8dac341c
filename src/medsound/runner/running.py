"""Runs one stage's script for DVC."""

import runpy
import shutil
from collections.abc import Iterator
from contextlib import contextmanager

from medsound.config import paths
from medsound.config.catalogue import require_extras
from medsound.config.loading import load_params
from medsound.config.pipeline_file import read_declarations
from medsound.config.schema import WORKER_PARAMS
from medsound.errors import UserError
from medsound.files import write_text
from medsound.parallel import WORKER_KILLED
from medsound.runner.cache import using_cache
from medsound.runner.code import Code
from medsound.runner.declared import lookup, model_params, only
from medsound.runner.fingerprints import fingerprint, fingerprint_file, is_pinned
from medsound.runner.stage import Stage


def run_stage(name: str, model: str = "") -> None:
    declared = read_declarations(model)[name]
    written, params = paths.PARAMS.read_bytes(), load_params(paths.PARAMS)
    if is_pinned(name):
        scanned = fingerprint_file(name, model).read_text()
        if scanned != fingerprint(Code(), name, model, params, declared):
            raise UserError("The params or code changed since this run began. Run `dvc repro`.")
    keys = declared.params + (model_params(model, params) if model else [])
    values = [lookup(params, key) for key in keys]
    visible = params if name == "scan" else only(params, [*keys, *WORKER_PARAMS])
    stage = Stage(name, visible, model, values, declared.deps)
    for folder in declared.folders:
        folder.mkdir(parents=True, exist_ok=True)

    with using_cache(), _workers(None if name == "scan" else params.cluster):
        if paths.AUDIO in declared.deps:
            from medsound.runner.segments import restore_audio

            restore_audio(params)
        runpy.run_path(str(paths.stage_script(name)))["run"](stage)
    for folder in declared.folders:
        if not any(folder.iterdir()):  # DVC warns of an empty folder wherever it is a dep.
            write_text(folder / "unused.txt", f"This study needs nothing of the stage {name}.\n")

    now = params if paths.PARAMS.read_bytes() == written else load_params(paths.PARAMS)
    if changed := [key for key, old in zip(keys, values, strict=True) if lookup(now, key) != old]:
        raise UserError(f"{', '.join(changed)} changed while {name} ran. Run `dvc repro` again.")
    if "scratch" in vars(stage):
        shutil.rmtree(stage.scratch, ignore_errors=True)


@contextmanager
def _workers(cluster: str | None) -> Iterator[None]:
    """Send joblib's work to a Dask scheduler, if there is one."""
    if not cluster:
        yield
        return
    require_extras({"The cluster param": ["cluster"]})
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
