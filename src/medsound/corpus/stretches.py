"""Rows that stand for a stretch of their file, from a start to an end."""

import math
import re

import pandas as pd

from medsound.config.schema import Columns
from medsound.corpus.columns import column, says_none
from medsound.corpus.measurements import doubtful_comma, number_text, quantity
from medsound.corpus.values import name_words, tidy, without_missing
from medsound.errors import UserError

Span = tuple[float, float]

NAMES = {"start": {"start", "begin", "onset"}, "end": {"end", "stop", "offset"}}
SECONDS_PER_UNIT = {
    **dict.fromkeys(["s", "sec", "secs", "second", "seconds"], 1.0),
    **dict.fromkeys(["ms", "msec", "milliseconds"], 0.001),
    **dict.fromkeys(["min", "mins", "minutes"], 60.0),
}
COUNTED_UNITS = {"sample", "samples", "frame", "frames"}
LONGEST_FILE_S = 1800
LONG_STRETCH_S = 100  # A bare number of this size is as likely to be in milliseconds.

_FILLERS = {"time", "t", "in", "segment", "clip", "event", *SECONDS_PER_UNIT, *COUNTED_UNITS}
_WITH_COLONS = re.compile(r"(?:(\d+):)?(\d+):([0-5]\d(?:[.,]\d+)?)")
_TIME_OF_DAY = re.compile(r"(0?[6-9]|1\d|2[0-3]):\d\d")
_OR_NONE = "If the rows are whole files, set data.columns.start to none."


def read_stretches(table: pd.DataFrame, files: pd.Series, columns: Columns) -> pd.DataFrame:
    """`start` and `end` of each row as plain seconds, and empty where the row is a whole file.

    The result's `attrs["columns"]` names the columns of `table` that they were read from.
    """
    whole_files = pd.DataFrame("", table.index, ["start", "end"], dtype=str)
    if says_none(columns.start) or says_none(columns.end):
        return whole_files
    named = bool(columns.start or columns.end)
    starts, ends = _cells(table, "start", columns.start), _cells(table, "end", columns.end)
    # A file that is listed with several starts is surely cut into stretches.
    sure = named or any(
        cells is not None and cells.groupby(files).nunique().max() > 1 for cells in (starts, ends)
    )
    if starts is None or ends is None:
        if sure:
            raise UserError(
                "The rows seem to be stretches of their files, which need both a start and an end. "
                f"Name the two columns in data.columns.start and data.columns.end. {_OR_NONE}"
            )
        return whole_files
    timed = (starts != "") | (ends != "")
    starts, ends = starts[timed].replace("", "0"), ends[timed]
    times = pd.DataFrame({"start": _seconds(starts), "end": _seconds(ends)})
    if times.empty or not (sure or _could_be_stretches(starts, times)):
        return whole_files
    _check(starts, ends, times)
    _check_units(starts, ends, times, named=named, sure=sure)
    stretches = times.map(number_text).reindex(table.index, fill_value="").astype(str)
    stretches.attrs["columns"] = [starts.name, ends.name]
    return stretches


def spans(recordings: pd.DataFrame) -> list[Span | None]:
    """The start and end of each recording in seconds, or None for a whole file."""
    pairs = zip(recordings["start"].tolist(), recordings["end"].tolist(), strict=True)
    return [(float(start), float(end)) if end else None for start, end in pairs]


def overlapping(recordings: pd.DataFrame, files: pd.Series) -> pd.Series:
    """A name for each recording that it shares with every stretch of its file that overlaps it."""
    bounds = [span or (0, math.inf) for span in spans(recordings)]
    names, reached, name, previous = {}, 0.0, "", None
    for file, (start, end), row in sorted(zip(files, bounds, recordings.index, strict=True)):
        if file != previous or start >= reached - 1e-3:  # Rounded times can cross by a little.
            name, reached, previous = f"{file} {start}", end, file
        names[row], reached = name, max(reached, end)
    return pd.Series(names).reindex(recordings.index)


