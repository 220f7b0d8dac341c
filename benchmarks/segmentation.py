"""Event F1 of the segmenters, and the errors of the cough detector, on what it did not train on.

docs/detector.md gives the command. A found event matches a marked cough if their overlap over union
is above a half. Choose settings with `--part tuning`, and report the default, `test`.
"""

import argparse
import contextlib
from collections import defaultdict
from functools import partial
from pathlib import Path

import numpy as np
import planting
from detector import generated
from detector.examples import overlaps
from detector.sources import Source, add_folders, audio_files, real_sources
from planting_person import noise

from medsound.audio import cough, format_1
from medsound.audio.levels import frame_levels_db, peak_normalised
from medsound.audio.mono import read_samples
from medsound.audio.resampling import resample
from medsound.audio.segment import hysteresis, silence
from medsound.config.loading import load_params
from medsound.errors import UnusableAudio

SETTINGS = load_params(Path(__file__).parents[1] / "params.yaml").segment
RATE = SETTINGS.sample_rate
LEVELS = {"rate": RATE, "range_db": SETTINGS.range_db, "dip_db": SETTINGS.dip_db}
CHECKS = {
    "silence with the detector": partial(cough.coughs, **LEVELS),
    "format 1": partial(format_1.coughs, **LEVELS),
}
SEGMENTERS = CHECKS | {
    "silence alone": partial(silence, **LEVELS),
    "hysteresis": partial(hysteresis, rate=RATE),
}
MIX_S, MIX_RANGE_DB, MIX_NOISE_DB = 600, 30, -70
IN_A_MIX = {"coughs": 15, "speech": 20, "bangs": 30}


def with_noise(samples):
    spread = 10 ** ((frame_levels_db(samples, RATE).max() - 35) / 20)
    return samples + np.random.default_rng(0).normal(0, spread, len(samples)).astype(np.float32)


def by_telephone(samples):
    """At 8 kHz, without bass, and through MP3 at 16 kbit/s."""
    rng = np.random.default_rng(0)
    narrow = planting.high_pass(resample(peak_normalised(samples), RATE, 8000), 8000, 3, rng)
    return resample(planting.mp3(narrow, 8000, 2, rng), 8000, RATE)


def mixes(marked, speech, rng):
    """Yield ten minutes of coughs, speech and generated bangs, each at a level of its own."""
    unmarked = np.empty((0, 2))
    for first in range(0, len(marked), IN_A_MIX["coughs"]):
        parts = marked[first:][: IN_A_MIX["coughs"]]
        parts += [(speech[n], unmarked) for n in rng.permutation(len(speech))[: IN_A_MIX["speech"]]]
        parts += [(generated.bang(RATE, rng), unmarked) for _ in range(IN_A_MIX["bangs"])]
        spare = MIX_S * RATE - sum(len(sound) for sound, _ in parts)
        pauses = (rng.dirichlet(np.ones(len(parts))) * spare).astype(int)
        pink = noise(MIX_S * RATE, RATE, lambda hz: np.maximum(hz, 20) ** -0.5, rng)
        mix, marks, at = (pink * 10 ** (MIX_NOISE_DB / 20)).astype(np.float32), [], 0
        for index, pause in zip(rng.permutation(len(parts)), pauses, strict=True):
            sound, marks_s = parts[index]
            gain = 10 ** (-rng.uniform(0, MIX_RANGE_DB) / 20)
            mix[at:][: len(sound)] += gain * peak_normalised(sound)
            marks.append(marks_s + at / RATE)
            at += len(sound) + pause
        yield mix, np.vstack(marks)


def report_events(condition, recordings, segmenters):
    coughs = sum(len(marks_s) for _, marks_s in recordings)
    print(f"{condition}: {len(recordings)} recordings, {coughs} coughs")
    for name, segment in segmenters.items():
        found = matched = stray = 0
        for samples, marks_s in recordings:
            shares = overlaps(np.reshape(segment(samples), (-1, 2)) / RATE, marks_s)
            found += len(shares)
            matched += (shares > 0.5).any(axis=0).sum()
            stray += (shares <= 0).all(axis=1).sum()
        f1 = 2 * matched / (found + coughs)
        print(f"  {name}: F1 {f1:.3f}; {matched} of {found} events match, {stray} touch no cough")


def report_passes(kind, sounds):
    new, old = (sum(bool(check(sound)) for sound in sounds) for check in CHECKS.values())
    print(f"  {kind}: {new} of {len(sounds)} ({new / len(sounds):.1%}); format 1: {old}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    add_folders(parser)
    parser.add_argument(
        "--unheard", nargs="*", type=Path, default=[], help="folders without coughs"
    )
    parser.add_argument("--part", choices=["test", "tuning"], default="test")
    parser.add_argument("--weights", type=Path, default=cough.WEIGHTS)
    given = parser.parse_args()
    cough.WEIGHTS = given.weights

    sources = [source for source in real_sources(given) if source.part == given.part]
    for folder in given.unheard:
        sources = [source for source in sources if source.path.parent != folder]
        sources += [Source(file, folder.name, given.part) for file in audio_files(folder)]
    sounds, marked = defaultdict(list), []
    for source in sources:
        with contextlib.suppress(UnusableAudio):
            sounds[source.kind].append(samples := read_samples(source.path, RATE, "mix"))
            marked += [] if source.marks_s is None else [(samples, source.marks_s)]

    conditions = {
        "As recorded": np.asarray,
        "A tenth of the gain": lambda samples: samples / 10,
        "Noise at -35 dB": with_noise,
        "By telephone": by_telephone,
    }
    for condition, change in conditions.items():
        report_events(condition, [(change(x), marks_s) for x, marks_s in marked], SEGMENTERS)
    mixed = list(mixes(marked, sounds["speech"], np.random.default_rng(0)))
    report_events("Ten-minute mixes", mixed, CHECKS)

    print("Recordings in which a cough is found")
    for kind, group in sorted(sounds.items()):
        report_passes(kind, group)
    for kind in ("coughvid, marked", "speech"):
        report_passes(f"{kind}, by telephone", list(map(by_telephone, sounds[kind])))


if __name__ == "__main__":
    main()
