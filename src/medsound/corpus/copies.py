"""Recordings that hold the same audio."""

import numpy as np
import pandas as pd

from medsound.corpus.stretches import overlapping


def usable_recordings(
    recordings: pd.DataFrame, quality: pd.DataFrame
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The recordings with usable audio of their own, and the exclusions of the rest.

    `quality` has a row for each recording, with its `problem`, `detail` and `audio_digest`.
    """
    digests = quality["audio_digest"]
    recordings = recordings.assign(subject=joined_subjects(recordings, quality))
    bad = quality["problem"] != ""
    problems = recordings[["recording"]].assign(reason=quality["problem"], detail=quality["detail"])
    exclusions = pd.concat([problems[bad], find_copies(recordings[~bad], digests[~bad])])
    return recordings.drop(exclusions.index), exclusions.sort_index()


def joined_subjects(recordings: pd.DataFrame, quality: pd.DataFrame) -> pd.Series:
    """Each recording's subject, where all who share audio have the alphabet's first of their ids.

    Audio is shared by copies and by overlapping stretches of a file, even through other people.
    """
    links = [quality["audio_digest"]]
    if "start" in recordings and (recordings["start"] != "").any():
        files = quality["file_digest"].where(quality["file_digest"] != "", recordings["file"])
        links.append(overlapping(recordings, files))

    subjects = recordings["subject"]
    leaders = {subject: subject for subject in subjects.tolist()}

    def leader(subject: str) -> str:
        while leaders[subject] != subject:
            leaders[subject] = leaders[leaders[subject]]
            subject = leaders[subject]
        return subject

    for link in links:
        owners: dict[str, str] = {}
        for subject, audio in zip(subjects.tolist(), link.tolist(), strict=True):
            if audio:  # Audio without a digest was silent or unreadable, and links nobody.
                first, second = sorted(map(leader, (subject, owners.setdefault(audio, subject))))
                leaders[second] = first
    return subjects.map(leader)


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
