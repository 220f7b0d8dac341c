"""An exported model at work. It does without pandas, so that a command starts at once."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import zip_longest
from os import PathLike
from pathlib import Path
from typing import Any, Literal, NamedTuple

import numpy as np

from medsound.audio.decode import Stretch
from medsound.audio.descriptions import Describers
from medsound.audio.recording import Recording
from medsound.config.schema import Pad, Segment
from medsound.errors import UserError
from medsound.evaluation.calibration import Calibration
from medsound.evaluation.metrics import Predictions
from medsound.evaluation.verdict import HOLDS
from medsound.features.extractor import Extractor, load_extractor
from medsound.files import read_json
from medsound.graphs.running import Session
from medsound.inference.bundle import SAMPLES, read_card, read_fingerprints
from medsound.inference.listing import Paths, expand
from medsound.inference.reading import Batch, Reader
from medsound.parallel import chunks, map_parallel
from medsound.rows import mean_by_owner

FILES_PER_BATCH = 16
BATCHES_WORTH_WORKERS = 6
BATCHES_AHEAD = 8  # for each worker

Stretches = Sequence[Stretch | None]
Table = dict[str, list[Any]]


class Member(NamedTuple):
    reads: str  # which of the reader's inputs
    run: Callable[[Any, str], np.ndarray]  # to its `features`, `latent` or `margins`


class Scorer:
    """All of the folder is read at once, since a later run of the study may replace it."""

    def __init__(self, folder: str | PathLike[str], channel: int | str | None = None) -> None:
        self.folder = Path(folder)
        self.card = card = read_card(self.folder)
        self.classes: list[str] = card["classes"]
        self.calibration = Calibration(**card["calibration"])
        self.training_digests: list[str] = read_json(self.folder / "trained_on.json")
        self.packed_fingerprints = read_fingerprints(self.folder)
        measures: dict[str, Extractor] = {}
        if card["format"] == 1:
            from medsound.inference.format_1.members import open_member

            opened = [open_member(self.folder / name, measures) for name in card["members"]]
            self.members = [Member(*member) for member in opened]
        else:
            self.members = [
                Member(card["inputs"][name], Session((self.folder / f"{name}.onnx").read_bytes()))
                for name in card["members"]
            ]
            kinds = set(card["inputs"].values()) - {SAMPLES}
            measures = {kind: load_extractor(self.folder / kind) for kind in kinds}
        # Format 1 mixed the channels and kept any offset, and its models were trained so.
        segment = Segment(**{"channel": "mix"} | card["segment"])
        if channel is not None:
            segment = replace(segment, channel=_channel(str(channel)))
        self.reader = Reader(segment, Pad(**card["pad"]), measures, card["format"] == 1)

    @property
    def notes(self) -> list[str]:
        """What anyone who uses this model's scores should be told."""
        card = self.card
        verdict, causes = card.get("verdict", HOLDS), ", ".join(card.get("explained_by", []))
        notes = {
            f"The verdict on this model is '{verdict}'{causes and f' (by: {causes})'}: its scores "
            "are not shown to come from the condition. See its study's report.": verdict != HOLDS,
            "This model was trained on synthetic data.": card["synthetic"],
            "This model's study was split by segment, which leaks: its calibration is unsound.": (
                card["leaky"]
            ),
            f"This model was trained on one group only: {card.get('separate_by', 'group')} = "
            f"{card['group']}. Its scores mean nothing for anyone else.": card["group"],
        }
        return [note for note, applies in notes.items() if applies]

    def score(
        self, files: list[str], stretches: Stretches = (), describers: Describers | None = None
    ) -> tuple[list[Recording], np.ndarray]:
        """Every file's recording, and the (margins, members) of each without a problem."""

        def margins(batch: Batch) -> np.ndarray:
            return np.stack([m.run(batch.inputs[m.reads], "margins") for m in self.members], axis=2)

        recordings, means = self._means(files, stretches, margins, describers)
        return recordings, np.reshape(means, (-1, *np.shape(self.calibration.slopes)))

    def predictions(self, paths: Paths) -> Table:
        recordings, margins = self.score(files := expand(paths))
        columns = Predictions.of(self.calibration, margins).columns(self.classes)
        return _table(files, recordings, columns)

    def embeddings(self, paths: Paths) -> Table:
        if not self.card["blocks"]:
            raise UserError(f"Only AGEDR has latent blocks, and this is '{self.card['model']}'.")
        names = [f"{name}_{i}" for name, width in self.card["blocks"].items() for i in range(width)]
        files, (reads, run) = expand(paths), self.members[0]
        recordings, means = self._means(files, (), lambda batch: run(batch.inputs[reads], "latent"))
        columns = np.reshape(means, (-1, len(names))).T
        return _table(files, recordings, dict(zip(names, columns, strict=True)))

    def _means(
        self,
        files: list[str],
        stretches: Stretches,
        compute: Callable[[Batch], np.ndarray],
        describers: Describers | None = None,
    ) -> tuple[list[Recording], list[np.ndarray]]:
        """Stream the files through `compute`, and average its rows over each recording's clips."""
        rows = list(zip_longest((Path(file).absolute() for file in files), stretches))
        tasks, recordings, means = chunks(rows, FILES_PER_BATCH), [], []
        options: Any = {"worthwhile_from": BATCHES_WORTH_WORKERS, "ahead": BATCHES_AHEAD}
        reader = replace(self.reader, describers=describers or {})
        for batch in map_parallel(reader, tasks, "batches", jobs=None, **options):
            recordings += batch.recordings
            if batch.inputs:
                means += list(mean_by_owner(compute(batch), batch.owners, batch.owners[-1] + 1))
        return recordings, means


def _channel(text: str) -> int | Literal["mix"]:
    if text != "mix" and not (text.isdecimal() and int(text)):
        raise UserError(f"The channel must be a number from 1, or mix; got '{text}'.")
    return "mix" if text == "mix" else int(text)


def problem_of(recording: Recording) -> str:
    problem = ": ".join(filter(None, (recording.problem, recording.detail)))
    return problem.replace("segment.channel", "--channel")


def _table(files: list[str], recordings: list[Recording], results: dict[str, np.ndarray]) -> Table:
    """A row for each file. `results` has one for each recording without a problem."""
    problems = list(map(problem_of, recordings))

    def spread(values: list[Any]) -> list[Any]:
        remaining = iter(values)
        return [np.nan if problem else next(remaining) for problem in problems]

    return {
        "path": files,
        **{name: spread(values.tolist()) for name, values in results.items()},
        "problem": problems,
    }
