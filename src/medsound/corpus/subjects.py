"""Who each recording is of. An id that splits a person leaks, and one that joins two misleads."""

import re
from collections.abc import Sequence
from decimal import Decimal
from itertools import combinations

import pandas as pd

from medsound.corpus import words
from medsound.corpus.columns import column, says_none
from medsound.corpus.measurements import are_years, number_text
from medsound.corpus.values import (
    SPREADSHEET_ERROR,
    category_key,
    commonest_spelling,
    is_about,
    is_missing,
    sexes,
    some,
    tidy,
)
from medsound.corpus.workbook import EXACT_DIGITS
from medsound.errors import UserError

SUBJECT_COLUMNS = [
    person + suffix
    for person in ("subject", "speaker", "patient", "participant", "person", "user")
    for suffix in ("", "_id", "id")
]
TWO_PEOPLE_FROM_YEARS = 20

_PLACEHOLDERS = words.UNKNOWN | words.NOTHING | words.ANONYMOUS
_SCIENTIFIC = re.compile(r"\d[.,]\d+e\+?\d{1,2}|\de\+\d{1,2}")
_GROUPED = re.compile(r"[1-9]\d{0,2}([., ']\d{3})+")
_DAY, _YEAR = r"(0?[1-9]|[12]\d|3[01])", r"(19|20)\d\d"
_MONTH = "(jan|feb|mar|mär|mrz|apr|may|mai|jun|jul|aug|sep|oct|okt|nov|dec|dez)"
_DATE = re.compile(
    rf"({_YEAR}[-/](0?[1-9]|1[0-2])[-/]{_DAY}|{_DAY}([./]){_DAY}[./]{_YEAR})([ t]\d+:[\d:]+)?"
    rf"|{_DAY}(-|\. ?){_MONTH}(-\d+)?|{_MONTH}-\d\d"
)


def subject_column(table: pd.DataFrame, name: str | None) -> str | None:
    """The column that `data.columns.subject` names, or that has a usual name; None without one."""
    if name:
        return None if says_none(name) else name
    found = [c for c in SUBJECT_COLUMNS if c in table and (table[c] != "").any()]
    if len(found) > 1 and found[0] != "subject":
        raise UserError(f"The columns {found} could each be the subject. Set data.columns.subject.")
    return found[0] if found else None


def read_ids(cells: pd.Series, missing: Sequence[str] = ()) -> pd.Series:
    """One spelling for each id, and empty where a placeholder stands for one.

    Case does not matter and `1.0` is `1`, but `007` is not `7`. An id that a spreadsheet has
    damaged is kept, for `check_ids` to name.
    """
    texts = {cell: tidy(cell) for cell in cells.unique()}
    thousands = any(_GROUPED.fullmatch(t) and not t.endswith("000") for t in texts.values())
    # The user's code 99 is meant for other columns if the ids themselves count that far.
    numbers = {int(text) for text in texts.values() if text.isdecimal() and len(text) < 20}
    codes = {
        code
        for code in map(category_key, missing)
        if not (code.isdecimal() and any(n >= int(code) / 2 for n in numbers - {int(code)}))
    }

    def text(cell: str) -> str:
        found, key = texts[cell], category_key(cell)
        if SPREADSHEET_ERROR.fullmatch(key) and key != "#n/a":
            return found
        if is_missing(key) or key in _PLACEHOLDERS or key in codes or re.fullmatch("-(1|9+)", key):
            return ""
        if _SCIENTIFIC.fullmatch(key):
            number = Decimal(key.replace(",", "."))
            has_every_digit = len(number.as_tuple().digits) > number.adjusted() < EXACT_DIGITS
            return number_text(float(number)) if has_every_digit else found
        if thousands and _GROUPED.fullmatch(found):
            return found
        return re.sub(rf"^(\d{{1,{EXACT_DIGITS}}})[.,]0+$", r"\1", found)

    read = {cell: text(cell) for cell in texts}
    return commonest_spelling(cells, lambda cell: read[cell].casefold(), read.__getitem__)


def check_ids(ids: pd.Series) -> None:
    """Stop at ids that a spreadsheet has damaged, since different people may now share one."""
    keys = {text: text.casefold() for text in sorted(ids.unique())}
    long = [text for text in keys if text.isdecimal() and len(text) > EXACT_DIGITS]
    zeroed = len(long) > 2 and not any(text[EXACT_DIGITS:].strip("0") for text in long)
    for text, key in keys.items():
        if SPREADSHEET_ERROR.fullmatch(key):
            damage = "a spreadsheet's error and no id"
        elif _SCIENTIFIC.fullmatch(key) or re.fullmatch(r"\d{16,}[.,]0+", key):
            damage = "a long id that a spreadsheet has rounded"
        elif zeroed and text in long:
            damage = f"a long id that a spreadsheet has rounded to {EXACT_DIGITS} digits"
        elif _DATE.fullmatch(key):
            damage = "an id that a spreadsheet has turned into a date"
        else:
            continue
        raise UserError(
            f"The subject in row {ids.index[ids == text].min()} is '{text}', which looks like "
            f"{damage}, so different people may share it. Restore the ids from their source and "
            "store them as text; a letter in front keeps them safe."
        )


