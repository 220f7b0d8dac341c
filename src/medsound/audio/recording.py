"""One file to its segments. Training and prediction both go through here."""

from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from medsound.audio import format_1
from medsound.audio.cough import coughs
from medsound.audio.decode import Stretch
from medsound.audio.descriptions import Describers
from medsound.audio.expected import expected_traits
from medsound.audio.mono import read_mono
from medsound.audio.opening import failures_as_reasons
from medsound.audio.segment import hysteresis, silence, whole, windows
from medsound.audio.spans import Span, merged
from medsound.audio.traits import TRAITS
from medsound.config.schema import Segment
from medsound.errors import PassingFailure, UnusableAudio
from medsound.files import file_digest

NO_COUGH = "no cough found"
SILENT_DB = -80  # a few steps of a 16-bit recorder
PAPER_SHORTEST_S = 8000 / 22050  # margins included


@dataclass
class Recording:
    """What was learned of a file. With a `problem` it has no segments and no descriptions."""

    problem: str = ""
    detail: str = ""
    passing: bool = False  # the problem is the system's and not the file's, so never cache it
    file_digest: str = ""  # empty for a stretch
    audio_digest: str = ""  # of the decoded samples, so the same under any lossless container
    quality: dict[str, float] = field(default_factory=dict)
    events_s: list[tuple[float, float]] = field(default_factory=list)  # margins left out
    segments: list[np.ndarray] = field(default_factory=list)  # margins included
    descriptions: dict[str, np.ndarray] = field(default_factory=dict)  # by describer


def read_recording(
    path: Path,
    settings: Segment,
    span: Stretch | None = None,
    *,
    as_format_1: bool = False,
    describers: Describers | None = None,
) -> Recording:
    """Decode and segment a file. A bad file is reported in the result, never raised.

    With `span`, a start and an end in seconds, all but `events_s` is of that stretch alone; the
    events count from the start of the file. `as_format_1` reads as models of format 1 were trained:
    with any constant offset left in the samples, and with their `silence` and cough check.
    The segments are views of one array, and may overlap.
    Each of the `describers` is given all the mono samples, their rate, and the events in samples.
    """
    recording, rate = Recording(), settings.sample_rate
    span = None if span == (None, None) else span
    start_s = (span[0] or 0) if span else 0
    try:
        with failures_as_reasons():
            mono = read_mono(path, rate, settings.channel, span, keep_offset=as_format_1)
            recording.quality = mono.quality
            if mono.quality["level_db"] < SILENT_DB:
                raise UnusableAudio("silent")
            recording.file_digest = "" if span else file_digest(path)
            recording.audio_digest = mono.digest
            events = find_events(mono.samples, settings, as_format_1)
            if settings.expect:
                traits = expected_traits(mono.samples, rate, merged(events), settings.expect)
                recording.descriptions[TRAITS] = traits
    except UnusableAudio as error:
        recording.problem, recording.detail = error.reason, error.detail
        recording.passing = isinstance(error, PassingFailure)
        return recording
    recording.events_s = [
        (round(start_s + start / rate, 4), round(start_s + end / rate, 4)) for start, end in events
    ]
    recording.segments = [_with_margins(mono.samples, event, settings) for event in events]
    recording.descriptions |= {
        name: describe(mono.samples, rate, merged(events))
        for name, describe in (describers or {}).items()
        if name not in recording.descriptions
    }
    return recording


def find_events(samples: np.ndarray, settings: Segment, as_format_1: bool = False) -> list[Span]:
    """With `require_cough`, `silence` gives only coughs, and other methods need there to be one."""
    rate = settings.sample_rate
    if len(samples) < 0.1 * rate:
        raise UnusableAudio("too short", "under 0.1 s")

    events: list[Span] = []
    if settings.method == "silence" or settings.require_cough:
        events = _between_silences(samples, settings, as_format_1)
    if settings.require_cough and not events:
        raise UnusableAudio(NO_COUGH)

    if settings.method == "whole":
        events = whole(samples, rate, range_db=settings.range_db)
    elif settings.method == "windows":
        events = windows(samples, rate, range_db=settings.range_db, window_s=settings.window_s)
    elif settings.method == "hysteresis":
        events = [
            event
            for event in hysteresis(samples, rate)
            if len(_with_margins(samples, event, settings)) > round(PAPER_SHORTEST_S * rate)
        ]
    if not events:
        raise UnusableAudio("no segment found")
    return events


def _between_silences(samples: np.ndarray, settings: Segment, as_format_1: bool) -> list[Span]:
    if as_format_1:
        find = format_1.coughs if settings.require_cough else format_1.silence
    else:
        find = coughs if settings.require_cough else silence
    return find(samples, settings.sample_rate, range_db=settings.range_db, dip_db=settings.dip_db)


def _with_margins(samples: np.ndarray, event: Span, settings: Segment) -> np.ndarray:
    margin = round(settings.margin_s * settings.sample_rate)
    return samples[max(0, event[0] - margin) : event[1] + margin]
