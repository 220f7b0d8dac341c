"""A few recordings, with the parts of them that their clips keep."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from medsound.audio.mono import read_samples
from medsound.audio.pad import centre_crop
from medsound.audio.spans import Span, merged
from medsound.config import paths
from medsound.config.schema import Params
from medsound.corpus.cohort import Cohort
from medsound.corpus.layout import audio_paths, data_location
from medsound.corpus.stretches import spans
from medsound.errors import UnusableAudio, UserError
from medsound.report.canvas import COLOURS, Canvas, short
from medsound.tables import read_csv

SHOWN_RECORDINGS = 4
WAVEFORM_RATE, WAVEFORM_POINTS = 8000, 900
BAR_HEIGHT = 0.09  # of the waveform's


class Waveform(NamedTuple):
    label: str
    samples: np.ndarray  # at `WAVEFORM_RATE`
    clips: list[Span]  # likewise


def sample_waveforms(params: Params, cohort: Cohort) -> list[Waveform]:
    """A few recordings at random, taking the classes in turn."""
    shuffled = cohort.units.drop_duplicates("recording").sample(frac=1, random_state=0)
    turns = shuffled.groupby("label").cumcount()
    shown = shuffled.iloc[np.argsort(turns, kind="stable")[:SHOWN_RECORDINGS]]
    files = audio_paths(data_location(params), params.data.source, shown["file"])
    segments = read_csv(paths.SEGMENT / "segments.csv")
    waveforms = []
    for name, label, file, span in zip(
        shown["recording"], shown["label"], files, spans(shown), strict=True
    ):
        try:
            samples = read_samples(Path(file), WAVEFORM_RATE, params.segment.channel, span)
        except UnusableAudio as error:
            raise UserError(f"{file} can no longer be read ({error}).") from None
        own, start_s = segments[segments["recording"] == name], (span and span[0]) or 0
        waveforms.append(Waveform(label, samples, _kept(own, start_s, params)))
    return waveforms


def _kept(segments: pd.DataFrame, recording_start_s: float, params: Params) -> list[Span]:
    """What each segment's clip holds: its margins too, but only the middle of a long one."""
    kept = []
    for start_s, length in segments[["start_s", "samples"]].to_numpy(dtype=float):
        first_s = max(0, start_s - recording_start_s - params.segment.margin_s)
        crop = centre_crop(int(length), params.pad)
        ends_s = first_s + np.array([crop.start, crop.stop]) / params.segment.sample_rate
        start, end = (ends_s * WAVEFORM_RATE).round().astype(int).tolist()
        kept.append((start, end))
    return kept


def plot_segmentations(canvas: Canvas, waveforms: list[Waveform]) -> None:
    """What is kept is shaded once. Each clip has a bar beneath, a row lower where two meet."""
    with canvas.figure("segmentations", 9, 1.3 * len(waveforms) + 0.5) as figure:
        column = figure.subplots(len(waveforms), squeeze=False)[:, 0]
        for axes, (label, samples, clips) in zip(column, waveforms, strict=True):
            samples = samples / (2 * abs(samples).max() or 1)
            starts = np.arange(0, len(samples), max(1, len(samples) // WAVEFORM_POINTS))
            lows, highs = np.minimum.reduceat(samples, starts), np.maximum.reduceat(samples, starts)
            axes.broken_barh(_bars(merged(clips)), (-0.52, 1.04), color=COLOURS[0], alpha=0.2, lw=0)
            kept = np.ravel(merged(clips)).searchsorted(starts, "right") % 2 == 1
            for where, colour in ((None, "#b9c0c8"), (kept, "#39424e")):
                axes.fill_between(starts / WAVEFORM_RATE, lows, highs, where, color=colour, lw=0.4)
            for number, row in enumerate(_rows(clips, len(samples) // 200)):
                place = (-0.55 - (number + 1) * BAR_HEIGHT, 0.6 * BAR_HEIGHT)
                axes.broken_barh(_bars(row), place, color=COLOURS[0], lw=0)
            axes.set(yticks=[], xlim=(0, len(samples) / WAVEFORM_RATE))
            axes.set_title(short(label, 60), loc="left", pad=2)
        column[-1].set_xlabel("Seconds")


def _rows(clips: list[Span], gap: int) -> list[list[Span]]:
    """Each clip in the first row where it stays `gap` clear of the last; there are four at most."""
    rows: list[list[Span]] = [[], [], [], []]
    for clip in clips:
        ends = [row[-1][1] if row else -gap for row in rows]
        clear = [number for number, end in enumerate(ends) if end + gap <= clip[0]]
        rows[clear[0] if clear else int(np.argmin(ends))].append(clip)
    return [row for row in rows if row]


def _bars(stretches: list[Span]) -> list[tuple[float, float]]:
    return [(start / WAVEFORM_RATE, (end - start) / WAVEFORM_RATE) for start, end in stretches]
