"""The folder of an exported model.

model.json        format, classes, preprocessing, calibration, guard and cross-validated figures
<member>.onnx     from a clip to its margins; an ensemble has several members
<features>/       how to compute the measures, such as `acoustic`, that a member takes for samples
trained_on.json   digests of the training audio
fingerprint.npz   fingerprints of the training audio, by which near copies of it are known
checksums.json    of every other file
"""

import json
import shutil
import urllib.parse
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from medsound.audio.descriptions import save_descriptions
from medsound.audio.fingerprint import FINGERPRINT
from medsound.errors import UserError
from medsound.files import file_digest, read_json, value_digest, write_json, write_text
from medsound.version import __version__

FORMAT = 2
LONGEST_NAME = 255
CHECKSUMS = "checksums.json"
REFUSAL = "not_exported.txt"
SAMPLES = "samples"


class StoredMember(NamedTuple):
    graph: bytes
    reads: str  # `SAMPLES`, or the kind of feature that no graph computes
    extractor: Path  # the saved extractor of such a kind


def group_folder(group: str) -> str:
    """A group's name as one harmless folder name; empty when there are no groups."""
    name = urllib.parse.quote(group, safe="").replace(".", "%2E")
    return name if len(name) <= LONGEST_NAME else f"{name[:60]}-{value_digest(group)[:8]}"


def write_bundle(
    folder: Path,
    card: dict[str, Any],
    members: dict[str, StoredMember],
    trained_on: set[str],
    fingerprints: dict[str, np.ndarray],
) -> None:
    """`members` are in the calibration's order, and `fingerprints` are by audio digest."""
    folder.mkdir(parents=True, exist_ok=True)
    for name, member in members.items():
        (folder / f"{name}.onnx").write_bytes(member.graph)
        if member.reads != SAMPLES and not (folder / member.reads).exists():
            shutil.copytree(member.extractor, folder / member.reads, copy_function=shutil.copyfile)
    header = {"format": FORMAT, "medsound": __version__, "members": list(members)}
    header["inputs"] = {name: member.reads for name, member in members.items()}
    write_json(folder / "model.json", header | card)
    write_json(folder / "trained_on.json", sorted(trained_on))
    save_descriptions(folder, FINGERPRINT, [fingerprints[key] for key in sorted(fingerprints)])
    files = sorted(path for path in folder.rglob("*") if path.is_file())
    write_json(
        folder / CHECKSUMS, {f.relative_to(folder).as_posix(): file_digest(f) for f in files}
    )


def read_fingerprints(folder: Path) -> bytes:
    """The fingerprints, left packed since only `validate` needs them. Older models have none."""
    file = folder / f"{FINGERPRINT}.npz"
    return file.read_bytes() if file.is_file() else b""


def write_refusal(folder: Path, reason: str) -> str:
    """Leave the reason where the model would have been, for whoever tries to open it."""
    write_text(folder / REFUSAL, reason)
    return reason


def read_card(folder: Path) -> dict[str, Any]:
    """The content of model.json, once every file is shown to be as it was exported."""
    if (folder / REFUSAL).is_file():
        raise UserError((folder / REFUSAL).read_text(encoding="utf-8"))
    if not (folder / "model.json").is_file():
        inside = ", ".join(str(card.parent) for card in sorted(folder.glob("*/model.json")))
        hint = f"Choose one of: {inside}" if inside else "Use a folder under artifacts/export/."
        raise UserError(f"{folder} is not an exported model. {hint}")
    try:
        card = read_json(folder / "model.json")
        if card["format"] > FORMAT:
            raise UserError(
                f"{folder} has the model format {card['format']}, and medsound {__version__} "
                f"reads up to format {FORMAT}. Install a later medsound."
            )
        for name, digest in read_json(folder / CHECKSUMS).items():
            if file_digest(folder / name) != digest:
                raise UserError(
                    f"{folder / name} has changed since it was exported. Copy it again."
                )
    except (OSError, KeyError, TypeError, UnicodeError, json.JSONDecodeError) as error:
        raise UserError(f"The model in {folder} is damaged or incomplete: {error}") from None
    return card
