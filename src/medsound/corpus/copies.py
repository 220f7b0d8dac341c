"""Recordings that hold the same audio."""

import numpy as np
import pandas as pd

from medsound.corpus.stretches import overlapping

CONFLICT = "same audio under conflicting labels"
NO_PAIRS = pd.DataFrame(columns=["recording", "other"], dtype=str)


def usable_recordings(
    recordings: pd.DataFrame, quality: pd.DataFrame, near_copies: pd.DataFrame = NO_PAIRS
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The recordings with usable audio of their own, and the exclusions of the rest.

    `quality` has a row for each recording, with its `problem`, `detail` and `audio_digest`.
    `near_copies` has a row for each pair, with the names of a `recording` and an `other`.
    """
    digests = quality["audio_digest"]
    recordings = recordings.assign(subject=joined_subjects(recordings, quality, near_copies))
    bad = quality["problem"] != ""
    problems = recordings[["recording"]].assign(reason=quality["problem"], detail=quality["detail"])
    copies = find_copies(recordings[~bad], digests[~bad])
    conflicts = find_conflicts(recordings[~bad], near_copies)
    exclusions = pd.concat(
        [problems[bad], conflicts, copies.drop(conflicts.index, errors="ignore")]
    )
    return recordings.drop(exclusions.index), exclusions.sort_index()


def joined_subjects(
    recordings: pd.DataFrame, quality: pd.DataFrame, near_copies: pd.DataFrame = NO_PAIRS
) -> pd.Series:
    """Each recording's subject, where all who share audio get the id of theirs that sorts first.

    Audio is shared by copies, near copies and overlapping stretches of a file, even through others.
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

    def join(*pair: str) -> None:
        first, second = sorted(map(leader, pair))
        leaders[second] = first

    for link in links:
        owners: dict[str, str] = {}
        for subject, audio in zip(subjects.tolist(), link.tolist(), strict=True):
            if audio:  # Audio without a digest was silent or unreadable, and links nobody.
                join(subject, owners.setdefault(audio, subject))
    if len(near_copies):
        subject_of = dict(zip(recordings["recording"], subjects, strict=True))
        for recording, other in zip(near_copies["recording"], near_copies["other"], strict=True):
            join(subject_of[recording], subject_of[other])
    return subjects.map(leader)


def find_copies(recordings: pd.DataFrame, digests: pd.Series) -> pd.DataFrame:
    """The exclusions that keep identical audio once, and not at all under conflicting labels."""
    same_audio = recordings.groupby(digests)
    conflicting = same_audio["label"].transform("nunique") > 1
    first = same_audio["recording"].transform("first")
    later = digests.duplicated()
    reasons = np.where(conflicting, CONFLICT, "copy of another recording")
    details = ("same audio as " + first).where(later, "")
    exclusions = recordings[["recording"]].assign(reason=reasons, detail=details)
    return exclusions[conflicting | later]


def find_conflicts(recordings: pd.DataFrame, near_copies: pd.DataFrame) -> pd.DataFrame:
    """The exclusions of near copies under different labels.

    Only the two of a pair conflict, so separate pieces of one recording may differ in label.
    """
    turned = near_copies.rename(columns={"recording": "other", "other": "recording"})
    pairs = pd.concat([near_copies, turned], ignore_index=True)
    labels = dict(zip(recordings["recording"], recordings["label"], strict=True))
    pairs = pairs[pairs["recording"].map(labels) != pairs["other"].map(labels)]
    others = recordings["recording"].map(pairs.groupby("recording")["other"].min()).dropna()
    details = others.map("near copy of {}".format)
    return recordings.loc[others.index, ["recording"]].assign(reason=CONFLICT, detail=details)
