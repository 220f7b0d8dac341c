"""An exported model at work. It does without pandas, so that a command starts at once."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import zip_longest
from os import PathLike
from pathlib import Path
from typing import Any, Literal, NamedTuple

import numpy as np

from medsound.audio.decode import Stretch
from medsound.audio.descriptions import Describers
from medsound.audio.recording import Recording
from medsound.audio.traits import TRAITS, measure_traits
from medsound.config.schema import Pad, Segment
from medsound.errors import UserError
from medsound.evaluation.calibration import Calibration
from medsound.evaluation.metrics import Predictions
from medsound.evaluation.verdict import HOLDS
from medsound.features.extractor import Extractor, load_extractor
from medsound.files import read_json
from medsound.graphs.running import Session
from medsound.inference.bundle import SAMPLES, read_card, read_fingerprints
from medsound.inference.guard import Guard
from medsound.inference.listing import Paths, expand
from medsound.inference.parts import NO_CLIPS, TOO_LONG, Result, in_parts
from medsound.inference.reading import Batch, Reader
from medsound.parallel import chunks, map_parallel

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

    guard: Guard | None = None  # Format 1 has none.

    def __init__(self, folder: str | PathLike[str], channel: int | str | None = None) -> None:
        self.folder = Path(folder)
        self.card = card = read_card(self.folder)
        self.classes: list[str] = card["classes"]
        self.calibration = Calibration(**card["calibration"])
        self.training_digests: set[str] = set(read_json(self.folder / "trained_on.json"))
        if "guard" in card:
            self.guard = Guard.from_dict(card["guard"])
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
        recordings, means = _means(self._results(files, stretches, self._margins, describers))
        return recordings, self._as_margins(means)

    def predictions(self, paths: Paths) -> Table:
        recordings, margins = self.score(files := expand(paths))
        return _table({"path": files}, recordings, self._scores(margins))

    def segment_predictions(self, paths: Paths) -> Table:
        return self.by_segment(files := expand(paths), (), {"path": files})

    def by_segment(self, files: list[str], stretches: Stretches, about: Table) -> Table:
        """A row for each segment or problem, which begins with its file's row of `about`."""
        numbers, recordings, times, margins = [], [], [], []
        for number, whole in enumerate(self._results(files, stretches, self._margins)):
            parts: Iterable[Result] = [whole]
            if whole[0].problem == TOO_LONG:
                read = partial(self._stretch, files[number])
                parts = in_parts(read, stretches[number] if stretches else None)
            for recording, of_clips in parts:
                events = recording.events_s or [(np.nan, np.nan)]
                numbers += [number] * len(events)
                recordings += [recording] * len(events)
                times += events
                margins += list(of_clips)
        starts, ends = np.reshape(times, (-1, 2)).T.tolist()
        known = {name: [cells[number] for number in numbers] for name, cells in about.items()}
        known |= {"start_s": starts, "end_s": ends}
        return _table(known, recordings, self._scores(self._as_margins(margins)))

    def embeddings(self, paths: Paths) -> Table:
        if not self.card["blocks"]:
            raise UserError(f"Only AGEDR has latent blocks, and this is '{self.card['model']}'.")
        names = [f"{name}_{i}" for name, width in self.card["blocks"].items() for i in range(width)]
        files, (reads, run) = expand(paths), self.members[0]
        results = self._results(files, (), lambda batch: run(batch.inputs[reads], "latent"))
        recordings, means = _means(results)
        columns = np.reshape(means, (-1, len(names))).T
        return _table({"path": files}, recordings, dict(zip(names, columns, strict=True)))

    def _margins(self, batch: Batch) -> np.ndarray:
        return np.stack([m.run(batch.inputs[m.reads], "margins") for m in self.members], axis=2)

    def _as_margins(self, rows: list[np.ndarray]) -> np.ndarray:
        return np.reshape(rows, (-1, *np.shape(self.calibration.slopes)))

    def _scores(self, margins: np.ndarray) -> dict[str, np.ndarray]:
        return Predictions.of(self.calibration, margins).columns(self.classes)

    def _stretch(self, file: str, stretch: Stretch) -> Result:
        (result,) = self._results([file], [stretch], self._margins)
        return result

    def _results(
        self,
        files: list[str],
        stretches: Stretches,
        compute: Callable[[Batch], np.ndarray],
        describers: Describers | None = None,
    ) -> Iterator[Result]:
        """Stream the files through `compute`, and give each recording with its clips' rows."""
        for_guard = {TRAITS: measure_traits} if self.guard else {}
        reader = replace(self.reader, describers={**(describers or {}), **for_guard})
        rows = list(zip_longest((Path(file).absolute() for file in files), stretches))

        def results(batch: Batch) -> list[Result]:
            computed = compute(batch) if batch.inputs else NO_CLIPS
            ends = np.cumsum([len(recording.events_s) for recording in batch.recordings])
            return list(map(self._guarded, batch.recordings, np.split(computed, ends.astype(int))))

        tasks = chunks(rows, FILES_PER_BATCH)
        options: Any = {"worthwhile_from": BATCHES_WORTH_WORKERS, "ahead": BATCHES_AHEAD}
        batches = map_parallel(reader, tasks, "batches", jobs=None, **options)
        for task, first in zip(tasks, map(results, batches), strict=True):
            yield from first
            for long_file in task[len(first) :]:  # These are held one at a time.
                yield from results(reader([long_file]))

    def _guarded(self, recording: Recording, of_clips: np.ndarray) -> Result:
        """The same result, or a problem in its place. A training recording is never unlike."""
        if (
            self.guard
            and not recording.problem
            and recording.audio_digest not in self.training_digests
        ):
            traits = recording.descriptions[TRAITS]
            if objection := self.guard.objection(traits):
                recording.problem, recording.detail = objection
                recording.events_s, recording.descriptions = [], {TRAITS: traits}
                return recording, NO_CLIPS
        return recording, of_clips


def _means(results: Iterator[Result]) -> tuple[list[Recording], list[np.ndarray]]:
    """Every recording, and the mean over the clips of each without a problem."""
    recordings, means = [], []
    for recording, of_clips in results:
        recordings.append(recording)
        means += [] if recording.problem else [of_clips.mean(axis=0, dtype=float)]
    return recordings, means


def _channel(text: str) -> int | Literal["mix"]:
    if text != "mix" and not (text.isdecimal() and int(text)):
        raise UserError(f"The channel must be a number from 1, or mix; got '{text}'.")
    return "mix" if text == "mix" else int(text)


def problem_of(recording: Recording) -> str:
    problem = ": ".join(filter(None, (recording.problem, recording.detail)))
    return problem.replace("segment.channel", "--channel")


def _table(known: Table, recordings: list[Recording], results: dict[str, np.ndarray]) -> Table:
    """`known` has a row for each recording, and `results` for each without a problem."""
    problems = list(map(problem_of, recordings))

    def spread(values: list[Any]) -> list[Any]:
        remaining = iter(values)
        return [np.nan if problem else next(remaining) for problem in problems]

    return {
        **known,
        **{name: spread(values.tolist()) for name, values in results.items()},
        "problem": problems,
    }
