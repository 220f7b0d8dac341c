"""The folder of an exported model.

model.json        format, classes, preprocessing, calibration and cross-validated figures
trained_on.json   digests of the training audio
checksums.json    of every other file
<member>/         extractor/ and scorer/; an ensemble has several members
"""

import json
import shutil
import urllib.parse
from pathlib import Path
from typing import Any

from medsound import __version__
from medsound.errors import UserError
from medsound.files import file_digest, read_json, value_digest, write_json

FORMAT = 2
LONGEST_NAME = 255
CHECKSUMS = "checksums.json"


def group_folder(group: str) -> str:
    """A group's name as one harmless folder name; empty when there are no groups."""
    name = urllib.parse.quote(group, safe="").replace(".", "%2E")
    return name if len(name) <= LONGEST_NAME else f"{name[:60]}-{value_digest(group)[:8]}"


def write_bundle(
    folder: Path, card: dict[str, Any], members: dict[str, dict[str, Path]], trained_on: set[str]
) -> None:
    """`members` gives the `extractor` and `scorer` folders of each, in the calibration's order."""
    for name, sources in members.items():
        for part, source in sources.items():
            shutil.copytree(source, folder / name / part, copy_function=shutil.copyfile)
    header = {"format": FORMAT, "medsound": __version__, "members": list(members)}
    write_json(folder / "model.json", header | card)
    write_json(folder / "trained_on.json", sorted(trained_on))
    files = sorted(path for path in folder.rglob("*") if path.is_file())
    write_json(
        folder / CHECKSUMS, {f.relative_to(folder).as_posix(): file_digest(f) for f in files}
    )


def read_card(folder: Path) -> dict[str, Any]:
    """The content of model.json, once every file is shown to be as it was exported."""
    if not (folder / "model.json").is_file():
        inside = ", ".join(str(card.parent) for card in sorted(folder.glob("*/model.json")))
        hint = f"Choose one of: {inside}" if inside else "Use a folder under artifacts/export/."
        raise UserError(f"{folder} is not an exported model. {hint}")
    try:
        card = read_json(folder / "model.json")
        if card["format"] > FORMAT:
            raise UserError(
                f"{folder} has the model format {card['format']}, and medsound {__version__} "
                f"reads up to format {FORMAT}. Upgrade medsound."
            )
        for name, digest in read_json(folder / CHECKSUMS).items():
            if file_digest(folder / name) != digest:
                raise UserError(
                    f"{folder / name} has changed since it was exported. Copy it again."
                )
    except (OSError, KeyError, TypeError, UnicodeError, json.JSONDecodeError) as error:
        raise UserError(f"The model in {folder} is damaged or incomplete: {error}") from None
    return card
