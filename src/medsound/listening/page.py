"""The page itself: one HTML file that holds its rows as data, beside a folder of media."""

import json
import os
import urllib.parse
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

from medsound.corpus.stretches import spans
from medsound.errors import UserError
from medsound.files import write_text
from medsound.listening.choosing import Section
from medsound.listening.media import Source, browser_plays, prepare
from medsound.parallel import map_parallel

PARALLEL_FROM_FILES = 200

Locate = Callable[[list[str]], list[str]]  # from the table's files to their paths


def sources_of(listed: pd.DataFrame, segments: pd.DataFrame, locate: Locate) -> dict[str, Source]:
    """Where the sound of each of the `listed` recordings is, if it names a file."""
    listed = listed[listed["file"] != ""]
    marked = defaultdict(list)
    own = segments[segments["recording"].isin(listed["recording"])]
    for name, start_s, end_s in own[["recording", "start_s", "end_s"]].to_numpy():
        marked[name].append((float(start_s), float(end_s)))
    files = _located(listed["file"].tolist(), locate)
    return {
        name: Source(Path(file).absolute(), stretch, marked[name])
        for name, file, stretch in zip(listed["recording"], files, spans(listed), strict=True)
        if file
    }


def write_page(
    folder: Path,
    sections: list[Section],
    listed: pd.DataFrame,
    sources: dict[str, Source],
    *,
    rate: int,
    channel: int | None,
    jobs: int | None,
) -> None:
    """The first rows of each section get a copy and a picture, and the rest play from their files.

    A file that a browser cannot play gets a copy wherever it stands.
    """
    drawn = {name for one in sections for row in one.rows[: one.drawn] for name in row.recordings}
    copied = [name for name, one in sources.items() if name in drawn or not browser_plays(one.file)]
    (media := folder.absolute() / "media").mkdir(parents=True, exist_ok=True)
    tasks = [(media / str(number), sources[name]) for number, name in enumerate(copied)]
    work = partial(prepare, rate=rate, channel=channel)
    results = map_parallel(work, tasks, "listen", jobs=jobs, worthwhile_from=PARALLEL_FROM_FILES)
    prepared = dict(zip(copied, results, strict=True))

    recordings: list[dict[str, Any]] = []
    for name, label in listed[["recording", "label"]].to_numpy():
        sound = prepared.get(name) or _original(sources.get(name), media.parent)
        recordings.append({"name": name, "label": label, **sound})
    numbers = {one["name"]: number for number, one in enumerate(recordings)}
    lists = [
        {
            "heading": one.heading,
            "title": one.title,
            "rows": [[row.remark, *map(numbers.get, row.recordings)] for row in one.rows],
        }
        for one in sections
    ]
    content = {"recordings": recordings, "sections": lists}
    # Without a "<", no text of the user's can end the element that holds the data.
    data = json.dumps(content, ensure_ascii=False, separators=(",", ":")).replace("<", "\\u003c")
    template = Path(__file__).with_name("page.html").read_text(encoding="utf-8")
    write_text(folder / "index.html", template.replace("{{ data }}", data))


def _located(files: list[str], locate: Locate) -> list[str]:
    """The path of each file, or "" for an ambiguous one. Halving the list singles those out."""
    try:
        return locate(files)
    except UserError:
        half = len(files) // 2
        return _located(files[:half], locate) + _located(files[half:], locate) if half else [""]


def _original(source: Source | None, folder: Path) -> dict[str, Any]:
    """The address of the user's own file. One that the study made moves with the study."""
    if not source:
        return {"problem": "the row names no single file"}
    path, artifacts = str(source.file), f"{folder.parent}{os.sep}"
    address = source.file.as_uri()
    if path.startswith(artifacts):
        address = "../" + urllib.parse.quote(path.removeprefix(artifacts))
    return {"address": address + ("#t={},{}".format(*source.stretch) if source.stretch else "")}
