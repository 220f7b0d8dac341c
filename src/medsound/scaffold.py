"""`medsound init`: a new study as a git and DVC project."""

import shutil
import subprocess
import sys
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from medsound.config import paths
from medsound.config.editing import document_text
from medsound.config.loading import parse_params
from medsound.config.presetting import GITIGNORE, drop_absent, preset_params
from medsound.config.schema import Params
from medsound.corpus.advice import with_options
from medsound.errors import UserError
from medsound.runner.scanning import check_extras, named_columns

COPIED = ["dvc.yaml", "stages/run", ".dvc/config", ".dvc/.gitignore", ".dvcignore"]
FALLBACK_IDENTITY = {"user.name": "medsound", "user.email": "medsound@localhost"}


def create_study(
    folder: Path, preset: str, data: Path | None, overrides: Mapping[str, Any]
) -> list[str]:
    """Write the study and make its first commit. Returns notes for the user."""
    if not shutil.which("git"):
        raise UserError("A study is a git project, but git is not installed.")
    ours = [*COPIED, "params.yaml", ".gitignore", ".git", "metrics", "artifacts"]
    if taken := [name for name in ours if (folder / name).exists()]:
        raise UserError(f"{folder} already has {taken[0]}. Choose a new folder.")

    document = preset_params(folder, preset, data, overrides)
    check_extras(params := parse_params(document_text(document)))
    notes: list[str] = []
    try:
        if params.data.path:
            notes += _fit_to_table(document, params, folder, set(overrides))
        else:
            _check_without_table(params, folder, set(overrides))
    except UserError as error:
        raise UserError(with_options(str(error))) from None
    for name in COPIED:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(paths.template() / name, folder / name)
    written = {"params.yaml": document_text(document), ".gitignore": GITIGNORE}
    for name, text in (written | {".interpreter": sys.executable}).items():
        (folder / name).write_text(text, encoding="utf-8")
    _first_commit(folder, [*COPIED, *written], preset)
    return notes


def _fit_to_table(document: Any, params: Params, folder: Path, chosen: set[str]) -> Iterator[str]:
    """Leave out the preset's columns that the table lacks, and stop where a run would."""
    from medsound.corpus.columns import own_name
    from medsound.corpus.roles import find_roles
    from medsound.corpus.sources import select
    from medsound.corpus.summary import describe
    from medsound.protocol.checks import check_columns, check_files

    location = folder / Path(str(params.data.path)).expanduser()
    selection = select(location, params)
    site = find_roles(selection, params.data.columns).get("site")
    left_out = list(drop_absent(document, list(map(own_name, selection.kinds)), chosen, site))
    params = parse_params(document_text(document))
    columns = named_columns(params, folder)
    check_columns(selection, params, columns)
    yield from describe(selection, params, columns)
    yield from check_files(selection, params, location)
    yield from left_out


def _check_without_table(params: Params, folder: Path, chosen: set[str]) -> None:
    """The demo's table and COUGHVID's come with the first run, but their columns are known."""
    from medsound.corpus import coughvid
    from medsound.corpus.columns import says_none, stored_name
    from medsound.corpus.sources import NO_SUBJECTS

    data, columns = params.data, named_columns(params, folder)
    if not data.synthetic and "source.archive_url" in chosen:
        return
    if not data.synthetic and not says_none(data.columns.subject):
        raise UserError(NO_SUBJECTS)
    known = [*coughvid.COLUMNS, *coughvid.EXPERT_FIELDS]
    if data.synthetic:
        known = ["subject", *(name for name in known if name not in coughvid.NOT_IN_THE_DEMO)]
    stored_name(known, data.columns.label, "data.columns.label")
    for role in ("site", "sound"):
        if (name := getattr(data.columns, role)) and not says_none(name):
            stored_name(known, name, f"data.columns.{role}")
    for name, param, _ in columns:
        stored_name(known, name, param)


def _first_commit(folder: Path, files: list[str], preset: str) -> None:
    def git(*arguments: str, check: bool = True) -> str:
        done = subprocess.run(["git", *arguments], cwd=folder, capture_output=True, text=True)
        if check and done.returncode:
            raise UserError(f"git {arguments[0]} failed in {folder}: {done.stderr.strip()}")
        return done.stdout.strip()

    git("init", "--quiet")
    for key, value in FALLBACK_IDENTITY.items():
        if not git("config", key, check=False):
            git("config", key, value)  # DVC's experiments are commits too
    git("add", "--", *files)
    git("commit", "--quiet", "--message", f"Start a study from the {preset} preset")