def _cells(table: pd.DataFrame, side: str, name: str | None) -> pd.Series | None:
    """The column `name`, or else the one whose name means this `side`: start or end."""
    usual = [c for c in table if "".join(sorted(set(name_words(c)) - _FILLERS)) in NAMES[side]]
    if not name and not usual:
        return None
    # Of `start_time` and `start_s`, the one that holds numbers is about the audio.
    readable = [c for c in usual if _seconds(table[c]).min() < LONGEST_FILE_S]
    if not name and len(readable) > 1 and side not in readable:
        raise UserError(
            f"The columns {readable} could each be the {side}. Set data.columns.{side}."
        )
    name = name or (side if side in readable else [*readable, *usual][0])
    return without_missing(column(table, name, f"data.columns.{side}"))


def _unit(cells: pd.Series) -> str:
    """The unit that the column's name gives, if any."""
    units = [w for w in name_words(str(cells.name)) if w in {*SECONDS_PER_UNIT, *COUNTED_UNITS}]
    return units[-1] if units else ""


def _seconds(cells: pd.Series) -> pd.Series:
    """Each cell in seconds, or NaN if it holds no time."""
    bare = SECONDS_PER_UNIT.get(_unit(cells), 1.0)

    def read(cell: str) -> float:
        if found := _WITH_COLONS.fullmatch(tidy(cell)):
            hours, minutes, seconds = (float(part.replace(",", ".")) for part in found.groups("0"))
            return 3600 * hours + 60 * minutes + seconds
        value, unit = quantity(cell) or (math.nan, "")
        return value * (SECONDS_PER_UNIT.get(unit, math.nan) if unit else bare)

    return cells.map({cell: round(read(cell), 6) for cell in cells.unique()}).astype(float)


def _could_be_stretches(starts: pd.Series, times: pd.DataFrame) -> bool:
    """False for dates, years, times of day and other things that merely have a start and an end."""
    if (times["start"] < times["end"]).mean() <= 0.5:
        return False
    times_of_day = all(_TIME_OF_DAY.fullmatch(cell) for cell in starts.unique())
    return bool(_unit(starts)) or not (times_of_day or times["start"].min() >= LONGEST_FILE_S)


def _check(starts: pd.Series, ends: pd.Series, times: pd.DataFrame) -> None:
    wrong = ~((times["start"] >= 0) & (times["start"] < times["end"]))
    if wrong.any():
        row = times.index[wrong].min()
        raise UserError(
            f"Row {row} runs from '{starts[row]}' to '{ends[row]}' in the columns '{starts.name}' "
            f"and '{ends.name}'. A stretch needs a start and a later end, in seconds from the "
            f"beginning of its file, such as 83.5 or 1:23.5. {_OR_NONE}"
        )


def _check_units(
    starts: pd.Series, ends: pd.Series, times: pd.DataFrame, *, named: bool, sure: bool
) -> None:
    cells, units = sorted({*starts, *ends} - {"0"}), {_unit(starts), _unit(ends)}
    bare = not any(units) and any(re.fullmatch(r"[\d.,]+", cell) for cell in cells)
    whole = bool((times % 1 == 0).all(axis=None))
    beyond = times["end"].max() > LONGEST_FILE_S
    long = (times["end"] - times["start"]).median() >= LONG_STRETCH_S
    colons = all(":" in cell for cell in cells)
    doubts = {
        "count samples or frames, whose length the table does not give": units & COUNTED_UNITS,
        "may be in seconds, milliseconds or samples": bare and (beyond or (long and not named)),
        "have commas that may mark decimals or thousands": doubtful_comma(cells)
        and not any(SECONDS_PER_UNIT.get(unit) == 1 for unit in units),
        "may be times of day": colons
        and whole
        and not any(units)
        and (beyond or (not named and all(map(_TIME_OF_DAY.fullmatch, cells)))),
        "may be about something other than the audio": (bare or colons)
        and whole
        and not (sure or any(units))
        and times["start"].min() > (60 if colons else 0),
    }
    for doubt, holds in doubts.items():
        if holds:
            raise UserError(
                f"The columns '{starts.name}' and '{ends.name}' ('{ends.iloc[0]}') {doubt}. "
                "If they mark stretches of the files, give them in seconds as start_s and end_s, "
                f"or in milliseconds as start_ms and end_ms. {_OR_NONE}"
            )
