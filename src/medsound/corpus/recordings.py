"""The table of recordings that every source is brought to, and the filtering that they share."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from medsound.corpus.values import categories, category_key, column_key
from medsound.errors import UserError

# A user's column with one of these names is kept as `table_<name>`.
RESERVED = ("recording", "file", "subject", "label", "fold", "segment")
NEGATIVE_WORDS = {"0", "false", "no", "n", "-", "neg", "negative", "healthy", "control", "normal"}


def column(table: pd.DataFrame, name: str, param: str) -> pd.Series:
    """The column of the user's table that `param` names."""
    key = column_key(name)
    for candidate in (f"table_{key}", key):
        if candidate in table:
            return table[candidate].rename(name)
    known = dict.fromkeys(c.removeprefix("table_") for c in table.columns)
    raise UserError(
        f"{param} names the column '{name}', which the table lacks. It has: {', '.join(known)}."
    )


@dataclass
class Selection:
    """Recordings on their way through the filter; each one that is dropped gets a reason."""

    recordings: pd.DataFrame
    has_subjects: bool
    exclusions: list[pd.DataFrame] = field(default_factory=list)
    steps: dict[str, dict[str, Any]] = field(default_factory=dict)
    expert_rows: pd.DataFrame | None = None

    @classmethod
    def of(cls, table: pd.DataFrame, *, has_subjects: bool, **ours: pd.Series) -> "Selection":
        """Put our columns (`recording`, `subject`, `label`, ...) before those of the table."""
        theirs = table.rename(columns={name: f"table_{name}" for name in RESERVED})
        ours["label"] = categories(ours["label"])
        selection = cls(pd.concat([pd.DataFrame(ours), theirs], axis=1), has_subjects)
        selection.steps["rows"] = {"recordings": len(table)}
        return selection

    def keep(self, step: str, kept: pd.Series, reason: str) -> None:
        dropped = self.recordings.loc[~kept, ["recording"]]
        self.exclusions.append(dropped.assign(reason=reason, detail=""))
        self.recordings = self.recordings[kept]
        self.steps[step] = count_by_class(self.recordings)

    def keep_classes(self, classes: list[str]) -> None:
        """Keep the recordings that have a label and, if `classes` names any, one of those."""
        self.keep("labelled", self.recordings["label"] != "", "no label")
        if classes:
            labels = self.recordings["label"]
            wanted = [find_class(name, list(labels.unique()), "data.classes") for name in classes]
            self.keep("in_classes", labels.isin(wanted), "label not in data.classes")

    def excluded(self) -> pd.DataFrame:
        return pd.concat(self.exclusions).sort_index()


def count_by_class(recordings: pd.DataFrame) -> dict[str, Any]:
    counts = Counter(recordings["label"])
    counts.pop("", None)
    return {"recordings": len(recordings), "per_class": dict(sorted(counts.items()))}


def find_class(name: str, classes: list[str], param: str) -> str:
    """The table's own spelling of the class that a param names."""
    for candidate in classes:
        if category_key(candidate) == category_key(name):
            return candidate
    raise UserError(f"{param} is '{name}', but the labels are: {_some(classes)}.")


def order_classes(labels: pd.Series, positive: str | None) -> list[str]:
    """The classes in a fixed order, with the positive one last."""
    classes = sorted(labels.unique(), key=category_key)
    if len(classes) < 2:
        raise UserError(
            f"A study needs two or more classes, but the labels that remain are: {_some(classes)}. "
            "Check data.columns.label and the filter params."
        )
    if len(classes) > max(20, len(labels) // 2):
        raise UserError(
            f"The label column holds {len(classes)} different values ({_some(classes)}). "
            "Check data.columns.label, or choose some with data.classes."
        )
    if positive is None:
        candidates = [name for name in classes if category_key(name) not in NEGATIVE_WORDS]
        if not candidates or (len(classes) == 2 and len(candidates) == 2):
            raise UserError(f"Set data.positive to the label that means ill: {_some(classes)}.")
        positive = candidates[0]
    positive = find_class(positive, classes, "data.positive")
    return [*(name for name in classes if name != positive), positive]


def _some(classes: list[str]) -> str:
    return ", ".join(f"'{name}'" for name in classes[:10]) or "none"
