"""Near copies among the rows of a table, by the fingerprints of their audio."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from medsound.audio.matching import Match, find_matches


def find_near_copies(
    quality: pd.DataFrame, fingerprints: Sequence[np.ndarray], known: Sequence[np.ndarray] = ()
) -> tuple[pd.DataFrame, pd.Series]:
    """The pairs of near copies, and whether each row is a near copy of anything `known`.

    `quality` has the `recording` and `audio_digest` of each fingerprint. A pair has a `recording`,
    an `other`, the `offset` in seconds at which the other starts within it, and their `similarity`.
    Identical audio makes no pair, since its digest shows it.
    """
    # In the order of their digests, the result does not depend on the order of the rows.
    by_digest = {
        digest: one
        for digest, one in zip(quality["audio_digest"], fingerprints, strict=True)
        if len(one)
    }
    digests = sorted(by_digest)
    matches = find_matches([*known, *(by_digest[digest] for digest in digests)], len(known))
    found = pd.DataFrame(matches, columns=Match._fields).rename(columns={"offset_s": "offset"})

    numbers = pd.Index(digests, dtype=str).get_indexer(quality["audio_digest"])
    rows = quality[["recording"]].assign(number=numbers + len(known))[numbers >= 0]
    copies_known = rows["number"].isin(found["second"][found["first"] < len(known)])
    pairs = found.merge(rows, left_on="first", right_on="number").merge(
        rows.rename(columns={"recording": "other"}), left_on="second", right_on="number"
    )
    pairs = pairs[["recording", "other", "offset", "similarity"]]
    return pairs.sort_values(["recording", "other"]), copies_known.reindex(
        quality.index, fill_value=False
    )
