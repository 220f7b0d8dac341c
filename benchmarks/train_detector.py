"""Train the cough detector that ships in the package. docs/detector.md gives the command.

It needs the program espeak-ng, for generated speech. The same folders and seed give the same
weights on the same machine. Only the recordings that are dealt to training are read.
"""

import argparse
import shutil
import zlib
from pathlib import Path

import joblib
import numpy as np
import pandas as pd
import torch
from detector.examples import GENERATED, generated_examples, real_examples
from detector.network import fit
from detector.sources import Source, add_folders, audio_files, real_sources

from medsound.audio.cough import WEIGHTS
from medsound.graphs.tracing import trace

SUSTAINED_FILES = 250  # of vowels, and of heart sounds
COUGH_SHARE = 0.4  # of each batch


def examples_of(sources, seed):
    """All patches, their labels and their kinds. No recording's passes depend on another's."""

    def rng(name):
        return np.random.default_rng([seed, zlib.crc32(name.encode())])

    makers = [(source.kind, real_examples(source, rng(source.path.name))) for source in sources]
    makers += [(make.__name__, generated_examples(make, rng(make.__name__))) for make in GENERATED]
    passes = [(*found, [kind] * len(found[1])) for kind, maker in makers for found in maker]
    return tuple(map(np.concatenate, zip(*passes, strict=True)))


def chances_of(labels, kinds):
    """Within each class, a kind of sound is drawn by the square root of its number of patches."""
    table = pd.DataFrame({"label": labels, "kind": kinds})
    weights = table.groupby(["label", "kind"])["kind"].transform("size") ** -0.5
    weights /= weights.groupby(labels).transform("sum")
    return weights.to_numpy() * np.where(labels, COUGH_SHARE, 1 - COUGH_SHARE)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    add_folders(parser)
    parser.add_argument("--vowels", type=Path, required=True, help="any sustained vowels")
    parser.add_argument("--hearts", type=Path, required=True, help="any heart sounds")
    parser.add_argument(
        "--leave-out", nargs="*", default=[], help="kinds, by how their names start"
    )
    parser.add_argument("--steps", type=int, default=8000)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--cache", help="a folder for the patches; empty it after editing the code")
    parser.add_argument("--out", type=Path, default=WEIGHTS)
    given = parser.parse_args()
    if not shutil.which("espeak-ng"):
        parser.error("Install the program espeak-ng, which speaks the generated words.")

    sources = [source for source in real_sources(given) if source.part == "training"]
    for kind in ("vowels", "hearts"):
        files = audio_files(getattr(given, kind))
        chosen = np.random.default_rng(given.seed).permutation(len(files))[:SUSTAINED_FILES]
        sources += [Source(files[index], kind, "training") for index in chosen]
    make = joblib.Memory(given.cache, mmap_mode="r", verbose=0).cache(examples_of)
    patches, labels, kinds = make(sources, given.seed)
    used = np.array([not kind.startswith(tuple(given.leave_out)) for kind in kinds])
    print(pd.crosstab(kinds[used], labels[used], rownames=["kind"], colnames=["cough"]))
    chances = np.zeros(len(labels))
    chances[used] = chances_of(labels[used], kinds[used])

    torch.set_num_threads(1)
    network = fit(patches, labels, chances, given.steps, given.seed)
    given.out.write_bytes(trace(network, patches[::500].astype(np.float32)).SerializeToString())
    print(f"{given.out}: {given.out.stat().st_size / 1000:.0f} kB")


if __name__ == "__main__":
    main()
