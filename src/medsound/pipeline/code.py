"""Fingerprints of the code that a stage runs, found by following its imports."""

import re
from functools import cache
from pathlib import Path

from medsound.files import file_digest, value_digest
from medsound.pipeline.paths import PACKAGE, template

_IMPORT = re.compile(r"^\s*from medsound([\w.]*) import (\([^)]*\)|.*)", re.MULTILINE)
_TEMPLATE = re.compile(r'"([\w.]+\.(?:html|css))"')


def stage_script(stage: str) -> Path:
    return template() / "stages" / f"{stage}.py"


def code_digest(stage: str, references: list[str]) -> str:
    """Covers the stage's script, the catalogue entries in `references`, and the release."""
    pending = [stage_script(stage), *(_module_file(r.partition(":")[0]) for r in references)]
    files = set()
    while pending:
        if (file := pending.pop()) not in files:
            files.add(file)
            pending += _needed_by(file)
    return value_digest(sorted(map(_digest, {*files, PACKAGE / "__init__.py"})))


@cache
def _digest(file: Path) -> str:
    return file_digest(file)


@cache
def _needed_by(file: Path) -> list[Path]:
    source = file.read_text(encoding="utf-8")
    needed = [file.with_name(name) for name in _TEMPLATE.findall(source)]
    for module, names in _IMPORT.findall(source):
        needed += [_module_file(f"{module}.{name}") for name in ["", *re.findall(r"\w+", names)]]
    return [path for path in needed if path.is_file()]


def _module_file(dotted: str) -> Path:
    return PACKAGE / (dotted.strip(".").replace(".", "/") + ".py")
