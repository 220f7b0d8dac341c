"""One bandwidth for all sites, so that no model can tell them apart by where their sound ends."""

import numpy as np
import pandas as pd

from medsound.channel.columns import COLUMNS

FEWEST_RECORDINGS = 5  # A smaller site does not cost all the others their bandwidth.
NARROWER = 0.8  # than the widest site
MARGIN = 0.95  # A filter begins to fall a little under its cliff.


def common_bandwidth(sites: list[str], measures: list[np.ndarray]) -> float | None:
    """Where the narrowest site's sound ends, in Hz; None if the sites are alike in that.

    `measures` are each recording's from `measure_channel`, and empty for one that is unusable.
    """
    (column,) = COLUMNS["cliff_hz"]
    ends = pd.Series([own[column] if len(own) else np.nan for own in measures]).groupby(sites)
    typical = ends.median()[ends.count() >= FEWEST_RECORDINGS]
    if not typical.min() < NARROWER * typical.max():
        return None
    return float(round(MARGIN * typical.min(), -1))
