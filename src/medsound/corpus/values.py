"""What the cells of a table mean as names and categories, in the ways that people type them."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable

import pandas as pd

from medsound.corpus import words

_INVISIBLE = re.compile("[\0\u00ad\u200b\u200e\u200f\u2060\ufeff]")
# `#REF!`, `#NAME?` and `#N/A` in any language, LibreOffice's `Err:502`, and `###`.
SPREADSHEET_ERROR = re.compile(r"#\S+[!?]|#\w/\w|#nv|#getting_data|#{2,}|err:\d{3}")
_DASHES_AND_DOTS = re.compile(r"[-\u2010-\u2015\u2212._?*/ ]+")


def tidy(text: str) -> str:
    """The text without invisible characters, and with single, plain spaces."""
    return " ".join(_INVISIBLE.sub("", unicodedata.normalize("NFKC", text)).split())


def column_key(name: str) -> str:
    """`Subject ID`, `subject-id` and `subject_id` name one column."""
    return re.sub(r"[ _-]+", "_", tidy(name).casefold())


def name_words(name: str) -> list[str]:
    """The words of a column's name: `Age (years)` has `age` and `years`."""
    return re.findall(r"[^\W\d_]+", column_key(name))


def is_about(name: str, topic: frozenset[str]) -> bool:
    """Whether a column's name is one of the words in `topic`, such as `Patient age (years)`."""
    rest = set(name_words(name)) - words.FILLERS
    return bool(rest) and rest <= topic


def category_key(text: str) -> str:
    """Equal for spellings of one category: `Healthy.` and `healthy`, `1.0` and `1`."""
    key = tidy(text).casefold().removesuffix(".").replace("\u2212", "-")
    return re.sub(r"^(-?\d+)[.,]0{1,2}$", r"\1", key)


def is_missing(key: str) -> bool:
    """Whether a `category_key` stands for no value, in whatever column."""
    return key in words.MISSING or any(
        pattern.fullmatch(key) for pattern in (SPREADSHEET_ERROR, _DASHES_AND_DOTS)
    )


def without_missing(cells: pd.Series, codes: Iterable[str] = ()) -> pd.Series:
    """The cells, with every missing value and every one of `codes` made empty."""
    keys = {cell: category_key(cell) for cell in cells.unique()}
    coded = set(map(category_key, codes))
    answers = {"-"} if "+" in keys.values() else set()  # Beside a plus, a minus is a result.
    gone = [cell for cell, key in keys.items() if key in coded or is_missing(key)]
    return cells.mask(cells.isin([cell for cell in gone if keys[cell] not in answers]), "")


def categories(cells: pd.Series, codes: Iterable[str] = ()) -> pd.Series:
    """Each cell in the commonest spelling of its category; missing values become empty.

    `M` and `male` are one category, and so are `yes`, `Y` and `TRUE`.
    """
    cells = without_missing(cells, codes)
    keys = {cell: category_key(cell) for cell in cells.unique()}
    found = set(keys.values()) - {""}
    meanings = sexes(found, str(cells.name)) or _answers(found)
    return commonest_spelling(
        cells,
        key=lambda cell: meanings.get(keys[cell], keys[cell]),
        text=lambda cell: keys[cell] if keys[cell].isdigit() else tidy(cell),
    )


def commonest_spelling(
    cells: pd.Series, key: Callable[[str], str], text: Callable[[str], str]
) -> pd.Series:
    """All cells with one `key` get the `text` of the commonest of them, in any order of rows."""
    spellings, result = {"": ""}, {}
    for cell, _ in sorted(Counter(cells.tolist()).items(), key=lambda i: i[::-1], reverse=True):
        result[cell] = spellings.setdefault(key(cell), text(cell))
    return cells.map(result).astype(str)


def sexes(keys: set[str], name: str) -> dict[str, str]:
    """`male` or `female` for each key that means it, if the column's name or words show sexes."""
    meanings = dict.fromkeys(keys & words.MALE, "male")
    meanings |= dict.fromkeys(keys & words.FEMALE, "female")
    if "m" in keys and keys & {"h", "hombre", "homem"} and not keys & {"f", "w"}:
        meanings["m"] = "female"  # It is the first letter of `mujer` and `mulher`.
    named = words.SEX_NAMES.intersection(name_words(name))
    shown = any(len(key) > 1 for key in meanings) and keys <= {*meanings, *words.OTHER_SEXES}
    return meanings if named or shown else {}


def _answers(keys: set[str]) -> dict[str, str]:
    """`yes` or `no` for each key that means it. A lone letter or digit needs the column's help."""
    meanings = dict.fromkeys(keys & words.YES, "yes") | dict.fromkeys(keys & words.NO, "no")
    if len(meanings) == len(keys) and len(set(meanings.values())) == 2:
        return meanings
    spelled = {meaning for key, meaning in meanings.items() if len(key) > 1}
    return {
        key: meaning
        for key, meaning in meanings.items()
        if meaning in spelled and (len(key) > 1 or key in "yn")
    }


def some(values: Iterable[str]) -> str:
    """The first few values in quotes, for a message."""
    return ", ".join(f"'{value}'" for value in list(values)[:10]) or "none"
