"""What the channel control is shown of a cohort, and what the report may say of it."""

from dataclasses import dataclass
from pathlib import PurePath
from typing import Any

import numpy as np
import pandas as pd

from medsound.channel.differences import (
    background_spectra,
    clearest_difference,
    describe_difference,
)
from medsound.channel.parts import FILE_FORMAT, Kind, deaf_parts, kind_of_sound
from medsound.corpus.cohort import Cohort
from medsound.corpus.privacy import MIN_SUBJECTS
from medsound.corpus.variable import Variable
from medsound.protocol.conditions import count_groups, find_conditions
from medsound.protocol.controls import Shown
from medsound.protocol.plan import Fit, Plan
from medsound.protocol.view import Measures, TableColumns, View


class Channel:
    """`measures` has a row from `measure_channel` for each unit; `method` is `segment.method`."""

    def __init__(self, cohort: Cohort, measures: np.ndarray, method: str) -> None:
        self.measures, self.method, self.formats = measures, method, _formats(cohort)
        self.by_fit: dict[str, dict[str, np.ndarray]] = {}

    def parts(self, rows: np.ndarray) -> dict[str, np.ndarray]:
        """The values of each part that is deaf and varies, as far as these `rows` show."""
        columns = deaf_parts(self.measures[rows], self.method)
        values = {name: self.measures[:, part].astype(float) for name, part in columns.items()}
        varied = len(self.formats.levels(rows)) > 1
        return values | ({FILE_FORMAT: self.formats.design(rows)} if varied else {})

    def of_fit(self, fit: Fit) -> dict[str, np.ndarray]:
        if fit.name not in self.by_fit:
            self.by_fit[fit.name] = self.parts(fit.known)
        return self.by_fit[fit.name]


@dataclass(frozen=True)
class ChannelView(View):
    """One part of the channel, or all. A fit's own units decide which measures there are."""

    channel: Channel
    part: str | None = None

    def inputs(self, fit: Fit) -> np.ndarray:
        parts = self.channel.of_fit(fit)
        chosen = [values for name, values in parts.items() if self.part in (name, None)]
        # A model needs a column even where nothing varies.
        return Measures(np.hstack(chosen or [np.zeros((len(self.channel.measures), 1))])).inputs(
            fit
        )

    def owners(self, plan: Plan) -> np.ndarray:
        return np.arange(len(plan.cohort.units))


def shown_channel(cohort: Cohort, measures: np.ndarray, method: str) -> Shown:
    channel = Channel(cohort, measures, method)
    values = channel.parts(np.arange(len(measures)))
    differences = {
        name: _difference(cohort, measures, columns)
        for name, columns in deaf_parts(measures, method).items()
    }
    differences[FILE_FORMAT] = _format_difference(cohort, channel.formats)
    groups = {} if "site" in cohort.roles else find_conditions(cohort)
    parts: dict[str, View] = {name: ChannelView(channel, name) for name in values}
    conditions: dict[str, View] = {name: TableColumns([own]) for name, own in groups.items()}
    notes = {
        "differences": differences,
        "groups": {name: count_groups(cohort, own) for name, own in groups.items()},
        "backgrounds": _backgrounds(cohort, measures, kind_of_sound(measures, method)),
    }
    return Shown(ChannelView(channel), {"parts": parts, "conditions": conditions}, notes)


def _formats(cohort: Cohort) -> Variable:
    """Each file's type, rate and number of channels."""
    properties = zip(
        cohort.units["file"], cohort.quality["sample_rate"], cohort.quality["channels"], strict=True
    )
    names = [
        f"{'mono' if channels == '1' else f'{channels}-channel'} "
        f"{_suffix(file)} at {float(rate) / 1000:g} kHz"
        for file, rate, channels in properties
    ]
    return Variable(np.array(names))


def _suffix(file: str) -> str:
    """What follows the last dot may be part of a person's name, and is then not repeated."""
    suffix = PurePath(file).suffix[1:].lower()
    return suffix if suffix.isalnum() and len(suffix) <= 4 else "audio"


def _sides(cohort: Cohort) -> list[tuple[np.ndarray, tuple[str, str]]]:
    """Each class against the rest, and what to call the two."""
    names = [f"\u201c{name}\u201d" for name in cohort.classes]
    if len(names) == 2:
        return [(cohort.labels == 1, (names[1], names[0]))]
    return [(cohort.labels == n, (name, "the other classes")) for n, name in enumerate(names)]


def _difference(cohort: Cohort, measures: np.ndarray, columns: np.ndarray) -> str:
    def clarity(side: tuple[np.ndarray, Any]) -> float:
        return abs(clearest_difference(measures, columns, side[0]).auc - 0.5)

    return describe_difference(measures, columns, *max(_sides(cohort), key=clarity))


def _format_difference(cohort: Cohort, formats: Variable) -> str:
    shares = [
        (
            (formats.values[chosen] == name).mean(),
            (formats.values[~chosen] == name).mean(),
            name,
            on,
        )
        for chosen, on in _sides(cohort)
        for name in formats.levels()
    ]
    own, others, name, (first, second) = max(shares, key=lambda found: found[0] - found[1])
    return f"The files are {name} for {own:.0%} of {first}, against {others:.0%} of {second}."


def _backgrounds(cohort: Cohort, measures: np.ndarray, kind: Kind) -> list[dict[str, Any]]:
    """Each class's quartiles in each band, where enough of its subjects were measured."""
    hz, levels = background_spectra(measures, kind)
    of_people = pd.DataFrame(levels).groupby([cohort.labels, cohort.subjects]).mean()
    rows = []
    for label, name in enumerate(cohort.classes):
        own = of_people.loc[label]
        low, middle, high = own.quantile([0.25, 0.5, 0.75]).astype(float).round(1).to_numpy()
        rows += [
            {"label": name, "hz": round(hz[n]), "low": low[n], "middle": middle[n], "high": high[n]}
            for n in np.flatnonzero(own.count() >= MIN_SUBJECTS)
        ]
    return rows
