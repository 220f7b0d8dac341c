"""The demo: a synthetic corpus in COUGHVID's layout and formats."""

from functools import partial
from pathlib import Path

import av
import numpy as np
import pandas as pd

from medsound.corpus.layout import TABLE_NAME
from medsound.corpus.synthesis import RATE, factors, synthesise
from medsound.files import write_text
from medsound.parallel import map_parallel
from medsound.tables import write_csv

CODECS = {"webm": "libopus", "ogg": "libopus", "wav": "pcm_s16le"}
SIGNS = ["dyspnea", "wheezing", "stridor", "choking", "congestion"]
EXPERTS = 4
HUMMING_SHARE = {"healthy": 0.05, "COVID-19": 0.95}


def generate(folder: Path, count: int, jobs: int | None = 1, *, shortcut: bool = False) -> None:
    """Write `count` recordings and their table; the same ones every time.

    With `shortcut` the classes cough alike, and nearly all of the ill are recorded beside a hum.
    """
    write_text(folder / "SYNTHETIC.txt", "These recordings and ratings are synthetic.\n")
    write = partial(_write_recording, folder.resolve(), shortcut)
    rows = map_parallel(write, range(count), "generate", jobs=jobs, worthwhile_from=100)
    write_csv(folder / TABLE_NAME, pd.DataFrame(rows).fillna(""))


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


def _mains_hum(rng: np.random.Generator, length: int) -> np.ndarray:
    turns = 2 * np.pi * 50 * np.arange(length) / RATE
    buzz = np.sum([np.sin(n * turns + rng.uniform(0, 7)) / n for n in range(1, 8)], axis=0)
    return (buzz * rng.uniform(0.002, 0.004)).astype(np.float32)


def _write_recording(folder: Path, shortcut: bool, index: int) -> dict[str, str]:
    rng = np.random.default_rng(index)
    label, cough_type, severity = factors(index)
    has_cough = index % 31 != 30
    samples = synthesise(rng, "healthy" if shortcut else label, cough_type, severity)
    if shortcut and rng.random() < HUMMING_SHARE[label]:
        samples += _mains_hum(rng, len(samples))
    if not has_cough:
        samples = rng.normal(0, 0.01, len(samples)).astype(np.float32)
    uuid = f"synthetic-{index:05d}"
    write_audio(folder / f"{uuid}.{rng.choice(list(CODECS), p=[0.8, 0.1, 0.1])}", samples)

    row = {
        "uuid": uuid,
        "subject": f"person-{index:05d}",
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
