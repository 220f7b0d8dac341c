"""From filtered and segmented recordings to the files of a `Cohort` and its `Plan`."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from medsound.config.catalogue import CHANNEL_GROUP
from medsound.config.schema import Split
from medsound.corpus.cohort import count_reasons
from medsound.corpus.columns import column
from medsound.corpus.copies import usable_recordings
from medsound.corpus.values import category_key
from medsound.errors import UserError
from medsound.files import write_json
from medsound.protocol.conditions import channel_groups
from medsound.protocol.folds import NEVER_TESTED, assign_folds, assign_roles, further_fits
from medsound.tables import write_csv


def enrol(
    folder: Path,
    recordings: pd.DataFrame,
    quality: pd.DataFrame,
    segments: pd.DataFrame,
    near_copies: pd.DataFrame,
    measures: list[np.ndarray],
    method: str,
    study: dict[str, Any],
    settings: Split,
    seed: int,
) -> pd.DataFrame:
    """Split the usable recordings, write the cohort into `folder`, and return the exclusions.

    `measures` are each recording's from `measure_channel`, and `method` is `segment.method`.
    """
    units, exclusions = usable_recordings(recordings, quality, near_copies)
    study, groups = study | {"balance_sites": settings.balance_sites}, pd.Series("", units.index)
    unwanted = {}
    if settings.separate_by:
        groups = column(units, settings.separate_by, "split.separate_by")
        unwanted["no value for split.separate_by"] = groups == ""
    if study["scores"] and "fold" in units:
        study["divided"] = int((units.groupby("subject")["fold"].nunique() > 1).sum())
        trained_on = units["fold"].map(category_key) == NEVER_TESTED
        unwanted["the given model was trained on it"] = trained_on
        if study["divided"] or trained_on.any():  # Our own models then get folds of their own.
            units = units.drop(columns="fold")
    unwanted["no score is given"] = (units[study["scores"]] == "").any(axis=1)
    for reason, marks in unwanted.items():
        dropped = units.loc[marks[units.index], ["recording"]]
        exclusions = pd.concat([exclusions, dropped.assign(reason=reason, detail="")])
        units = units.drop(dropped.index)
    if lost := [name for name in study["classes"] if name not in set(units["label"])]:
        raise UserError(_no_recordings_message(lost[0], exclusions))

    key = ["recording"]
    if settings.by == "segment":
        key = ["recording", "segment"]
        units = units.reset_index().merge(segments[key], on="recording").set_index("index")
        clusters = units["recording"] + " " + units["segment"]
    else:
        clusters = units["subject"]
    dealt = units.filter(["label", "fold"]).reset_index(drop=True)
    dealt = dealt.assign(cluster=clusters.to_numpy(), group=groups[units.index].to_numpy())
    if site := study["roles"].get("site"):
        dealt["site"] = column(units, site, "data.columns.site").to_numpy()
    dealt["fold"] = assign_folds(dealt, settings, seed)
    fits = assign_roles(dealt, settings, seed)
    fits += further_fits(dealt, settings, seed, dealt="fold" not in units)
    channels = np.array([measures[row] for row in units.index])
    found = channel_groups(channels, method, units["subject"].nunique())
    units = units.assign(
        fold=dealt["fold"].to_numpy(), **{CHANNEL_GROUP: units.get(CHANNEL_GROUP, found)}
    )

    write_json(folder / "study.json", study)
    write_json(folder / "plan.json", fits)
    write_csv(folder / "units.csv", units)
    write_csv(folder / "folds.csv", units[[*key, "subject", "fold"]])
    write_csv(folder / "quality.csv", quality.loc[units.index])
    positions = pd.MultiIndex.from_frame(units[key])
    np.save(
        folder / "clip_units.npy", positions.get_indexer(pd.MultiIndex.from_frame(segments[key]))
    )
    return exclusions


def _no_recordings_message(name: str, exclusions: pd.DataFrame) -> str:
    reasons = count_reasons(exclusions)
    counts = "; ".join(f"{reason}: {count}" for reason, count in reasons.items())
    hints = {
        "file not found": " Paths start from the table's folder; data.audio searches another.",
        "channels differ": " Set segment.channel to the number of the one to use, or to mix.",
        "no cough found": " If these are not coughs, set segment.require_cough to false.",
        "not a sustained vowel": " If these are not vowels, set segment.expect to null.",
        "not a heart sound": " If these are not heart sounds, set segment.expect to null.",
    }
    hint = hints.get(next(iter(reasons), ""), "")
    return f"No usable recording is left in the class '{name}'. Excluded: {counts}.{hint}"
