"""What `segment.expect` and an exported model's guard let through: guard.py DATA

DATA holds svd/, voiced/, heart/, other-sounds/ and covid19-cough/. The ranges and tolerances were
set on one half of the speakers and files. Guards are fitted on that half, and tried on the other.
"""

import sys
import zlib
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import strange_sounds

from medsound.audio.expected import KINDS
from medsound.audio.mono import read_samples
from medsound.audio.ranges import distance
from medsound.audio.recording import find_events
from medsound.audio.resampling import resample
from medsound.audio.spans import merged
from medsound.audio.traits import measure_traits
from medsound.config.schema import Segment
from medsound.errors import UnusableAudio
from medsound.inference.guard import Guard

RATE = strange_sounds.RATE
VOWEL = Segment("windows", 50000, 0, 40, 20, require_cough=False, window_s=1.25)
SETTINGS = {"vowel": VOWEL, "heart": replace(VOWEL, sample_rate=2000, window_s=3)}
OWN = {"vowel": ["svd", "voiced"], "heart": ["heart"]}
HEARD_HZ = 12000  # by the log-mel of the voice preset
SMALL_STUDY, DRAWS, GENERATED, COUGHS = 40, 20, 40, 200


def is_tried(key: str) -> bool:
    return bool(zlib.crc32(key.encode()) % 2)


def sounds(data: Path) -> Iterator[tuple[dict[str, str], np.ndarray, int]]:
    """Each sound's corpus, label, site and the key that deals it, with its samples and rate."""
    for corpus, rate in {"svd": 50000, "voiced": 8000, "heart": 2000}.items():
        for row in pd.read_csv(data / corpus / "recordings.csv", dtype=str).to_dict("records"):
            key = row.get("speaker", Path(row["path"]).name)
            about = {"corpus": corpus, "label": row["label"], "site": row.get("site"), "key": key}
            yield about, (samples := read_samples(data / corpus / row["path"], rate)), rate
            if corpus == "svd" and is_tried(key):
                narrow = resample(resample(samples, rate, 8000), 8000, rate)
                yield about | {"corpus": "svd through 8 kHz"}, np.rint(narrow * 2**15), rate
    files = [*data.glob("other-sounds/*/*"), *sorted(data.glob("covid19-cough/audio/*"))[:COUGHS]]
    for file in sorted(files):
        corpus = {"speech": "speech", "audio": "coughs"}.get(file.parent.name, "everyday")
        if is_tried(key := file.name.split("-")[corpus == "everyday"]):
            about = {"corpus": corpus, "label": file.parent.name, "key": key}
            try:
                yield about, (samples := read_samples(file, RATE, "mix")), RATE
            except UnusableAudio:
                continue
            if corpus == "speech":
                yield about | {"corpus": "0.7 s of speech"}, samples[RATE : RATE * 17 // 10], RATE
    for number, kind in enumerate(strange_sounds.KINDS):
        for seed in range(1000, 1000 + GENERATED):
            about = {"corpus": "generated", "label": kind.__name__, "key": ""}
            yield about, strange_sounds.generate(number, seed), RATE


def measured(data: Path) -> pd.DataFrame:
    """A row for each sound under each kind's settings. Without a segment it has no traits."""
    rows = []
    for about, samples, rate in sounds(data):
        tried = about["corpus"] == "generated" or is_tried(about["key"])
        for kind, settings in SETTINGS.items():
            if tried or about["corpus"] in OWN[kind]:
                heard = resample(samples, rate, settings.sample_rate)
                try:
                    events = merged(find_events(heard, settings))
                    traits = measure_traits(heard, settings.sample_rate, events)
                except UnusableAudio:
                    traits = None
                rows.append(about | {"kind": kind, "tried": tried, "traits": traits})
    return pd.DataFrame(rows)


def fitted(rows: pd.DataFrame) -> Guard:
    return Guard.fit(np.stack(rows["traits"].tolist()), rows["key"].to_numpy(), HEARD_HZ)


def passes(guard: Guard, rows: pd.DataFrame) -> pd.Series:
    return rows["traits"].map(lambda one: one is not None and not guard.objection(one))


def small_studies(known: pd.DataFrame) -> Iterator[Guard]:
    people, rng = known["key"].unique(), np.random.default_rng(0)
    for _ in range(DRAWS):
        yield fitted(known[known["key"].isin(rng.permutation(people)[:SMALL_STUDY])])


def report(kind: str, rows: pd.DataFrame) -> None:
    known, tried = rows[~rows["tried"]].dropna(subset="traits"), rows[rows["tried"]]
    expected = tried["traits"].map(
        lambda one: one is not None and distance(one, KINDS[kind][1]) <= 1
    )
    shares = {"expect alone": expected}
    for corpus in OWN[kind]:
        own = known[known["corpus"] == corpus]
        shares[f"{corpus}: guard alone"] = (guarded := passes(fitted(own), tried))
        shares[f"{corpus}: both"] = expected & guarded
        small = np.mean([passes(guard, tried) for guard in small_studies(own)], axis=0)
        shares[f"{corpus}: both, {SMALL_STUDY} people"] = expected * small
    table = 100 * pd.DataFrame(shares).astype(float)
    print(f"\nPer cent scored by a {kind} model")
    for groups in (tried["corpus"], [tried["corpus"], tried["label"]]):
        by_group = table.groupby(groups)
        print(by_group.mean().round(1).assign(files=by_group.size()).to_string(), end="\n\n")
    for site, there in tried.groupby("site") if kind == "heart" else []:
        others = known[known["site"] != site]
        guards = {
            "the other sites": [fitted(others)],
            f"{SMALL_STUDY} of them": small_studies(others),
        }
        for name, some in guards.items():
            share = np.mean([passes(guard, there) & expected[there.index] for guard in some])
            print(f"Site {site}, learned on {name}: {share:.1%} of {len(there)}")


if __name__ == "__main__":
    for name, part in measured(Path(sys.argv[1])).groupby("kind"):
        report(name, part)
