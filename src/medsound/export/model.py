"""An exported model at work."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import islice
from os import PathLike, fspath
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from medsound.audio.pad import Clip, pad
from medsound.audio.recording import Recording, read_recording
from medsound.errors import UserError
from medsound.evaluation.calibration import Calibration
from medsound.evaluation.metrics import Predictions
from medsound.export.bundle import read_card
from medsound.export.scorers import load_scorer, split_agedr
from medsound.features.extractor import load_extractor
from medsound.parallel import map_parallel
from medsound.settings import Pad, Segment
from medsound.training.device import infer

if TYPE_CHECKING:
    from medsound.export.validation import Validation

Paths = str | PathLike[str] | Iterable[str | PathLike[str]]
NOT_AUDIO = {".csv", ".tsv", ".xlsx", ".json", ".txt", ".md", ".pdf", ".db", ".ini"}
RECORDINGS_PER_BATCH = 32
PARALLEL_FROM_FILES = 100


class Model:
    """`card` is model.json: the classes, threshold and cross-validated figures."""

    def __init__(self, folder: str | PathLike[str]) -> None:
        self.folder = Path(folder)
        self.card = read_card(self.folder)
        self.classes: list[str] = self.card["classes"]
        self.calibration = Calibration(**self.card["calibration"])
        members = [self.folder / name for name in self.card["members"]]
        self.extractors = [load_extractor(member / "extractor") for member in members]
        self.scorers = [load_scorer(member / "scorer") for member in members]

    def predict(self, paths: Paths) -> pd.DataFrame:
        """A row for each file, and for each file in a folder: path, score, prediction, problem."""
        files = expand(paths)
        recordings, predictions = self.score(files)
        return _table(files, recordings, predictions.columns(self.classes))

    def embed(self, paths: Paths) -> pd.DataFrame:
        """A row for each file: its latent means by block, averaged over its clips."""
        if not self.card["blocks"]:
            raise UserError(f"Only AGEDR has latent blocks, and this is '{self.card['model']}'.")
        names = [f"{name}_{i}" for name, width in self.card["blocks"].items() for i in range(width)]
        encoder, _ = split_agedr(self.scorers[0])
        files = expand(paths)
        recordings, means = self._means(files, lambda c: infer(encoder, self.extractors[0](c)))
        columns = np.reshape(means, (-1, len(names))).T
        return _table(files, recordings, dict(zip(names, columns, strict=True)))

    def features(self, path: str | PathLike[str]) -> np.ndarray:
        """What the (first) network is given for a file, one entry a clip."""
        recording = read_recording(Path(path), Segment(**self.card["segment"]))
        if recording.problem:
            raise UserError(f"{fspath(path)}: {recording.problem}")
        return self.extractors[0](self._clips([recording]))

    def validate(self, table: str | PathLike[str], **options: Any) -> "Validation":
        """Score the model on another labelled table; see `validation.validate` for the options."""
        from medsound.export.validation import validate

        return validate(self, Path(table), **options)

    def score(self, files: list[str]) -> tuple[list[Recording], Predictions]:
        """Every file's recording, and the predictions for those without a problem."""

        def margins(clips: list[Clip]) -> np.ndarray:
            members = zip(self.scorers, self.extractors, strict=True)
            return np.stack([infer(scorer, extract(clips)) for scorer, extract in members], axis=2)

        recordings, means = self._means(files, margins)
        shape = (-1, *np.shape(self.calibration.slopes))
        probabilities = self.calibration.probabilities(np.reshape(means, shape))
        return recordings, Predictions(probabilities, self.calibration.decisions(probabilities))

    def _clips(self, recordings: list[Recording]) -> list[Clip]:
        settings = Pad(**self.card["pad"])
        return [pad(segment, settings) for found in recordings for segment in found.segments]

    def _means(
        self, files: list[str], compute: Callable[[list[Clip]], np.ndarray]
    ) -> tuple[list[Recording], list[np.ndarray]]:
        """Stream the files through `compute`, and average its rows over each recording's clips."""
        read = partial(read_recording, settings=Segment(**self.card["segment"]))
        paths = [Path(file).absolute() for file in files]
        stream = map_parallel(read, paths, "files", jobs=None, worthwhile_from=PARALLEL_FROM_FILES)
        recordings, means = [], []
        for batch in _batched(stream):
            recordings += batch
            if usable := [recording for recording in batch if not recording.problem]:
                ends = np.cumsum([len(recording.segments) for recording in usable])
                parts = np.split(compute(self._clips(usable)), ends[:-1])
                means += [part.mean(axis=0, dtype=float) for part in parts]
            for recording in batch:
                recording.segments = []  # memory must not grow with the hours of audio
        return recordings, means


def expand(paths: Paths) -> list[str]:
    """Files as given; folders give their files, less hidden ones, tables and notes."""
    files = []
    for given in [paths] if isinstance(paths, str | PathLike) else paths:
        folder = Path(given)
        if not folder.is_dir():
            files.append(fspath(given))
            continue
        found = [
            f"{fspath(given).rstrip('/')}/{path.relative_to(folder)}"
            for path in sorted(folder.rglob("*"))
            if not path.is_dir()
            and path.suffix.lower() not in NOT_AUDIO
            and not any(part.startswith(".") for part in path.relative_to(folder).parts)
        ]
        if not found:
            raise UserError(f"The folder {folder} holds no recordings.")
        files += found
    return files


def _batched(stream: Iterator[Recording]) -> Iterator[list[Recording]]:
    while batch := list(islice(stream, RECORDINGS_PER_BATCH)):
        yield batch


def _table(
    files: list[str], recordings: list[Recording], columns: dict[str, np.ndarray]
) -> pd.DataFrame:
    problems = [": ".join(filter(None, (found.problem, found.detail))) for found in recordings]
    usable = [index for index, problem in enumerate(problems) if not problem]
    results = pd.DataFrame(columns, index=usable)
    return pd.DataFrame({"path": files}).join(results).assign(problem=problems)
