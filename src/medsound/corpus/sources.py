"""One way in for every `data.source`. `location` is a table or a folder."""

from pathlib import Path

from medsound.config.schema import Params
from medsound.corpus import coughvid, table
from medsound.corpus.assembly import tables_hint
from medsound.corpus.columns import own_name, says_none
from medsound.corpus.layout import table_path
from medsound.corpus.listing import Listing
from medsound.corpus.recordings import Selection
from medsound.errors import UserError

NO_SUBJECTS = (
    "There is no subject column, so one person's recordings could be both trained and tested "
    "on, which inflates every figure. Name the column of people's ids in data.columns.subject. "
    "If every recording is of a different person, set data.columns.subject to none."
)


def select(location: Path, params: Params) -> Selection:
    """The recordings of a study, as far as the table alone decides."""
    data = params.data
    if data.source == "table":
        selection = table.select(table_path(location, data.source), data)
    else:
        selection = coughvid.select(location, data, params.filter)
    if not selection.has_subjects and not says_none(data.columns.subject):
        message = f"{NO_SUBJECTS} The columns are: {', '.join(map(own_name, selection.kinds))}."
        if data.source == "table" and len(names := selection.recordings["recording"]):
            message += f" If paths such as '{names.iloc[0]}' hold the ids, say so in data.pattern."
            message += tables_hint(Listing(location, data))
        raise UserError(message)
    return selection
