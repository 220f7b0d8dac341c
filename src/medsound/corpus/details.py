"""Facts about a person that a table gives only once, and not on each of their recordings."""

import pandas as pd

from medsound.corpus import words
from medsound.corpus.values import is_about


def spread_details(table: pd.DataFrame, subjects: pd.Series, listed: pd.Series) -> pd.DataFrame:
    """Fill a recording's empty cells from what the table says of its subject elsewhere.

    `listed` marks the rows that name a file. Any value is taken from a subject's own row, which
    names none. A sex or an age is also taken from the only recording that has it, which is how
    merged cells come out in a CSV file.
    """
    known = subjects != ""
    filled = {}
    for name, cells in table.items():
        sources = known & ~listed
        personal = is_about(name, words.SEX_NAMES) or is_about(name, words.AGE_NAMES)
        if personal and given_once(cells[known & listed], subjects[known & listed]):
            sources = known
        if sources.any():
            sources = sources & (cells != "")
            values = cells[sources].groupby(subjects[sources])
            agreed = values.first()[values.nunique() == 1].to_dict()
            found = subjects.map(lambda subject, agreed=agreed: agreed.get(subject, ""))
            filled[name] = cells.mask(listed & (cells == ""), found)
    return table.assign(**filled)


def given_once(cells: pd.Series, subjects: pd.Series) -> bool:
    """Whether most people with several rows have a value in just one of them."""
    filled = (cells != "").groupby(subjects)
    counts = filled.sum()[filled.size() > 1]
    return bool((counts == 1).sum() > max(1, len(counts) / 2))
