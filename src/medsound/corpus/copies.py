"""Recordings that hold the same audio."""

import numpy as np
import pandas as pd
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components


def merge_subjects(subjects: pd.Series, digests: pd.Series) -> pd.Series:
    """Subjects who share audio, even through others, all take the first of their ids."""
    people, names = pd.factorize(subjects)
    # Audio without a digest was silent or unreadable, and links nobody.
    linked = (digests != "").to_numpy()
    sounds = pd.factorize(digests[linked])[0] + len(names)
    size = len(names) + len(digests)
    links = coo_array((np.ones(len(sounds)), (people[linked], sounds)), shape=(size, size))
    groups = connected_components(links, directed=False)[1][people]
    return subjects.groupby(groups).transform("first")


def find_copies(recordings: pd.DataFrame, digests: pd.Series) -> pd.DataFrame:
    """The exclusions that keep identical audio once, and not at all under conflicting labels."""
    same_audio = recordings.groupby(digests)
    conflicting = same_audio["label"].transform("nunique") > 1
    first = same_audio["recording"].transform("first")
    later = digests.duplicated()
    reasons = np.where(
        conflicting, "same audio under conflicting labels", "copy of another recording"
    )
    details = ("same audio as " + first).where(later, "")
    exclusions = recordings[["recording"]].assign(reason=reasons, detail=details)
    return exclusions[conflicting | later]
