"""Changing a study's YAML files while their comments, quotes and order stay."""

import io
from collections.abc import Mapping
from os import PathLike, fspath
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML, YAMLError

from medsound.errors import UserError

# A pattern may start with a brace or a star, which YAML would not take for text.
PATTERN_PARAMS = ("data.pattern", "data.tables", "data.join")


def load_document(path: Path) -> Any:
    try:
        return _round_trip().load(path)
    except YAMLError as error:
        raise UserError(f"{path.name} is not valid YAML: {error}") from None


def document_text(document: Any) -> str:
    text = io.StringIO()
    _round_trip().dump(document, text)
    return text.getvalue()


def assign(document: Any, values: Mapping[str, Any]) -> None:
    """Set params by their dotted keys."""
    for key, value in values.items():
        *parents, last = key.split(".")
        section = document
        for name in parents:
            if section.get(name) is None:
                section[name] = {}
            if not isinstance(section := section[name], dict):
                raise UserError(f"{key}: unknown param.")
        section[last] = _plain(value)


def parse_override(text: str) -> tuple[str, Any]:
    """The key and the value of `KEY=VALUE` on a command line."""
    key, equals, value = text.partition("=")
    if key.strip() in PATTERN_PARAMS and value.startswith(("{", "*")):
        return key.strip(), value
    try:
        if equals:
            return key.strip(), _round_trip().load(value)
    except YAMLError:
        pass
    raise UserError(f"--set expects KEY=VALUE with a YAML value, such as split.folds=3; got {text}")


def _plain(value: Any) -> Any:
    """Paths, tuples and NumPy's numbers, as a notebook has them, in the types that YAML writes."""
    if type(value) is dict:
        return {key: _plain(inner) for key, inner in value.items()}
    if type(value) in (list, tuple):
        return list(map(_plain, value))
    if isinstance(value, PathLike):
        return fspath(value)
    return value.tolist() if hasattr(value, "tolist") else value


def _round_trip() -> YAML:
    yaml = YAML()
    yaml.width, yaml.preserve_quotes, yaml.default_flow_style = 4096, True, None
    yaml.indent(mapping=2, sequence=4, offset=2)
    yaml.representer.add_representer(
        type(None), lambda dumper, _: dumper.represent_scalar("tag:yaml.org,2002:null", "null")
    )
    return yaml
