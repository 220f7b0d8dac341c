"""What medsound understood of a table, in words, so that its author can spot a misreading."""

from collections import Counter
from collections.abc import Iterator

import pandas as pd

from medsound.config.schema import Params
from medsound.corpus.cohort import count_reasons
from medsound.corpus.columns import (
    ATTRIBUTE_KINDS,
    NamedColumn,
    column,
    matched_by_default,
    own_name,
    stored_name,
)
from medsound.corpus.kinds import Kind
from medsound.corpus.labels import order_classes
from medsound.corpus.recordings import Selection
from medsound.corpus.roles import find_roles
from medsound.corpus.values import column_key
from medsound.corpus.variable import Variable

SHOWN_CATEGORIES = 10


def describe(selection: Selection, params: Params, columns: list[NamedColumn]) -> Iterator[str]:
    """Lines on the people, classes, sites and sounds, each column that is used, and the rest."""
    recordings, roles = selection.recordings, selection.roles
    people = f"{recordings['subject'].nunique():,} people"
    whose = f"by the column '{roles['subject']}'" if selection.has_subjects else "one for each file"
    yield f"{selection.origin} {len(recordings):,} recordings of {people} ({whose})."
    excluded = selection.excluded()
    for reason, count in count_reasons(excluded).items():
        example = excluded["recording"][excluded["reason"] == reason].iloc[0]
        yield f"Left out ({reason}): {count:,}, such as {example}."
    yield from selection.notes
    if "start" in roles:
        yield f"Rows are stretches of their files, from '{roles['start']}' to '{roles['end']}'."
    positive = order_classes(recordings["label"], params.data.positive)[-1]
    yield f"Classes: {_counted(recordings['label'])}. The positive one is '{positive}'."
    if selection.scores:
        yield f"Scores to audit: {', '.join(selection.scores)}. Higher must mean more likely."
    grouping = find_roles(selection, params.data.columns)
    for role, name in grouping.items():
        cells = column(recordings, name, f"data.columns.{role}")
        found = _counted(cells.mask(cells == "", "not given"))
        yield f"{role.capitalize()}s (by the column '{name}'): {found}."
    # Ids that start again from 1 in each folder or table would join different people.
    groups = {"class": recordings["label"]}
    if "site" in grouping:
        groups["site"] = column(recordings, grouping["site"], "data.columns.site")
    for group, cells in groups.items():
        counts = cells.where(cells != "").groupby(recordings["subject"]).nunique()
        if shared := list(counts.index[counts > 1]):
            yield f"People in more than one {group}: {len(shared):,}, such as '{shared[0]}'."

    used: dict[str, Kind] = {}
    for name, param, kind in columns:
        stored = stored_name(recordings.columns, name, param)
        used.setdefault(stored, ATTRIBUTE_KINDS.get(kind, selection.kinds.get(stored, "category")))
    if params.evaluate.match is None:
        matched = matched_by_default(recordings, selection.problems)
        used |= {name: selection.kinds[name] for name in matched if name not in used}
    for name, kind in used.items():
        yield f"  {own_name(name)}: {_values(recordings[name], kind)}"
    if used:
        yield "If a column is misread, set data.types or data.missing."

    taken = {*map(column_key, roles.values()), *grouping.values(), *map(own_name, used)}
    if params.data.source != "table":
        taken |= {"cough_detected", *(["quality"] if params.filter.expert_quality else [])}
    if unused := [name for name in map(own_name, selection.kinds) if name not in taken]:
        yield f"Unused columns: {', '.join(unused)}. To audit one, add it to data.covariates."


def _values(cells: pd.Series, kind: Kind) -> str:
    variable = Variable.of(cells, kind)
    known = variable.values[variable.known]
    if variable.numeric and known.size:
        found = f"a number, {known.min():g} to {known.max():g}"
    else:
        found = f"a category, {_counted(cells[variable.known]) or 'with no values'}"
    return f"{found}; {len(cells) - known.size:,} missing"


def _counted(cells: pd.Series) -> str:
    counts = Counter(sorted(cells.tolist()))
    shown = [f"{name} ({count:,})" for name, count in counts.most_common(SHOWN_CATEGORIES)]
    more = len(counts) - len(shown)
    return ", ".join(shown) + (f" and {more:,} more" if more else "")
