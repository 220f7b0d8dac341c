"""Folds by subject, and what each fit trains on, tunes on and is tested on."""

import contextlib

import numpy as np
import pandas as pd

from medsound.config.schema import Split
from medsound.corpus.values import category_key
from medsound.errors import UserError
from medsound.protocol.dealing import Deck, packed

NEVER_TESTED = "train"  # the fold of the training part of a hold-out
FINAL = "final"
SUBJECTS_IN_ALL_REPEATS, MOST_REPEATS = 600, 10
MOST_SITE_FITS = 6


def assign_folds(units: pd.DataFrame, settings: Split, seed: int) -> pd.Series:
    """The fold of each unit.

    Units have a `label`, a `group`, a `cluster` to keep whole, and perhaps a `site`.
    """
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
        tested = _deck(units, "group").set_aside(settings.holdout, rng)
        return pd.Series(np.where(tested, "0", NEVER_TESTED), units.index)
    folds = _deck(units, "group", "site").deal(settings.folds, rng)
    return pd.Series(folds, units.index).astype(str)


def assign_roles(units: pd.DataFrame, settings: Split, seed: int) -> list[dict]:
    """One fit for each fold and a final one, for each group; their units go by position."""
    folds = sorted(set(units["fold"]) - {NEVER_TESTED}, key=lambda fold: (len(fold), fold))
    tests = {f"fold{n}": (units["fold"] == fold).to_numpy() for n, fold in enumerate(folds)}
    if not any(units["label"][tested].nunique() > 1 for tested in tests.values()):
        raise UserError("No fold holds two classes, so there is no AUC. Change the fold column.")
    planner = _Planner(units, settings.tuning_share, seed)
    fits = [fit for name in tests for fit in planner.fits(name, "fold", tests[name])]
    return fits + planner.fits(FINAL, "final", np.zeros(len(units), bool))


def further_fits(units: pd.DataFrame, settings: Split, seed: int, *, dealt: bool) -> list[dict]:
    """Fits that leave sites out and, if the folds were `dealt` at random, those of later deals.

    One that would lack a class to learn from is left out, since the study can do without it.
    """
    tests: list[tuple[str, str, np.ndarray]] = []
    if "site" in units and units["site"].nunique() > 1:
        parts = _site_parts(units)
        tests += [(f"site{n}", "site", parts == n) for n in range(parts.max() + 1)]
    if dealt and not settings.holdout and settings.by == "subject":
        deck = _deck(units, "group", "site")
        usual = min(round(SUBJECTS_IN_ALL_REPEATS / units["cluster"].nunique()), MOST_REPEATS)
        for repeat in range(1, settings.repeats or usual):
            folds = deck.deal(settings.folds, np.random.default_rng([seed, repeat]))
            tests += [(f"repeat{repeat}.{n}", "repeat", folds == n) for n in range(settings.folds)]
    planner, fits = _Planner(units, settings.tuning_share, seed), []
    for test in tests:
        with contextlib.suppress(UserError):
            fits += [fit for fit in planner.fits(*test) if fit["test"]]
    return fits


class _Planner:
    """Divides everybody who is not tested into training and tuning subjects."""

    def __init__(self, units: pd.DataFrame, tuning_share: float, seed: int) -> None:
        self.deck, self.labels = _deck(units, "group"), units["label"].to_numpy(dtype=str)
        self.groups = sorted(set(units["group"]))
        self.tuning_share, self.seed, self.made = tuning_share, seed, 0

    def fits(self, name: str, purpose: str, tested: np.ndarray) -> list[dict]:
        """One for each group. Whoever has a tested recording gives none to learn from."""
        deck, fits, number = self.deck, [], self.made
        self.made += 1
        free = ~np.isin(deck.clusters, deck.clusters[tested])
        for kind, group in enumerate(self.groups):
            rows = np.flatnonzero(free & (deck.kinds == kind))
            self._require_all_classes(rows, group)
            rng = np.random.default_rng([self.seed, number, kind])
            tuning = deck.take(rows).set_aside(self.tuning_share, rng)
            for part in (rows[tuning], rows[~tuning]):
                self._require_all_classes(part, group)
            fits.append(
                {
                    "name": f"{name}-{kind}" if group else name,
                    "purpose": purpose,
                    "group": group,
                    "train": rows[~tuning].tolist(),
                    "tuning": rows[tuning].tolist(),
                    "test": np.flatnonzero(tested & (deck.kinds == kind)).tolist(),
                }
            )
        return fits

    def _require_all_classes(self, rows: np.ndarray, group: str) -> None:
        if (absent := ~np.isin(self.deck.labels, self.deck.labels[rows])).any():
            within = f" in the group '{group}' of split.separate_by" if group else ""
            raise UserError(
                f"Too few subjects of the class '{min(self.labels[absent])}'{within}: outside "
                "every test fold, one is needed to train on and one to tune on. Add subjects, "
                "change split.folds or the fold column, or leave the class out with data.classes."
            )


def _deck(units: pd.DataFrame, *kinds: str) -> Deck:
    """Everything is numbered by its sorted values, so the order of the rows plays no part."""

    def numbered(values: pd.Series) -> np.ndarray:
        return pd.factorize(values, sort=True)[0]

    spread = np.zeros(len(units), int)
    for codes in (numbered(units[name]) for name in kinds if name in units):
        spread = spread * (codes.max() + 1) + codes
    keys = {label: category_key(label) for label in units["label"].unique()}
    return Deck(numbered(units["label"].map(keys)), numbered(units["cluster"]), spread)


def _site_parts(units: pd.DataFrame) -> np.ndarray:
    """Which fit leaves each unit's site out. Many sites are packed into parts of like size."""
    sizes = units.groupby("site")["cluster"].nunique().drop("", errors="ignore")
    parts = dict(zip(sizes.index, packed(sizes.to_numpy(), MOST_SITE_FITS), strict=True))
    return units["site"].map(parts | {"": -1}).to_numpy()  # An unknown site is never left out.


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