def check_nobody_repeats(recordings: pd.DataFrame) -> None:
    """Stop if the table's own ids contradict `data.columns.subject: none`."""
    for name in SUBJECT_COLUMNS:
        if ("table_subject" if name == "subject" else name) in recordings:
            ids = read_ids(column(recordings, name, "data.columns.subject"))
            files = recordings["subject"].groupby(ids).nunique().drop("", errors="ignore")
            if len(files) > 1 and files.max() > 1:
                raise UserError(
                    "data.columns.subject is none, which states that nobody gave two recordings, "
                    f"but '{files.idxmax()}' has {files.max()} in the column '{name}'. Set "
                    f"data.columns.subject to {name}, or rename the column if it holds no subjects."
                )


def check_people(recordings: pd.DataFrame) -> None:
    """Stop at one id that holds two people, and at two spellings of an id that hold one."""
    subjects = recordings["subject"]
    sex_columns, age_columns = _sexes(recordings), _ages(recordings)
    advice = (
        "so this id seems to stand for two people. Correct the table, or give each person an id "
        "of their own, such as with the site in front."
    )
    for cells in sex_columns:
        counts = cells.groupby(subjects).nunique()
        if counts.max() > 1:
            found = sorted(cells[subjects == counts.idxmax()].dropna().unique())
            raise UserError(
                f"The subject '{counts.idxmax()}' has two sexes ({some(found)}) in the column "
                f"'{cells.name}', {advice}"
            )
    for cells in age_columns:
        youngest, oldest = cells.groupby(subjects).min(), cells.groupby(subjects).max()
        if (oldest - youngest).max() >= TWO_PEOPLE_FROM_YEARS:
            name = (oldest - youngest).idxmax()
            raise UserError(
                f"The subject '{name}' has the ages {youngest[name]:g} and {oldest[name]:g} in "
                f"the column '{cells.name}', {advice}"
            )

    def differ(cells: pd.Series, first: str, second: str) -> bool:
        ours, theirs = (set(cells[subjects == name].dropna()) for name in (first, second))
        if cells.dtype.kind == "f":
            return min((abs(a - b) for a in ours for b in theirs), default=0) > 1
        return bool(ours and theirs) and ours.isdisjoint(theirs)

    traits = [*sex_columns, *(age_columns or [recordings["label"]])]
    for first, second in lookalikes(subjects):
        if not any(differ(cells, first, second) for cells in traits):
            raise UserError(
                f"The subjects '{first}' and '{second}' differ only in zeros or punctuation, and "
                "nothing in the table tells them apart. If they are one person, spell the id in "
                "one way. If they are two, give one of them another id."
            )


def _sexes(recordings: pd.DataFrame) -> list[pd.Series]:
    """Each column of sexes, with NaN for whatever is not one of the two main ones."""
    found = []
    for name in recordings:
        if is_about(name, words.SEX_NAMES):
            cells = recordings[name]
            keys = cells.map(category_key)
            counts = keys[~keys.isin(["", *words.OTHER_SEXES])].value_counts().sort_index()
            known = sexes(set(counts.index), name)
            main = list(known) if len(known) > 1 else counts.nlargest(2).index
            found.append(cells.where(keys.isin(main)))
    return found


def _ages(recordings: pd.DataFrame) -> list[pd.Series]:
    """Each column of ages in years, with NaN where there is no number."""
    names = [name for name in recordings if is_about(name, words.AGE_NAMES)]
    columns = [pd.to_numeric(recordings[name], errors="coerce").astype(float) for name in names]
    return [ages for ages in columns if ages.notna().any() and are_years(ages.dropna().unique())]


def lookalikes(subjects: pd.Series) -> list[tuple[str, str]]:
    """Pairs of ids such as `007` and `7`, or `P-1` and `p01`."""
    groups: dict[tuple[str, ...], list[str]] = {}
    for name in sorted(subjects.unique()):
        plain = re.sub(r"\D", "", name) if _GROUPED.fullmatch(name) else name.casefold()
        parts = tuple(part.lstrip("0") for part in re.findall(r"\d+|[^\W\d_]+", plain))
        groups.setdefault(parts, []).append(name)
    return [pair for names in groups.values() for pair in combinations(names, 2)]
