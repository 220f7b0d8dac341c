"""The features of all clips, streamed into one file. Workers import this, so it stays light."""

import zlib
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np

from medsound.audio.pad import Clip, pad
from medsound.audio.perturbing import random_channel
from medsound.features.extractor import Extractor
from medsound.files import sealing
from medsound.parallel import chunks, map_parallel
from medsound.runner.clips import Clips

CLIPS_PER_TASK = 64


@dataclass(frozen=True)
class Change:
    """How clips are altered: by noise at `snr_db`, or without it by a random channel."""

    seed: int
    snr_db: float | None = None


def write_features(
    path: Path, clips: Clips, extractor: Extractor, jobs: int | None, change: Change | None = None
) -> None:
    """Stream all clips' features into one array file."""
    count = len(clips.spans)
    tasks = [replace(clips, spans=spans) for spans in chunks(clips.spans, CLIPS_PER_TASK)]
    in_process = count < extractor.clips_worth_workers
    work = partial(_extract, extractor, change)
    with sealing(path) as file:
        for chunk in map_parallel(work, tasks, extractor.kind, jobs=1 if in_process else jobs):
            if not file.tell():
                header = np.lib.format.header_data_from_array_1_0(np.ascontiguousarray(chunk))
                np.lib.format.write_array_header_1_0(
                    file, header | {"shape": (count, *chunk.shape[1:])}
                )
            file.write(chunk.tobytes())


def with_noise(clip: Clip, snr_db: float, seed: int) -> Clip:
    """Gaussian noise over all of the clip but its zeros, `snr_db` below the recorded sound."""
    spread = clip.samples[clip.sound].std() * 10 ** (-snr_db / 20)
    noise = spread * _own_chance(clip, seed).standard_normal(len(clip.samples), np.float32)
    return Clip(clip.samples + noise * (clip.samples != 0), clip.sound)


def _own_chance(clip: Clip, seed: int) -> np.random.Generator:
    """The clip itself picks its luck, so other recordings and their order play no part."""
    return np.random.default_rng([seed, zlib.crc32(clip.samples.data)])


def _extract(extractor: Extractor, change: Change | None, task: Clips) -> np.ndarray:
    def changed(clip: Clip) -> Clip:
        if change is None:
            return clip
        if change.snr_db is not None:
            return with_noise(clip, change.snr_db, change.seed)
        heard = random_channel(clip.samples[clip.sound], task.rate, _own_chance(clip, change.seed))
        return pad(heard, task.settings, task.rate)

    return extractor(list(map(changed, task.read())))
