"""A folder, or one table or several, brought to one table with a row for each recording."""

import os
import posixpath
import re
from dataclasses import dataclass, field

import pandas as pd

from medsound.config.schema import Header
from medsound.corpus.columns import column, says_none
from medsound.corpus.joining import add_columns, join_subjects
from medsound.corpus.layout import WFDB_SUFFIXES, audio_paths, is_audio
from medsound.corpus.listing import Listing, Tables
from medsound.corpus.patterns import PathPattern
from medsound.corpus.search import Search
from medsound.corpus.spreadsheet import read_spreadsheet
from medsound.corpus.subjects import SUBJECT_COLUMNS, subject_column
from medsound.corpus.values import column_key, some, without_missing
from medsound.errors import UserError

NO_MATCH = "does not match data.pattern"
NOT_AUDIO = "not an audio file"
WFDB = "a WFDB record, to be converted to WAV"
NO_RECORDING = "in a joined table, but has no recording"
NOT_JOINED = "no label, since a joined table lacks the subject"


@dataclass
class Assembled:
    """The one table. Its index has row numbers for a lone table, and else says where a row is."""

    table: pd.DataFrame
    reasons: dict[str, str] = field(default_factory=dict)  # Why a row cannot be a recording.
    notes: list[str] = field(default_factory=list)


def assemble(listing: Listing) -> Assembled:
    data = listing.data
    key = column_key(data.columns.path)
    if listing.tables:
        whole = _from_tables(listing, key)
    elif data.wide:
        raise UserError("data.wide names columns, but data.tables names no table in the folder.")
    else:
        joined = {name for tables in listing.joined for name in tables}
        files = [file for file in listing.files if file not in joined]
        whole = Assembled(pd.DataFrame({key: files}, files, dtype=str))
    if data.pattern or not listing.tables:
        _read_paths(whole, listing, key)
    for tables in listing.joined:
        _join(whole, listing, tables)
    return whole


def _from_tables(listing: Listing, key: str) -> Assembled:
    data = listing.data
    tables = _read(listing, listing.tables, data.wide or [data.columns.path], data.header)
    if data.wide:
        tables = {name: _lengthened(table, listing, key) for name, table in tables.items()}
    notes = []
    if listing.is_folder or data.audio:
        paths = {name: column(t, key, "data.columns.path").tolist() for name, t in tables.items()}
        found = _searched(listing, paths) if data.audio else _beside_tables(listing, paths)
        tables = {name: table.assign(**{key: found[name]}) for name, table in tables.items()}
        listed = {file for files in found.values() for file in files}
        pairs = (pair for name in paths for pair in zip(paths[name], found[name], strict=True))
        known = set(listing.audio_files)
        if moved := min(
            ((old, new) for old, new in pairs if new in known and new != old), default=None
        ):
            notes.append(f"A path such as '{moved[0]}' is found as '{moved[1]}'.")
        if spare := [f for f in listing.audio_files if is_audio(f) and f not in listed]:
            notes.append(f"Audio files that no row names: {len(spare):,}, such as '{spare[0]}'.")
    if not (listing.is_folder or data.wide or data.join or data.pattern):
        return Assembled(tables[listing.location.name], notes=notes)
    table = _stacked(tables)
    for name in table:
        if lacking := [source for source, part in tables.items() if name not in part]:
            notes.append(f"The column '{name}' is absent from {some(lacking)}.")
    return Assembled(table, notes=notes)


def _read(
    listing: Listing, tables: Tables, keys: list[str], header: Header | None
) -> dict[str, pd.DataFrame]:
    """Each table, with the columns that its own path holds."""
    read = {}
    for name, held in tables.items():
        names = header.get(posixpath.basename(name)) if isinstance(header, dict) else header
        table = read_spreadsheet(listing.folder / name, keys, listing.data.encoding, names, name)
        extra = pd.DataFrame({column_key(c): v for c, v in held.items()}, table.index, dtype=str)
        read[name] = add_columns(table, extra, f"the path {name}")
    return read


def _stacked(tables: dict[str, pd.DataFrame]) -> pd.DataFrame:
    named = [t.set_axis([f"{row} of {name}" for row in t.index]) for name, t in tables.items()]
    return pd.concat(named).fillna("").astype(str)


def _lengthened(table: pd.DataFrame, listing: Listing, key: str) -> pd.DataFrame:
    """A row for each filled cell of the `data.wide` columns. A row with none stays, once."""
    columns = listing.data.columns
    if says_none(columns.subject):
        raise UserError(
            "A row of a wide table holds several recordings of one person, so "
            "data.columns.subject cannot be none. Name a column of ids there."
        )
    sound = "sound" if not columns.sound or says_none(columns.sound) else column_key(columns.sound)
    cells = {
        column_key(name): without_missing(column(table, name, "data.wide"))
        for name in listing.data.wide or []
    }
    rest = table.drop(columns=list(cells))
    if taken := [name for name in (key, sound) if name in rest]:
        raise UserError(f"data.wide makes a column '{taken[0]}', but the table has one. Rename it.")
    parts = [rest[(pd.DataFrame(cells) == "").all(axis=1)].assign(**{key: "", sound: ""})]
    for name, files in cells.items():
        part = rest.assign(**{key: files, sound: name})[files != ""]
        parts.append(part.set_axis([f"{row} ({name})" for row in part.index]))
    return pd.concat(parts)


