"""`medsound init`: a new study as a git and DVC project."""

import shutil
import subprocess
import sys
from pathlib import Path

from medsound.errors import UserError
from medsound.pipeline import paths
from medsound.pipeline.presetting import params_text

COPIED = ["dvc.yaml", "stages/run", ".dvc/config", ".dvc/.gitignore", ".dvcignore"]
# A list of what git may see, so that recordings or a table kept in the study stay out of it.
GITIGNORE = """\
# Git gets the pipeline and aggregate results only. Add a line to track another file.
/*
!/.dvc/
!/.dvcignore
!/.gitignore
!/dvc.lock
!/dvc.yaml
!/params.yaml
!/metrics/
!/stages/
!/README.md
"""
FALLBACK_IDENTITY = {"user.name": "medsound", "user.email": "medsound@localhost"}


def create_study(folder: Path, preset: str, data: Path | None, overrides: list[str]) -> list[str]:
    """Write the study and make its first commit. Returns notes for the user."""
    if not shutil.which("git"):
        raise UserError("A study is a git project, but git is not installed.")
    ours = [*COPIED, "params.yaml", ".gitignore", ".git", "metrics", "artifacts"]
    if taken := [name for name in ours if (folder / name).exists()]:
        raise UserError(f"{folder} already has {taken[0]}. Choose a new folder.")

    params, notes = params_text(folder, preset, data, overrides)
    for name in COPIED:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(paths.template() / name, folder / name)
    written = {"params.yaml": params, ".gitignore": GITIGNORE}
    for name, text in (written | {".interpreter": sys.executable}).items():
        (folder / name).write_text(text, encoding="utf-8")
    _first_commit(folder, [*COPIED, *written], preset)
    return notes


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
