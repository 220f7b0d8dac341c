"""How the channel differs between two sets of recordings, in figures and in words."""

import re
from dataclasses import dataclass

import numpy as np
from scipy import stats

from medsound.channel.columns import (
    BAND_EDGES_HZ,
    BANDS_HZ,
    COLUMNS,
    LOW_EDGES_HZ,
    MAINS_HZ,
    SHAPE_STEP,
    TONE_EDGES_HZ,
)
from medsound.channel.parts import OVER_VOICE_HZ, Kind, has_pauses

MISSING_GAP = 0.25
LEAST_GAP_DB = 0.5
_IN_DB = ("levels", "colour", "shape", "depth", "low", "hum", "harmonics", "peak")

# For each group of columns, a sentence's opening, and the places that its columns stand for.
_AROUND = [f"around {hz:.0f} Hz" for hz in (float(f"{hz:.2g}") for hz in BANDS_HZ)]
_BETWEEN = "between {} and {} Hz".format
_LOW = list(map(_BETWEEN, LOW_EDGES_HZ, LOW_EDGES_HZ[1:]))
_TONES = list(map(_BETWEEN, TONE_EDGES_HZ, TONE_EDGES_HZ[1:]))
_AMOUNTS = {
    "levels": ("The background {place} is {gap} dB louder in {more} than in {less}.", _AROUND),
    "colour": (
        "The background {place} stands out {gap} dB more in {more} than in {less}.",
        _AROUND,
    ),
    "shape": (
        "For its level, the background has {gap} dB more {place} in {more} than in {less}.",
        _AROUND[::SHAPE_STEP],
    ),
    "depth": (
        "The quiet moments lie {gap} dB further under the peak in {more} than in {less}.",
        [],
    ),
    "low": ("The band under 60 Hz is louder in {more} than in {less}, by {gap} dB {place}.", _LOW),
    "hum": ("A {place} Hz hum stands out {gap} dB more in {more} than in {less}.", MAINS_HZ),
    "hum_harmonics": (
        "The harmonics of a {place} Hz hum stand out {gap} dB more in {more} than in {less}.",
        MAINS_HZ,
    ),
    "tone": ("A steady tone {place} is more common in {more} than in {less}.", _TONES),
    "muted": ("Digital silence between sounds is more common in {more} than in {less}.", []),
    "holes": ("The gaps that a codec leaves are more common in {more} than in {less}.", []),
    "peak": ("The recording level is {gap} dB higher in {more} than in {less}.", []),
    "clipping": ("Clipping is more common or heavier in {more} than in {less}.", []),
    "ripple": ("The reflections of a room are stronger in {more} than in {less}.", []),
}


@dataclass(frozen=True)
class Difference:
    column: int
    auc: float  # over 0.5 where the measure is higher in the chosen rows


def clearest_difference(
    measures: np.ndarray, columns: np.ndarray, chosen: np.ndarray
) -> Difference:
    """The one column that best tells the `chosen` rows from the others. Nothing is fitted.

    A missing value ranks above all others.
    """
    values = np.nan_to_num(measures[:, columns], nan=np.inf)
    test = stats.mannwhitneyu(values[chosen], values[~chosen], method="asymptotic")
    aucs = test.statistic / (chosen.sum() * (~chosen).sum())
    best = int(np.abs(aucs - 0.5).argmax())
    return Difference(int(columns[best]), float(aucs[best]))


def describe_difference(
    measures: np.ndarray,
    columns: np.ndarray,
    chosen: np.ndarray,
    names: tuple[str, str] = ("the ill", "the well"),
) -> str:
    """One sentence on a part's clearest difference, which gives only each set's aggregates.

    Args:
        measures: A row from `measure_channel` for each recording.
        columns: Those of one part, from `deaf_parts`.
        chosen: True for the rows of the first set, and False for those of the second.
        names: What to call the two sets.
    """
    difference = clearest_difference(measures, columns, chosen)
    sets = [measures[rows, difference.column] for rows in (chosen, ~chosen)]
    missing = [np.isnan(values).mean() for values in sets]
    if abs(missing[0] - missing[1]) >= MISSING_GAP or max(missing) == 1:
        shares = f"{missing[0]:.0%} of {names[0]}, against {missing[1]:.0%} of {names[1]}"
        return f"There is too little pause or sound to measure it in {shares}."
    # The means stand in where the difference lies in fewer than half of the recordings.
    first, second = (np.nanmedian(values) for values in sets)
    if abs(first - second) < abs(np.nanmean(sets[0]) - np.nanmean(sets[1])) / 2:
        first, second = (np.nanmean(values) for values in sets)
    group = next(name for name, members in COLUMNS.items() if difference.column in members)
    if group.endswith("_hz"):
        ends = (
            f"{first / 1000:.1f} kHz in {names[0]}, against {second / 1000:.1f} kHz in {names[1]}"
        )
        return f"The sound ends at {ends}."
    if group.endswith(_IN_DB) and abs(first - second) < LEAST_GAP_DB:
        return f"It varies in another way among {names[0]} than among {names[1]}."
    sentence, places = _AMOUNTS[re.sub("^(pause|floor|lone)_", "", group)]
    more, less = names if first > second else names[::-1]
    place = places[difference.column - COLUMNS[group][0]] if places else ""
    return sentence.format(place=place, gap=f"{abs(first - second):.1f}", more=more, less=less)


def background_spectra(measures: np.ndarray, kind: Kind) -> tuple[np.ndarray, np.ndarray]:
    """The bands' centres in Hz, and each recording's background in them, in dB for 1 Hz.

    A level is NaN where it was not measured, as within the band of a voice that never pauses.
    """
    pause, floor = measures[:, COLUMNS["pause_levels"]], measures[:, COLUMNS["floor_levels"]]
    if kind != "voice":
        return BANDS_HZ, pause if kind == "events" else floor
    within = pause if has_pauses(measures) else np.nan
    levels = np.where(BAND_EDGES_HZ[:-1] >= OVER_VOICE_HZ, floor, within)
    low_hz, over = np.sqrt(LOW_EDGES_HZ[:-1] * LOW_EDGES_HZ[1:]), LOW_EDGES_HZ[-1] < BANDS_HZ
    hz = np.append(low_hz, BANDS_HZ[over])
    return hz, np.hstack([measures[:, COLUMNS["low"]], levels[:, over]])