def _searched(listing: Listing, paths: dict[str, list[str]]) -> dict[str, list[str]]:
    """Each path as it is found under `data.audio`, or as listed if it is not."""
    found = Search(listing.audio_files).find(paths)

    def lost(table: str, path: str) -> str:
        # The table's name in front keeps the path from leading to another table's file.
        return posixpath.join(table, path) if path and len(paths) > 1 else path

    return {
        table: [found[table].get(path) or lost(table, path) for path in listed]
        for table, listed in paths.items()
    }


def _beside_tables(listing: Listing, paths: dict[str, list[str]]) -> dict[str, list[str]]:
    """Each path, which starts from its own table's folder, as one from the data's folder."""
    known, top = set(listing.files), f"{listing.folder}/"

    def path_from_top(table: str, path: str, found: str) -> str:
        if (file := os.path.normpath(found.removeprefix(top))) in known:
            return file
        return path and posixpath.join(posixpath.dirname(table), path.replace("\\", "/"))

    result = {}
    for table, listed in paths.items():
        found = audio_paths(listing.folder / table, "table", listed)
        result[table] = [path_from_top(table, *pair) for pair in zip(listed, found, strict=True)]
    return result


def _read_paths(whole: Assembled, listing: Listing, key: str) -> None:
    """Add the columns that `data.pattern` finds in the paths, or else the class folders' names."""
    text = listing.data.pattern or f"{{{listing.data.columns.label}}}/**/*"
    has_suffix = bool(re.search(r"\.\w+$", text))
    pattern = PathPattern(text.removesuffix(".*"), "data.pattern")
    paths, rows = whole.table[key], {}
    for row, path in zip(paths.index.tolist(), paths.tolist(), strict=True):
        could_be_audio = is_audio(path) or bool(listing.tables)
        name = posixpath.splitext(path)[0] if is_audio(path) and not has_suffix else path
        if path.lower().endswith(WFDB_SUFFIXES):
            whole.reasons[row] = WFDB
        elif (has_suffix or could_be_audio) and (
            read := pattern.read(name.replace("\\", "/"))
        ) is not None:
            rows[row] = read
        elif path:
            whole.reasons[row] = NO_MATCH if could_be_audio else NOT_AUDIO
    if not rows:
        raise UserError(_why_nothing_matches(whole, listing, key))
    held = pd.DataFrame(list(rows.values()), list(rows), pattern.columns, dtype=str)
    held = held.rename(columns=column_key).reindex(paths.index, fill_value="")
    whole.table = add_columns(whole.table, held, "data.pattern")


def _why_nothing_matches(whole: Assembled, listing: Listing, key: str) -> str:
    unmatched = [row for row, reason in whole.reasons.items() if reason == NO_MATCH]
    if not unmatched:
        if WFDB in whole.reasons.values():
            return "The recordings are WFDB records (.hea and .dat). Convert them to WAV first."
        return f"There is no audio file in {listing.folder}. Check data.path."
    example = whole.table[key][unmatched[0]]
    if listing.data.pattern:
        return f"No path matches data.pattern ('{listing.data.pattern}'). One is '{example}'."
    return (
        f"The audio files, such as '{example}', are not in a folder for each class. Say what "
        f"their names hold in data.pattern.{tables_hint(listing)}"
    )


def tables_hint(listing: Listing) -> str:
    """A sentence on the tables in a folder that is read without any, if it has some."""
    if listing.tables or listing.joined or not (nearby := listing.tables_nearby()):
        return ""
    return f" If tables list the recordings, name them in data.tables: {some(nearby)}."


def _join(whole: Assembled, listing: Listing, tables: Tables) -> None:
    """Give each recording its subject's row of `tables`, and account for all that do not meet."""
    data, source = listing.data, ", ".join(tables)
    if not (name := subject_column(whole.table, data.columns.subject)):
        raise UserError(
            "data.join joins by subject, but the recordings have none. Name their column in "
            "data.columns.subject, or put {subject} in data.pattern."
        )
    ids = column(whole.table, name, "data.columns.subject").drop(list(whole.reasons))
    keys = [column_key(name), *SUBJECT_COLUMNS, "id"]
    header = data.header if isinstance(data.header, dict) or not listing.tables else None
    parts = _read(listing, tables, keys, header)
    for table, part in parts.items():
        found = [key for key in dict.fromkeys(keys) if key in part]
        if keys[0] not in found and len(set(found) - {"id"}) > 1:
            raise UserError(f"{table}: {some(found)} could each be the subject. Call one '{name}'.")
        parts[table] = part.rename(columns={found[0]: keys[0]})
    people = _stacked(parts)
    details, spare = join_subjects(ids, people, keys[0], data.missing or [], source)

    table = add_columns(whole.table, details.reindex(whole.table.index, fill_value=""), source)
    whole.table = pd.concat([table, spare.to_frame(keys[0])]).fillna("").astype(str)
    whole.reasons |= dict.fromkeys(spare.index, NO_RECORDING)
    lacking = ids[ids != ""].drop(details.index)
    if absent := sorted(lacking.unique()):
        whole.notes.append(f"Subjects that {source} lacks: {len(absent):,} ({some(absent)}).")
    if (label := column_key(data.columns.label)) in details:
        unlabelled = lacking.index[table[label][lacking.index] == ""]
        whole.reasons |= dict.fromkeys(unlabelled, NOT_JOINED)
