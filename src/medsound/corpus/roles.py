"""The columns that say where a recording was made, and what kind of recording it is."""

from medsound.config.schema import Columns
from medsound.corpus.columns import own_name, says_none, stored_name
from medsound.corpus.recordings import Selection
from medsound.corpus.values import column_key
from medsound.errors import UserError

USUAL_NAMES = {
    "site": ("site", "centre", "center", "hospital", "clinic", "device", "source"),
    "sound": ("sound", "task", "vowel", "position"),
}
RECORDINGS_PER_VALUE = 3  # With fewer, a column such as `source` names files, and not groups.


def find_roles(selection: Selection, columns: Columns) -> dict[str, str]:
    """The column of the `site` and that of the `sound`, for those that the table has."""
    table, label, roles = selection.recordings, column_key(columns.label), {}
    for role, usual in USUAL_NAMES.items():
        param, given = f"data.columns.{role}", getattr(columns, role)
        if given is None:
            most = len(table) / RECORDINGS_PER_VALUE
            fitting = (
                name
                for name in usual
                if selection.kinds.get(name) == "category" and name != label
                if 1 < table[name].nunique() <= most
            )
            given = next(fitting, "none")
        if says_none(given):
            continue
        stored = stored_name(table.columns, given, param)
        if column_key(given) == label:
            raise UserError(f"{param} names '{given}', which is the label itself.")
        if stored in selection.problems:
            raise UserError(f"{param} is the column '{given}', which {selection.problems[stored]}")
        roles[role] = own_name(stored)
    return roles
