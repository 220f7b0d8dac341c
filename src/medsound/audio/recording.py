"""One file to its segments. Training and prediction both go through here."""

import hashlib
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from medsound.audio.cough import holds_cough
from medsound.audio.decode import decode, resample, to_mono
from medsound.audio.levels import quality_figures
from medsound.audio.segment import Span, hysteresis, silence, whole
from medsound.errors import UnusableAudio
from medsound.files import file_digest
from medsound.settings import Segment

SILENT_DB = -80  # a few steps of a 16-bit recorder
PAPER_SHORTEST_S = 8000 / 22050  # margins included


@dataclass
class Recording:
    """What was learned of a file. With a `problem` it has no segments."""

    problem: str = ""
    detail: str = ""
    file_digest: str = ""
    audio_digest: str = ""  # of the decoded samples, so the same under any lossless container
    quality: dict[str, float] = field(default_factory=dict)
    events_s: list[tuple[float, float]] = field(default_factory=list)  # margins left out
    segments: list[np.ndarray] = field(default_factory=list)  # margins included


def read_recording(path: Path, settings: Segment) -> Recording:
    """Decode and segment a file. A bad file is reported in the result, never raised."""
    recording = Recording()
    try:
        channels, native_rate = decode(path)
        mono = to_mono(channels)
        recording.quality = quality_figures(channels, mono, native_rate)
        if recording.quality["level_db"] < SILENT_DB:
            raise UnusableAudio("silent")
        recording.file_digest = file_digest(path)
        recording.audio_digest = hashlib.sha256(mono.data).hexdigest()[:32]

        rate = settings.sample_rate
        samples = resample(mono, native_rate, rate)
        for start, end in find_events(samples, settings):
            recording.events_s.append((round(start / rate, 4), round(end / rate, 4)))
            recording.segments.append(_with_margins(samples, (start, end), settings).copy())
    except UnusableAudio as error:
        recording.problem, recording.detail = error.reason, error.detail
    return recording


def find_events(samples: np.ndarray, settings: Segment) -> list[Span]:
    rate = settings.sample_rate
    if len(samples) < 0.1 * rate:
        raise UnusableAudio("too short", "under 0.1 s")

    def between_silences() -> list[Span]:
        return silence(samples, rate, range_db=settings.range_db, dip_db=settings.dip_db)

    if settings.method == "silence":
        events = between_silences()
    elif settings.method == "whole":
        events = whole(samples, rate, range_db=settings.range_db)
    else:
        events = [
            event
            for event in hysteresis(samples, rate)
            if len(_with_margins(samples, event, settings)) > round(PAPER_SHORTEST_S * rate)
        ]
    if settings.require_cough:
        candidates = events if settings.method == "silence" else between_silences()
        if not holds_cough(samples, rate, candidates):
            raise UnusableAudio("no cough found")
    if not events:
        raise UnusableAudio("no segment found")
    return events


def _with_margins(samples: np.ndarray, event: Span, settings: Segment) -> np.ndarray:
    margin = round(settings.margin_s * settings.sample_rate)
    return samples[max(0, event[0] - margin) : event[1] + margin]
