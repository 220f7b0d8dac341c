"""Adding columns from elsewhere to the recordings, so that no row is doubled or overwritten."""

from collections.abc import Sequence

import pandas as pd

from medsound.corpus.subjects import check_ids, lookalikes, read_ids
from medsound.corpus.values import categories, some
from medsound.errors import UserError


def add_columns(table: pd.DataFrame, extra: pd.DataFrame, source: str) -> pd.DataFrame:
    """`table` with the columns of `extra`. One that both have must agree where both are filled."""
    cells = {}
    for name, new in extra.items():
        if name not in table:
            cells[name] = new
            continue
        old = table[name]
        both = categories(pd.concat([old, new], ignore_index=True).rename(name)).to_numpy()
        ours, theirs = both[: len(old)], both[len(old) :]
        if len(differing := table.index[(ours != theirs) & (ours != "") & (theirs != "")]):
            row = differing.min()
            raise UserError(
                f"The column '{name}' is '{old[row]}' in row {row}, but '{new[row]}' by {source}. "
                "Correct one of them, or rename one of the two columns."
            )
        cells[name] = old.mask(ours == "", new)
    return table.assign(**cells)


def join_subjects(
    ids: pd.Series, people: pd.DataFrame, key: str, missing: Sequence[str], source: str
) -> tuple[pd.DataFrame, pd.Series]:
    """The row of `people` for each of `ids` that has one, and the ids of the rows left over.

    `people` has its ids in the column `key`, and `source` is its name in a message.
    """
    both = read_ids(pd.concat([ids, people[key]], ignore_index=True), missing)
    ours, theirs = both[: len(ids)].set_axis(ids.index), both[len(ids) :].set_axis(people.index)
    check_ids(theirs[theirs != ""])
    wanted, known = set(ours.tolist()) - {""}, set(theirs.tolist()) - {""}
    for pair in lookalikes(pd.Series(sorted(wanted ^ known), dtype=str)):
        own, other = pair if pair[0] in wanted else pair[::-1]
        if own in wanted and other in known:
            raise UserError(
                f"The subject '{own}' has no row in {source}, but '{other}' has, which differs "
                "only in zeros or punctuation. Spell the id in one way. If a spreadsheet dropped "
                "the zeros, store the ids as text."
            )
    if not wanted & known:
        raise UserError(
            f"No recording's subject ({some(sorted(wanted))}) is among those of {source} "
            f"({some(sorted(known))}). Check data.join and data.columns.subject."
        )
    used = theirs.isin(wanted)
    rows = people.assign(**{key: theirs})[used].drop_duplicates()
    if len(doubled := rows[key][rows[key].duplicated()]):
        first, second = rows.index[rows[key] == doubled.min()][:2]
        raise UserError(
            f"The subject '{doubled.min()}' is in row {first} and in row {second}, with different "
            "values, so a join would double their recordings. Keep one row for each subject."
        )
    met = ours[ours.isin(known)]
    return rows.set_index(key).loc[met].set_axis(met.index), people[key][~used]
