"""An exported model, for use from Python."""

import warnings
from collections.abc import Sequence
from os import PathLike, fspath
from pathlib import Path

import numpy as np
import pandas as pd

from medsound.errors import UserError
from medsound.inference import validation
from medsound.inference.listing import Paths, as_list, lone_table
from medsound.inference.scoring import Scorer
from medsound.inference.tables import predict_people, predict_segments


class ModelWarning(UserWarning):
    """One of a model's `notes`."""


class Model(Scorer):
    """A trained model, opened from a folder under a study's `artifacts/export/`.

    Args:
        folder: The exported model. It is read whole, so it may be moved or replaced afterwards.
        channel: The channel of each file to use, counted from 1, or "mix". By default, the study's.

    Attributes:
        classes: The labels, with the positive one last.
        card: The content of `model.json`: preprocessing, calibration and cross-validated figures.
        notes: Sentences that anyone who uses its scores should be told. Each is also a warning.

    Raises:
        UserError: The folder is no exported model, or has changed since it was exported.

    Example:
        >>> model = medsound.Model("study/artifacts/export/agedr_nn")
        >>> model.classes
        ['healthy', 'COVID-19']
    """

    def __init__(self, folder: str | PathLike[str], channel: int | str | None = None) -> None:
        super().__init__(folder, channel)
        for note in self.notes:
            warnings.warn(note, ModelWarning, stacklevel=2)

    def predict(
        self,
        paths: Paths,
        *,
        per_segment: bool = False,
        path: str = "path",
        subject: str | None = None,
        encoding: str | None = None,
    ) -> pd.DataFrame:
        """Score recordings, or the people in a table.

        Args:
            paths: An audio file or a folder of them, or a list of either; or one table.
            per_segment: Give a row to each cough or window, with its `start_s` and `end_s`.
            path: The table's column of file paths.
            subject: The table's column of subject ids, where it has no usual name.
            encoding: The table's encoding, such as "cp1251".

        Returns:
            A row for each file: `path`, `score` (the probability of the positive class),
            `prediction` and `problem`. A file with a problem has no score, and a sound unlike
            those that the model learned on is a problem. Above two classes, each also has a column
            `score_<class>`. A table gives a row for each `subject`, with the number of
            `recordings` that were scored and those that were `left_out`.

        Example:
            >>> model.predict(["new/audio/0.wav", "absent.wav"])["problem"].tolist()
            ['', 'file not found']
            >>> list(model.predict("new/audio/0.wav", per_segment=True))
            ['path', 'start_s', 'end_s', 'score', 'prediction', 'problem']
        """
        if table := lone_table(paths := as_list(paths)):
            predict = predict_segments if per_segment else predict_people
            return predict(self, table, path, subject, encoding)
        predict_files = self.segment_predictions if per_segment else self.predictions
        return pd.DataFrame(predict_files(paths))

    def embed(self, paths: Paths) -> pd.DataFrame:
        """Give each recording's place in AGEDR's latent space.

        Args:
            paths: As for `predict`.

        Returns:
            A row for each file: `path`, the latent means of its clips by block, and `problem`.

        Example:
            >>> list(model.embed("new/audio/0.wav"))[:3]
            ['path', 'beta_0', 'beta_1']
        """
        return pd.DataFrame(self.embeddings(paths))

    def features(self, path: str | PathLike[str]) -> np.ndarray:
        """Give the features that the model, or an ensemble's first member, reads from a file.

        Args:
            path: An audio file.

        Returns:
            An entry for each clip. A log-mel is in dB below its peak, shaped (bands, frames).

        Example:
            >>> model.features("new/audio/0.wav").shape[1:]
            (128, 64)
        """
        batch, (reads, run) = self.reader([(Path(path), None)]), self.members[0]
        if problem := batch.recordings[0].problem:
            raise UserError(f"{fspath(path)}: {problem}")
        return run(batch.inputs[reads], "features")

    def validate(
        self,
        table: str | PathLike[str],
        *,
        label: str | None = None,
        positive: str | bool | int | None = None,
        classes: Sequence[str] = (),
        path: str = "path",
        subject: str | None = None,
        pattern: str | None = None,
        encoding: str | None = None,
    ) -> validation.Validation:
        """Score the model on another labelled table, less the people whom it was trained on.

        Args:
            table: A table as for a study, a folder with one folder for each class, or COUGHVID's.
            label: The column of labels; by default `label`, or COUGHVID's `status`.
            positive: The table's word for the model's positive class, where that is not evident.
            classes: The labels to keep; by default all.
            path: The column of file paths.
            subject: The column of subject ids. Without one, each file counts as one person.
            pattern: The columns that the files' paths hold, such as "{label}/{subject}_*.wav".
            encoding: The table's encoding, such as "cp1251".

        Returns:
            `metrics` (a dict of figures with their intervals), the DataFrames `subjects`,
            `predictions`, `exclusions` and `per_recording`, and the list `trained_on`. `distance`
            says how far recordings lie from those of training; above 1 they get no score.

        Example:
            >>> result = model.validate("new/recordings.csv")
            >>> result.metrics["subjects"], result.trained_on
            (12, [])
        """
        word = None if positive is None else str(positive)
        data = validation.described(
            Path(table), self, label, word, classes, path, subject, encoding, pattern
        )
        return validation.validate(self, data)
