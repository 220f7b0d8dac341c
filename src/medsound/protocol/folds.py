"""Folds by subject, and what each fit trains on, tunes on and is tested on."""

import numpy as np
import pandas as pd

from medsound.config.schema import Split
from medsound.corpus.values import category_key
from medsound.errors import UserError

NEVER_TESTED = "train"  # the fold of the training part of a hold-out
FINAL = "final"


def assign_folds(units: pd.DataFrame, settings: Split, seed: int) -> pd.Series:
    """The fold of each unit. Units have a `label`, a `group`, and a `cluster` to keep whole."""
    if "fold" in units:
        return _given_folds(units, settings)
    fewest = 3 if settings.holdout else max(settings.folds, 3)
    counts = units.groupby("label")["cluster"].nunique()
    if counts.min() < fewest:
        lower = f"Lower split.folds to {counts.min()}, add" if counts.min() >= 3 else "Add"
        raise UserError(
            f"Too few subjects for split.folds: the class '{counts.idxmin()}' has {counts.min()} "
            f"and needs {fewest}. {lower} subjects, or leave the class out with data.classes."
        )
    rng = np.random.default_rng(seed)
    if settings.holdout:
        tested = _set_aside(units, settings.holdout, rng)
        return tested.map({True: "0", False: NEVER_TESTED})
    clusters = _shuffled_strata(units, rng).index
    folds = pd.Series(np.arange(len(clusters)) % settings.folds, clusters)
    return units["cluster"].map(folds).astype(str)


def assign_roles(units: pd.DataFrame, settings: Split, seed: int) -> list[dict]:
    """One fit for each fold and a final one, for each group; their units go by position."""
    folds = sorted(set(units["fold"]) - {NEVER_TESTED}, key=lambda fold: (len(fold), fold))
    fits = []
    for number, fold in enumerate([*folds, None]):
        for group_number, (group, members) in enumerate(units.groupby("group")):
            tested = members["fold"] == fold
            available = members[~tested]
            rng = np.random.default_rng([seed, number, group_number])
            tuning = _set_aside(available, settings.tuning_share, rng)
            for part in (available[tuning], available[~tuning]):
                _require_all_classes(part, set(units["label"]), str(group))
            name = FINAL if fold is None else f"fold{number}"
            fits.append(
                {
                    "name": f"{name}-{group_number}" if group else name,
                    "purpose": "final" if fold is None else "fold",
                    "group": group,
                    "train": available.index[~tuning].tolist(),
                    "tuning": available.index[tuning].tolist(),
                    "test": members.index[tested].tolist(),
                }
            )
    if not any(units["label"][fit["test"]].nunique() > 1 for fit in fits):
        raise UserError("No fold holds two classes, so there is no AUC. Change the fold column.")
    return fits


def _given_folds(units: pd.DataFrame, settings: Split) -> pd.Series:
    if settings.by == "segment":
        raise UserError(
            "The table's fold column fixes the split; split.by: segment contradicts it."
        )
    spread = units.groupby("cluster")["fold"].unique()
    if not (divided := spread[spread.map(len) > 1]).empty:
        raise UserError(
            f"The fold column puts the subject '{divided.index[0]}' in the folds "
            f"{', '.join(divided.iloc[0])}. Give each subject one fold; subjects who share "
            "audio count as one."
        )
    if units["fold"].nunique() < 2:
        raise UserError("The fold column holds one value. It needs two or more.")
    return units["fold"].where(units["fold"].map(category_key) != NEVER_TESTED, NEVER_TESTED)


def _shuffled_strata(units: pd.DataFrame, rng: np.random.Generator) -> pd.Series:
    """The stratum of each cluster, sorted by stratum and in random order within it.

    A cluster with several labels counts for the rarest.
    """
    rarity = units.groupby("label")["cluster"].transform("nunique")
    keyed = units.assign(rarity=rarity, key=units["label"].map(category_key))
    clusters = keyed.sort_values(["cluster", "rarity", "key"]).drop_duplicates("cluster")
    strata = clusters.set_index("cluster").groupby(["key", "group"]).ngroup()
    return strata.iloc[rng.permutation(len(strata))].sort_values(kind="stable")


def _set_aside(units: pd.DataFrame, share: float, rng: np.random.Generator) -> pd.Series:
    """Marks about `share` of each stratum's clusters: at least one, and never all."""
    strata = _shuffled_strata(units, rng)
    sizes = strata.groupby(strata).transform("size")
    wanted = np.minimum(np.maximum((share * sizes).round(), 1), sizes - 1)
    return units["cluster"].isin(strata.index[strata.groupby(strata).cumcount() < wanted])


def _require_all_classes(part: pd.DataFrame, classes: set[str], group: str) -> None:
    if absent := sorted(classes - set(part["label"])):
        within = f" in the group '{group}' of split.separate_by" if group else ""
        raise UserError(
            f"Too few subjects of the class '{absent[0]}'{within}: outside every test fold, one "
            "is needed to train on and one to calibrate on. Add subjects, change split.folds or "
            "the fold column, or leave the class out with data.classes."
        )
