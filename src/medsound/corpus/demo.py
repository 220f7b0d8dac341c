"""A synthetic corpus in COUGHVID's layout and formats, with known and independent factors.

The label sets a resonance, the cough type a low rumble, the severity the length, and each
recording has a voice of its own. None of it imitates the sound of a disease.
"""

from functools import partial
from pathlib import Path

import av
import numpy as np
import pandas as pd

from medsound.corpus.layout import TABLE_NAME
from medsound.files import write_text
from medsound.parallel import map_parallel
from medsound.tables import write_csv

RATE = 48000
RESONANCE_HZ = {"healthy": 2600, "COVID-19": 3700}
RUMBLE = {"dry": 0.0, "wet": 8.0}
LENGTH_S = {"pseudocough": 0.22, "mild": 0.38, "severe": 0.62}
CODECS = {"webm": "libopus", "ogg": "libopus", "wav": "pcm_s16le"}
SIGNS = ["dyspnea", "wheezing", "stridor", "choking", "congestion"]
EXPERTS = 4


def generate(folder: Path, count: int, jobs: int | None = 1) -> None:
    """Write `count` recordings and their table; the same ones every time."""
    write_text(folder / "SYNTHETIC.txt", "These recordings and ratings are synthetic.\n")
    write = partial(_write_recording, folder.resolve())
    rows = map_parallel(write, range(count), "generate", jobs=jobs, worthwhile_from=100)
    write_csv(folder / TABLE_NAME, pd.DataFrame(rows).fillna(""))


def synthesise(rng: np.random.Generator, label: str, cough_type: str, severity: str) -> np.ndarray:
    """Two to four coughs in one voice, over faint noise, at `RATE`."""
    pitch_hz, formant_hz = rng.uniform(110, 260), rng.uniform(700, 1300)
    resonance_hz = RESONANCE_HZ[label] * rng.lognormal(0, 0.09)
    parts = [np.zeros(int(0.3 * RATE))]
    for _ in range(rng.integers(2, 5)):
        length = round(LENGTH_S[severity] * rng.uniform(0.9, 1.1) * 100) * RATE // 100
        seconds = np.arange(length) / RATE
        hz = np.fft.rfftfreq(length, 1 / RATE)
        shape = (
            0.35 / (1 + (hz / 5000) ** 2)
            + _peak(hz, formant_hz, 250)
            + 1.5 * _peak(hz, resonance_hz, 220)
            + RUMBLE[cough_type] * _peak(hz, 220, 110)
        )
        voicing = 1 + 0.6 * np.sin(2 * np.pi * pitch_hz * seconds)
        breath = np.fft.irfft(np.fft.rfft(rng.standard_normal(length) * voicing) * shape, length)
        envelope = np.minimum(seconds / 0.01, 1) * np.exp(-3.2 * seconds / seconds[-1])
        pause = np.zeros(int(rng.uniform(0.25, 0.45) * RATE))
        parts += [breath * envelope * rng.uniform(0.7, 1), pause]
    samples = np.concatenate(parts)
    samples = samples / abs(samples).max() + rng.normal(0, 3e-4, len(samples))
    return (samples * rng.uniform(0.4, 0.9)).astype(np.float32)


def write_audio(path: Path, samples: np.ndarray) -> None:
    """Encode mono samples at `RATE` by the path's suffix, to the same bytes every time."""
    kind = path.suffix[1:]
    with av.open(str(path), "w", kind, container_options={"fflags": "+bitexact"}) as container:
        options = {"compression_level": "3"}
        stream = container.add_stream(CODECS[kind], RATE, options, layout="mono")
        assert isinstance(stream, av.AudioStream)
        frame = av.AudioFrame.from_ndarray(samples[None], format="flt", layout="mono")
        frame.sample_rate = RATE
        container.mux([*stream.encode(frame), *stream.encode(None)])


def _peak(hz: np.ndarray, centre_hz: float, width_hz: float) -> np.ndarray:
    return np.exp(-0.5 * ((hz - centre_hz) / width_hz) ** 2)


def _write_recording(folder: Path, index: int) -> dict[str, str]:
    rng = np.random.default_rng(index)
    # Counting through the factors keeps them independent even in a small corpus.
    label = "COVID-19" if index % 5 < 2 else "healthy"
    cough_type, severity = list(RUMBLE)[index % 2], list(LENGTH_S)[index % 3]
    has_cough = index % 31 != 30
    samples = synthesise(rng, label, cough_type, severity)
    if not has_cough:
        samples = rng.normal(0, 0.01, len(samples)).astype(np.float32)
    uuid = f"synthetic-{index:05d}"
    write_audio(folder / f"{uuid}.{rng.choice(list(CODECS), p=[0.8, 0.1, 0.1])}", samples)

    row = {
        "uuid": uuid,
        "cough_detected": f"{rng.uniform(0.85, 1) if has_cough else rng.uniform(0, 0.2):.4f}",
        "age": str(rng.integers(18, 80)),
        "gender": str(rng.choice(["female", "male"])),
        "respiratory_condition": str(rng.random() < 0.2),
        "fever_muscle_pain": str(rng.random() < (0.35 if label == "COVID-19" else 0.1)),
        "status": label,
        "status_SSL": label,
    }
    rating = {"quality": "good", "cough_type": cough_type, "severity": severity}
    rating |= dict.fromkeys(SIGNS, "False")
    raters = rng.choice(EXPERTS, rng.integers(1, 3), replace=False)
    for expert in range(EXPERTS):
        row |= {f"{key}_{expert + 1}": text * (expert in raters) for key, text in rating.items()}
    return row
