"""Which measures are deaf to the person, for each kind of sound."""

from typing import Literal

import numpy as np

from medsound.channel.columns import BAND_EDGES_HZ, COLUMNS, LOW_EDGES_HZ, TONE_EDGES_HZ

Kind = Literal["events", "voice", "heart"]

EVENT_METHODS = ("silence", "hysteresis")
HEART_TREBLE_DB = -10
STEADY_SWING_DB = 6
OVER_VOICE_HZ = 15000
UNDER_HEART_HZ = 16
PAUSED_SHARE = 0.25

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
}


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
        The columns of each part, by its name in `PHRASES`. Columns that are the same in all
        recordings are left out, and so are parts that have no others.
    """
    kind = kind_of_sound(measures, method)
    parts = {"mains hum": ["hum"], "bandwidth": ["cliff_hz"], "level": ["peak"]}
    columns = {name: _joined(*groups) for name, groups in parts.items()}
    columns["clipping"] = _joined("clipping")
    columns |= {"events": _of_events, "voice": _of_voice, "heart": _of_heart}[kind](measures)
    missing = np.isnan(measures)
    varies = ((measures != measures[:1]) & ~(missing & missing[:1])).any(axis=0)
    kept = {name: columns[name][varies[columns[name]]] for name in PHRASES if name in columns}
    return {name: part for name, part in kept.items() if len(part)}


def typical(measures: np.ndarray) -> np.ndarray:
    """The median of each column over the recordings that have it, and NaN where none has."""
    return np.ma.median(np.ma.masked_invalid(measures), axis=0).filled(np.nan)


def _joined(*groups: str) -> np.ndarray:
    return np.concatenate([COLUMNS[group] for group in groups])


def _of_pauses() -> dict[str, np.ndarray]:
    return {
        "background": _joined("pause"),
        "microphone": _joined("pause_colour"),
        "gain control": _joined("pause_depth", "muted"),
    }


def _of_events(measures: np.ndarray) -> dict[str, np.ndarray]:
    return _of_pauses() | {
        "mains hum": _joined("hum", "hum_harmonics"),
        "steady tones": _joined("tone"),
        "low band": _joined("low"),
        "bandwidth": _joined("cliff_hz", "fade_hz"),
        "codec traces": _joined("holes"),
        "reverberation": _joined("ripple"),
    }


def _of_voice(measures: np.ndarray) -> dict[str, np.ndarray]:
    """Noise within a voice's band may be breath, and a line at 100 Hz may be its pitch."""
    has_pauses = np.isfinite(measures[:, COLUMNS["pause"][0]]).mean() >= PAUSED_SHARE
    return (_of_pauses() if has_pauses else {}) | {
        "steady tones": COLUMNS["lone_tone"][TONE_EDGES_HZ[:-1] >= 1000],
        "low band": _joined("low"),
        "high band": COLUMNS["floor"][BAND_EDGES_HZ[:-1] >= OVER_VOICE_HZ],
        "codec traces": _joined("holes"),
        "reverberation": COLUMNS["ripple"][1:],
    }


def _of_heart(measures: np.ndarray) -> dict[str, np.ndarray]:
    """Beats repeat, which makes a ripple of its own, and a third sound reaches down to 20 Hz."""
    return {
        "background": _joined("floor"),
        "microphone": _joined("floor_colour"),
        "gain control": _joined("floor_depth", "muted"),
        "mains hum": _joined("hum", "hum_harmonics"),
        "steady tones": _joined("tone"),
        "low band": COLUMNS["low"][LOW_EDGES_HZ[1:] <= UNDER_HEART_HZ],
    }
