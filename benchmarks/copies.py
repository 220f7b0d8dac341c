"""Near copies: what is found in real corpora, how many planted ones are, and the time at scale.

    python benchmarks/copies.py DATA [--planted 50]
    python benchmarks/copies.py --scale 34000

DATA holds covid19-cough/, svd/, voiced/ and heart/, each with a recordings.csv.
"""

import argparse
import resource
import tempfile
import time
from pathlib import Path

import av
import numpy as np
import pandas as pd

from medsound.audio.fingerprint import RATE, fingerprint
from medsound.audio.matching import find_matches
from medsound.audio.mono import read_mono, read_samples
from medsound.audio.resampling import resample
from medsound.errors import UnusableAudio

CORPORA = ["covid19-cough", "svd", "voiced", "heart"]
FULL_RATE = 48000
LONGEST_S = 10


def plant(samples: np.ndarray, rng: np.random.Generator, folder: Path) -> dict[str, np.ndarray]:
    """Copies of each kind, as read back from their files. All start at a random sample."""

    def stored(sound, codec="pcm_s16le", suffix="wav", rate=FULL_RATE, bit_rate=0):
        with av.open(str(path := folder / f"copy.{suffix}"), "w") as output:
            stream = output.add_stream(codec, rate, layout="mono")
            stream.bit_rate = bit_rate
            sound = resample(sound, FULL_RATE, rate).clip(-1, 1)[None]
            frame = av.AudioFrame.from_ndarray(sound, format="flt", layout="mono")
            frame.sample_rate = rate
            output.mux([*stream.encode(frame), *stream.encode(None)])
        return read_samples(path, RATE)

    samples = samples[rng.integers(FULL_RATE // 50) :]
    tenth, loudest = len(samples) // 10, int(np.abs(samples).argmax())
    beside = max(samples[:loudest][:-2400], samples[loudest + 2400 :], key=lambda s: s @ s)
    around = samples[max(loudest - FULL_RATE // 4, 0) :][: FULL_RATE // 2]
    noise = rng.normal(0, samples.std() / 30, len(samples)).astype(np.float32)
    return {
        "trimmed": stored(samples[tenth:-tenth]),
        "20 dB quieter": stored(samples / 10),
        "louder, clipped": stored(samples * 1.5 / np.abs(samples).max()),
        "8 kHz": stored(samples, rate=8000),
        "4 kHz": stored(samples, rate=4000),
        "MP3 64k": stored(samples, "libmp3lame", "mp3", 44100, 64000),
        "AAC 32k": stored(samples, "aac", "m4a", 16000, 32000),
        "Opus 24k": stored(samples, "libopus", "ogg", bit_rate=24000),
        "Opus 12k": stored(samples, "libopus", "ogg", bit_rate=12000),
        "noise at -30 dB": stored(samples + noise),
        "piece of 0.5 s": stored(around),
        "piece without the peak": stored(beside),
        "the same as MP3": stored(beside, "libmp3lame", "mp3", 44100, 64000),
    }


def measure(folder: Path, planted: int) -> pd.Series:
    """Print the corpus's own pairs, and return the share of each kind of copy found among it."""
    distinct, seconds = {}, np.zeros(2)
    for name in pd.read_csv(folder / "recordings.csv")["path"]:
        start = time.process_time()
        try:
            mono = read_mono(folder / name, RATE, "mix", None)
        except UnusableAudio:
            continue
        decoded = time.process_time()
        distinct.setdefault(mono.digest, (name, fingerprint(mono.samples, RATE)))
        seconds += [decoded - start, time.process_time() - decoded]
    names, prints = zip(*distinct.values(), strict=True)
    own = find_matches(prints)
    print(f"{folder.name}: {len(own)} pairs among {len(names)} recordings")
    print("  decoding {:.1f} s, fingerprints {:.1f} s".format(*seconds))
    for match in own:
        print(" ", names[match.first], names[match.second], match.offset_s, match.similarity)

    rng = np.random.default_rng(0)
    chosen = rng.choice(len(names), planted, replace=False)
    with tempfile.TemporaryDirectory() as scratch:
        sounds = (read_samples(folder / names[number], FULL_RATE, "mix") for number in chosen)
        copies = [plant(sound[: LONGEST_S * FULL_RATE], rng, Path(scratch)) for sound in sounds]
    recall, related = {}, {match[:2] for match in own} | {match[1::-1] for match in own}
    for kind in copies[0]:
        added = [fingerprint(copy[kind], RATE) for copy in copies]
        pairs = {match[:2] for match in find_matches([*prints, *added], known=len(prints))}
        recall[kind] = np.mean([(n, len(prints) + i) in pairs for i, n in enumerate(chosen)])
        origins = [*range(len(prints)), *chosen]
        wrong = {(origins[a], origins[b]) for a, b in pairs if origins[a] != origins[b]} - related
        for first, second in wrong:
            print(f"  unexpected with '{kind}':", names[first], names[second])
    return pd.Series(recall, name=folder.name)


def scale(count: int) -> None:
    """Search fingerprints of 10 s of random bits, of which one in a hundred is a piece."""
    rng = np.random.default_rng(0)
    prints = list(rng.integers(2**32, size=(count, 620, 2), dtype=np.uint32))
    prints[1::100] = [one[100:300] for one in prints[:-1:100]]
    start = time.process_time()
    found = len(find_matches(prints))
    peak_mb = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024
    print(f"{count} recordings: {found} pairs, {time.process_time() - start:.1f} s, {peak_mb} MB")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path, nargs="?")
    parser.add_argument("--planted", type=int, default=50)
    parser.add_argument("--scale", type=int)
    options = parser.parse_args()
    if options.scale:
        scale(options.scale)
    if options.data:
        recalls = [measure(options.data / name, options.planted) for name in CORPORA]
        print(pd.concat(recalls, axis=1).round(2))
