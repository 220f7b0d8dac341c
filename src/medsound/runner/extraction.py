"""The features of all clips, streamed into one file. Workers import this, so it stays light."""

import zlib
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from medsound.audio.pad import Clip
from medsound.features.extractor import Extractor
from medsound.files import sealing
from medsound.parallel import chunks, map_parallel
from medsound.runner.clips import Clips

CLIPS_PER_TASK = 64


def write_features(
    path: Path,
    clips: Clips,
    extractor: Extractor,
    jobs: int | None,
    noise: tuple[float, int] | None = None,
) -> None:
    """Stream all clips' features into one array file. `noise` is an SNR in dB and a seed."""
    count = len(clips.spans)
    tasks = [replace(clips, spans=spans) for spans in chunks(clips.spans, CLIPS_PER_TASK)]
    in_process = count < extractor.clips_worth_workers
    work = partial(_extract, extractor, noise)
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
    # The clip itself picks its noise, so other recordings and their order play no part.
    rng = np.random.default_rng([seed, zlib.crc32(clip.samples.data)])
    spread = clip.samples[clip.sound].std() * 10 ** (-snr_db / 20)
    noise = spread * rng.standard_normal(len(clip.samples), np.float32)
    return Clip(clip.samples + noise * (clip.samples != 0), clip.sound)


def _extract(extractor: Extractor, noise: tuple[float, int] | None, task: Clips) -> np.ndarray:
    clips = task.read()
    if noise:
        clips = [with_noise(clip, *noise) for clip in clips]
    return extractor(clips)
