"""The table of recordings that every source is brought to, and the filtering that they share."""

import posixpath
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from medsound.config.schema import Data
from medsound.corpus import subjects
from medsound.corpus.columns import RESERVED, column, own_name, says_none, stored_name
from medsound.corpus.details import spread_details
from medsound.corpus.kinds import Kind, type_column
from medsound.corpus.labels import find_class, order_classes, renamed
from medsound.corpus.privacy import MIN_SUBJECTS
from medsound.corpus.scores import read_scores, score_columns
from medsound.corpus.spreadsheet import numbered_repeats
from medsound.corpus.values import categories, column_key

UNNAMED_LABELS = "(other)"  # A rare label could identify someone, and metrics go into git.


def in_fixed_order(table: pd.DataFrame, key_column: str) -> pd.DataFrame:
    """The rows sorted by their content, so that their order in the file changes no result."""
    key = column_key(key_column)
    return table.sort_values([key, *sorted(set(table.columns) - {key})])


@dataclass
class Selection:
    """Recordings on their way through the filter; each one that is dropped gets a reason.

    Their index is the number of their row in the user's table. With a folder or several tables, it
    is text that says where the row is from.
    """

    recordings: pd.DataFrame
    roles: dict[str, str]  # The user's column behind each of ours, such as `subject`.
    listed: pd.DataFrame  # Our own columns of every row, whether it is kept or not.
    exclusions: list[pd.DataFrame] = field(default_factory=list)
    steps: dict[str, pd.DataFrame] = field(default_factory=dict)  # Who was left after each.
    kinds: dict[str, Kind] = field(default_factory=dict)
    problems: dict[str, str] = field(default_factory=dict)  # Why a column cannot be used.
    scores: list[str] = field(default_factory=list)  # The columns of `data.columns.score`.
    expert_rows: pd.DataFrame | None = None
    origin: str = "The table lists"  # It begins the sentence that counts the recordings.
    notes: list[str] = field(default_factory=list)  # What the user should know, but stops nothing.

    @classmethod
    def of(
        cls, table: pd.DataFrame, data: Data, files: pd.Series, times: pd.DataFrame | None = None
    ) -> "Selection":
        """Put our columns before those of the table. `times` has the rows' `start` and `end`."""
        missing = data.missing or []
        roles = {"file": str(files.name), "label": data.columns.label}
        # Without ids, each file stands for one person, however many stretches it has.
        people = files.map(lambda file: file and posixpath.normpath(file.replace("\\", "/")))
        if name := subjects.subject_column(table, data.columns.subject):
            roles["subject"] = name
            people = subjects.read_ids(column(table, name, "data.columns.subject"), missing)
            table = spread_details(table, people, files != "")
        if times is None:
            times = pd.DataFrame(columns=["start", "end"], dtype=str)
        times = times.reindex(table.index, fill_value="")
        labels = categories(column(table, data.columns.label, "data.columns.label"), missing)
        ours = {
            "recording": _recording_ids(files, times),
            "subject": people,
            "label": renamed(labels, data.labels or {}),
            "file": files,
            **dict(times.items()),
        }
        theirs = table.rename(columns={name: f"table_{name}" for name in RESERVED})
        theirs = theirs.set_axis(numbered_repeats(theirs.columns), axis=1)
        listed = pd.DataFrame(ours)
        return cls(pd.concat([listed, theirs], axis=1), roles, listed)

    @property
    def rows(self) -> int:
        return len(self.listed)

    @property
    def has_subjects(self) -> bool:
        return "subject" in self.roles

    def keep(self, step: str, kept: pd.Series, reason: str | pd.Series) -> None:
        """Drop the rows that are not `kept`, for one reason or with one for each row."""
        kept = kept[self.recordings.index]
        dropped = self.recordings.loc[~kept, ["recording"]]
        why = reason if isinstance(reason, str) else reason[dropped.index]
        self.exclusions.append(dropped.assign(reason=why, detail=""))
        self.recordings = self.recordings[kept]
        self.steps[step] = self.recordings[["label", "subject"]]

    def keep_classes(self, classes: list[str]) -> None:
        """Keep the recordings that have a label and, if `classes` names any, one of those."""
        self.keep("labelled", self.recordings["label"] != "", "no label")
        if classes:
            labels = self.recordings["label"]
            wanted = [find_class(name, list(labels.unique()), "data.classes") for name in classes]
            self.keep("in_classes", labels.isin(wanted), "label not in data.classes")

    def finish(self, data: Data, as_written: Collection[str]) -> None:
        """Type the columns of the recordings that are left, and check who they are of.

        The columns in `as_written` are categories already, and keep their text.
        """
        if self.has_subjects:
            self.keep("with_subject", self.recordings["subject"] != "", "no subject")
            subjects.check_ids(self.recordings["subject"])
        elif says_none(data.columns.subject):
            subjects.check_nobody_repeats(self.recordings)

        table = self.recordings
        stated = {
            stored_name(table.columns, name, "data.types"): kind
            for name, kind in (data.types or {}).items()
        }
        for role in ("site", "sound"):
            if (name := getattr(data.columns, role)) and not says_none(name):
                stated[stored_name(table.columns, name, f"data.columns.{role}")] = "category"
        if data.columns.score:
            classes = order_classes(table["label"], data.positive)
            self.scores = score_columns(table.columns, data.columns.score, classes)
        cells = {name: read_scores(table[name], data.missing or []) for name in self.scores}
        for name in table.columns.drop([*RESERVED, *self.scores], errors="ignore"):
            self.kinds[name] = "category"
            if own_name(name) not in as_written or name in stated:
                typed = type_column(
                    table[name].rename(own_name(name)),
                    table["subject"],
                    stated.get(name),
                    data.missing or [],
                )
                cells[name], self.kinds[name] = typed.cells, typed.kind
                if typed.problem:
                    self.problems[name] = typed.problem
        self.recordings = table.assign(**cells)
        if self.has_subjects:
            subjects.check_people(self.recordings)

    def excluded(self) -> pd.DataFrame:
        """The dropped rows with their reasons, in the table's order."""
        return pd.concat(self.exclusions).sort_index()

    def step_counts(self) -> dict[str, dict[str, Any]]:
        """The recordings left after each step, without naming a rare label that was dropped."""
        counts = {"rows": {"recordings": self.rows}}
        for step, left in self.steps.items():
            people = left[left["subject"] != ""].groupby("label")["subject"].nunique()
            named = ["", *self.recordings["label"].unique()]
            named += list(people.index[people >= MIN_SUBJECTS])
            labels = left["label"].where(left["label"].isin(named), UNNAMED_LABELS)
            counts[step] = count_by_class(left.assign(label=labels))
        return counts


def count_by_class(recordings: pd.DataFrame) -> dict[str, Any]:
    counts = Counter(recordings["label"].tolist())
    counts.pop("", None)
    return {"recordings": len(recordings), "per_class": dict(sorted(counts.items()))}


def _recording_ids(files: pd.Series, times: pd.DataFrame) -> pd.Series:
    """A unique name for each row: its path and any stretch, or its number if it has no path."""
    names = [
        f"(row {row})" if not file else f"{file} ({start} to {end} s)" if end else file
        for row, file, start, end in zip(
            files.index, files.tolist(), times["start"].tolist(), times["end"].tolist(), strict=True
        )
    ]
    return pd.Series(numbered_repeats(names), files.index, dtype=str)
