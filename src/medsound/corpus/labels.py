"""The classes of a study, and which of them is the positive one."""

from collections.abc import Collection

import pandas as pd

from medsound.corpus import words
from medsound.corpus.kinds import FEW_CODES
from medsound.corpus.measurements import quantity
from medsound.corpus.values import categories, category_key, some
from medsound.errors import UserError

MANY_CLASSES = 20


def find_class(name: str, classes: Collection[str], param: str) -> str:
    """The table's own spelling of the class that a param names."""
    key = category_key(name)
    synonyms = next((group for group in (words.YES, words.NO) if key in group), {key})
    for keys in ({key}, synonyms):
        found = [candidate for candidate in classes if category_key(candidate) in keys]
        if len(found) == 1 and (keys == {key} or len(classes) == 2):
            return found[0]
    raise UserError(f"{param} is '{name}', but the labels are: {some(sorted(classes))}.")


def renamed(labels: pd.Series, names: dict[str, str]) -> pd.Series:
    """The labels under the names that `data.labels` gives them. Those with one name are merged."""
    if not names:
        return labels
    found = set(labels.unique()) - {""}
    new = {find_class(old, found, "A key of data.labels"): name for old, name in names.items()}
    return categories(labels.map(lambda label: new.get(label, label)))


def order_classes(labels: pd.Series, positive: str | None) -> list[str]:
    """The classes in a fixed order, with the positive one last."""
    classes = sorted(labels.unique(), key=category_key)
    if len(classes) < 2:
        raise UserError(
            f"A study needs two or more classes, but the labels that remain are: {some(classes)}. "
            "Check data.columns.label and the filter params."
        )
    if _are_measurements(classes, positive):
        raise UserError(
            f"The label column holds {len(classes)} different numbers ({some(classes)}), but "
            "medsound tells classes apart and predicts no measurement. Add a column that groups "
            "the numbers into classes, and name it in data.columns.label."
        )
    if len(classes) > max(MANY_CLASSES, len(labels) // 2):
        raise UserError(
            f"The label column holds {len(classes)} different values ({some(classes)}). "
            "Check data.columns.label, or choose some with data.classes."
        )
    if (positive := positive or _evident_positive(classes)) is None:
        raise UserError(f"Set data.positive to the label that means ill: {some(classes)}.")
    positive = find_class(positive, classes, "data.positive")
    return [*(name for name in classes if name != positive), positive]


def means_well(label: str) -> bool:
    return category_key(label) in words.WELL


def _evident_positive(classes: list[str]) -> str | None:
    """The only class that does not mean well, or else the only one that means ill."""
    unwell = [name for name in classes if not means_well(name)]
    if len(unwell) == 1:
        return None if category_key(unwell[0]) in words.UNKNOWN else unwell[0]
    ill = [name for name in unwell if category_key(name) in words.ILL]
    return ill[0] if len(ill) == 1 else None


def _are_measurements(classes: list[str], positive: str | None) -> bool:
    """Whether too many labels are numbers. With a `positive` one, more whole numbers may be."""
    found = [number for number in map(quantity, classes) if number and not number.unit]
    whole = all(number.value.is_integer() for number in found)
    return len(found) > (MANY_CLASSES if whole and positive else FEW_CODES)
