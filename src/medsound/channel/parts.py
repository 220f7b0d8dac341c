"""Which measures are deaf to the person, for each kind of sound."""

from typing import Literal

import numpy as np

from medsound.channel.columns import BAND_EDGES_HZ, COLUMNS, MIDDLE_BANDS, TONE_EDGES_HZ

Kind = Literal["events", "voice", "heart"]

EVENT_METHODS = ("silence", "hysteresis")
HEART_TREBLE_DB = -6
STEADY_SWING_DB = 6
OVER_VOICE_HZ = 15000
PAUSED_SHARE = 0.25
SILENT_PAUSE_DB = -140

# Where all recordings are made alike, a tremor that lifts the peak by 2 dB would tell the classes
# apart. So these count only where they differ by more than this among the recordings.
LEAST_SPREAD = {
    **dict.fromkeys(["peak", "pause_depth", "floor_depth"], 12),
    **dict.fromkeys(["pause_levels", "floor_levels", "low"], 3),
    **dict.fromkeys(["cliff_hz", "fade_hz"], 80),
    **dict.fromkeys(["ripple", "floor_ripple"], 0.15),
    "holes": 0.005,
}

FILE_FORMAT = "file format"
# What the report calls each part, as in "the classes differ in ...".
PHRASES = {
    "background": "the background noise",
    "microphone": "the colour of the background, as a microphone or a filter gives it",
    "mains hum": "mains hum",
    "steady tones": "a steady tone, such as a fan's or a power supply's",
    "low band": "the band under 60 Hz",
    "high band": "the band over 15 kHz",
    "bandwidth": "the bandwidth",
    "codec traces": "the traces of a codec",
    "level": "the recording level",
    "gain control": "the depth of the quiet moments, as gain control or a noise gate sets it",
    "clipping": "clipping",
    "reverberation": "the reverberation of the room",
    FILE_FORMAT: "the files' type, rate or number of channels",
}
# Nearly any difference in the channel moves these, so another part names its cause better.
GENERAL_PARTS = ("background", "microphone", "gain control")


def kind_of_sound(measures: np.ndarray, method: str) -> Kind:
    """What a study's recordings hold, from their measures and `segment.method`.

    What is neither heartbeats nor events counts as a voice, whose parts assume the least.
    """
    treble, swing = (typical(measures[:, COLUMNS[name]])[0] for name in ("treble", "swing"))
    if not swing > STEADY_SWING_DB:
        return "voice"
    if treble < HEART_TREBLE_DB:
        return "heart"
    return "events" if method in EVENT_METHODS else "voice"


def deaf_parts(measures: np.ndarray, method: str) -> dict[str, np.ndarray]:
    """The parts of the channel that can be heard without the person, and their columns.

    Args:
        measures: A row from `measure_channel` for each recording of the study.
        method: The study's `segment.method`.

    Returns:
        The columns of each part, by its name in `PHRASES`. Columns that are nearly the same in
        all recordings are left out, and so are parts that have no others.
    """
    kind = kind_of_sound(measures, method)
    columns = _of_any_sound() | (
        _of_voice(measures) if kind == "voice" else _of_heart() if kind == "heart" else _of_events()
    )
    varies = _varies(measures)
    kept = {name: columns[name][varies[columns[name]]] for name in PHRASES if name in columns}
    return {name: part for name, part in kept.items() if len(part)}


def has_pauses(measures: np.ndarray) -> bool:
    """Whether enough recordings have some background, and not mere silence, around the sound."""
    pauses_db = measures[:, COLUMNS["pause_levels"][MIDDLE_BANDS]].mean(axis=1)
    return bool(np.mean(pauses_db > SILENT_PAUSE_DB) >= PAUSED_SHARE)


def typical(measures: np.ndarray) -> np.ndarray:
    """The median of each column over the recordings that have it, and NaN where none has."""
    return np.ma.median(np.ma.masked_invalid(measures), axis=0).filled(np.nan)


def _joined(*groups: str) -> np.ndarray:
    return np.concatenate([COLUMNS[group] for group in groups])


def _varies(measures: np.ndarray) -> np.ndarray:
    """Which columns are sometimes missing, or spread further than the person could move them."""
    missing = np.isnan(measures)
    filled = np.where(missing, typical(measures), measures)
    varies = np.ptp(filled, axis=0) > 0
    for group, least in LEAST_SPREAD.items():
        low, high = np.quantile(filled[:, COLUMNS[group]], [0.02, 0.98], axis=0)
        varies[COLUMNS[group]] = high - low > least
    return varies | (missing.any(axis=0) & ~missing.all(axis=0))


def _of_any_sound() -> dict[str, np.ndarray]:
    return {
        "mains hum": _joined("hum"),
        "bandwidth": _joined("cliff_hz"),
        "level": _joined("peak"),
        "clipping": COLUMNS["clipping"][:1],
    }


def _of_pauses() -> dict[str, np.ndarray]:
    return {
        "background": _joined("pause_levels"),
        "microphone": _joined("pause_colour", "pause_shape"),
        "gain control": _joined("pause_depth", "muted"),
    }


def _of_events() -> dict[str, np.ndarray]:
    return _of_pauses() | {
        "mains hum": _joined("hum", "hum_harmonics"),
        "steady tones": _joined("tone"),
        "bandwidth": _joined("cliff_hz", "fade_hz"),
        "codec traces": _joined("holes"),
        "reverberation": _joined("ripple"),
    }


def _of_voice(measures: np.ndarray) -> dict[str, np.ndarray]:
    """Noise within a voice's band may be breath, and a line at 100 Hz may be its pitch."""
    return (_of_pauses() if has_pauses(measures) else {}) | {
        "steady tones": COLUMNS["lone_tone"][TONE_EDGES_HZ[:-1] >= 1000],
        "low band": _joined("low"),
        "high band": COLUMNS["floor_levels"][BAND_EDGES_HZ[:-1] >= OVER_VOICE_HZ],
        "codec traces": _joined("holes"),
        "clipping": COLUMNS["clipping"][1:],
        "reverberation": COLUMNS["ripple"][1:],
    }


def _of_heart() -> dict[str, np.ndarray]:
    """Beats repeat, which makes a ripple of its own, and they reach into the low band."""
    return {
        "background": _joined("floor_levels"),
        "microphone": _joined("floor_colour", "floor_shape"),
        "gain control": _joined("floor_depth", "muted"),
        "mains hum": _joined("hum", "hum_harmonics"),
        "steady tones": _joined("tone"),
        "reverberation": _joined("floor_ripple"),
    }
