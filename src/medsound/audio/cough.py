"""The learned detector, which keeps the events that are coughs. docs/detector.md is its card."""

from functools import cache
from itertools import compress
from pathlib import Path

import numpy as np

from medsound.audio.events import propose, without_faint
from medsound.audio.levels import Normalised
from medsound.audio.patches import patches
from medsound.audio.spans import Span, highest_nearby
from medsound.graphs.running import Session

WEIGHTS = Path(__file__).with_name("cough.onnx")
LONGEST_S = 3
EVENTS_AT_ONCE = 32
# Coughs come in bouts, so beside a sure cough it is enough that an event is likely to be one.
SURE, LIKELY = 0.95, 0.7
BOUT_S = 3
FAINT_DB = 20  # under a cough of the same bout: a breath, an echo or somebody else


def coughs(samples: np.ndarray, rate: int, *, range_db: float, dip_db: float) -> list[Span]:
    """The coughs among the events between silences, whatever the gain and the other sounds."""
    events, peaks_db = propose(samples, rate, range_db=range_db, dip_db=dip_db)
    short = np.array([end - start < LONGEST_S * rate for start, end in events])
    scores = cough_scores(samples, rate, events) * short
    kept = (scores >= LIKELY) & (highest_nearby(scores, events, BOUT_S * rate) >= SURE)
    return without_faint(list(compress(events, kept)), peaks_db[kept], BOUT_S * rate, FAINT_DB)


def cough_scores(samples: np.ndarray, rate: int, events: list[Span]) -> np.ndarray:
    """How like a cough each event is, from 0 to 1."""
    scaled, scores = Normalised(samples), np.empty(len(events))
    for first in range(0, len(events), EVENTS_AT_ONCE):
        some = slice(first, first + EVENTS_AT_ONCE)
        scores[some] = _detector(WEIGHTS)(patches(scaled, rate, events[some]))[:, 0]
    return scores


@cache
def _detector(weights: Path) -> Session:
    return Session(weights.read_bytes(), threads=1)  # Each worker has a core to itself.
