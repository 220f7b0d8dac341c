"""An exported model at work."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import zip_longest
from os import PathLike, fspath
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
import pandas as pd

from medsound.audio.decode import Stretch
from medsound.audio.recording import Recording
from medsound.errors import UserError
from medsound.evaluation.calibration import Calibration
from medsound.evaluation.metrics import Predictions
from medsound.export.bundle import read_card
from medsound.export.inputs import Batch, Reader
from medsound.export.listing import Paths, expand
from medsound.features.extractor import load_extractor
from medsound.parallel import chunks, map_parallel
from medsound.settings import Pad, Segment

if TYPE_CHECKING:
    from medsound.export.scorers import Scorers
    from medsound.export.validation import Validation

Stretches = Sequence[Stretch | None]
FILES_PER_BATCH = 16
BATCHES_WORTH_WORKERS = 6
BATCHES_AHEAD = 16  # for each worker


class Model:
    """`card` is model.json: the classes, threshold and cross-validated figures."""

    def __init__(self, folder: str | PathLike[str], channel: int | str | None = None) -> None:
        self.folder = Path(folder)
        self.card = read_card(self.folder)
        # Format 1 mixed the channels and kept any offset, and its models were trained so.
        self.keep_offset = self.card["format"] == 1
        self.segment = Segment(**{"channel": "mix"} | self.card["segment"])
        if channel is not None:
            self.segment = replace(self.segment, channel=_channel(str(channel)))
        self.classes: list[str] = self.card["classes"]
        self.calibration = Calibration(**self.card["calibration"])
        self.members = [self.folder / name for name in self.card["members"]]
        self.extractors = [load_extractor(member / "extractor") for member in self.members]

    @property
    def notes(self) -> list[str]:
        """What anyone who uses this model's scores should be told."""
        card = self.card
        notes = {
            "This model was trained on synthetic data.": card["synthetic"],
            "This model's study was split by segment, which leaks: its calibration is unsound.": (
                card["leaky"]
            ),
            f"This model was trained on one group only: {card.get('separate_by', 'group')} = "
            f"{card['group']}. Its scores mean nothing for anyone else.": card["group"],
        }
        return [note for note, applies in notes.items() if applies]

    @cached_property
    def scorers(self) -> "Scorers":
        """Opened on first use, so that a command's workers decode while torch is imported."""
        from medsound.export.scorers import Scorers

        return Scorers([member / "scorer" for member in self.members])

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
        files = expand(paths)
        recordings, means = self._means(files, lambda inputs: self.scorers.latents(inputs[0]))
        columns = np.reshape(means, (-1, len(names))).T
        return _table(files, recordings, dict(zip(names, columns, strict=True)))

    def features(self, path: str | PathLike[str]) -> np.ndarray:
        """What the (first) network is given for a file, one entry a clip."""
        batch = replace(self._reader(), extractors={}, keep_clips=True)([(Path(path), None)])
        if problem := batch.recordings[0].problem:
            raise UserError(f"{fspath(path)}: {problem}")
        return self.extractors[0](batch.clips)

    def validate(self, table: str | PathLike[str], **options: Any) -> "Validation":
        """Score the model on another labelled table; see `validation.validate` for the options."""
        from medsound.export.validation import validate

        return validate(self, Path(table), **options)

    def score(
        self, files: list[str], stretches: Stretches = ()
    ) -> tuple[list[Recording], Predictions]:
        """Every file's recording, and the predictions for those without a problem."""
        recordings, means = self._means(
            files, lambda inputs: self.scorers.margins(inputs), stretches
        )
        shape = (-1, *np.shape(self.calibration.slopes))
        probabilities = self.calibration.probabilities(np.reshape(means, shape))
        return recordings, Predictions(probabilities, self.calibration.decisions(probabilities))

    def _reader(self) -> Reader:
        light = {n: extractor for n, extractor in enumerate(self.extractors) if extractor.per_clip}
        keep_clips = len(light) < len(self.extractors)
        return Reader(self.segment, Pad(**self.card["pad"]), light, keep_clips, self.keep_offset)

    def _inputs(self, batch: Batch) -> list[np.ndarray]:
        return [
            batch.features[member] if extractor.per_clip else extractor(batch.clips)
            for member, extractor in enumerate(self.extractors)
        ]

    def _means(
        self,
        files: list[str],
        compute: Callable[[list[np.ndarray]], np.ndarray],
        stretches: Stretches = (),
    ) -> tuple[list[Recording], list[np.ndarray]]:
        """Stream the files through `compute`, and average its rows over each recording's clips."""
        reader = self._reader()
        tasks = chunks(
            list(zip_longest((Path(f).absolute() for f in files), stretches)), FILES_PER_BATCH
        )
        jobs = None if len(tasks) >= BATCHES_WORTH_WORKERS else 1
        recordings, means = [], []
        for batch in map_parallel(reader, tasks, "batches", jobs=jobs, ahead=BATCHES_AHEAD):
            recordings += batch.recordings
            if batch.clip_counts:
                # Where the workers do most of the work, torch's threads would only wait for cores.
                with self.scorers.threads(1 if jobs is None and not reader.keep_clips else None):
                    rows = compute(self._inputs(batch))
                parts = np.split(rows, np.cumsum(batch.clip_counts)[:-1])
                means += [part.mean(axis=0, dtype=float) for part in parts]
        return recordings, means


def _channel(text: str) -> int | Literal["mix"]:
    if text != "mix" and not (text.isdecimal() and int(text)):
        raise UserError(f"The channel must be a number from 1, or mix; got '{text}'.")
    return "mix" if text == "mix" else int(text)


def _table(
    files: list[str], recordings: list[Recording], columns: dict[str, np.ndarray]
) -> pd.DataFrame:
    problems = [": ".join(filter(None, (found.problem, found.detail))) for found in recordings]
    problems = [problem.replace("segment.channel", "--channel") for problem in problems]
    usable = [index for index, problem in enumerate(problems) if not problem]
    results = pd.DataFrame(columns, index=usable)
    return pd.DataFrame({"path": files}).join(results).assign(problem=problems)
