"""The named measures of every clip, streamed. Workers import this, so it stays light."""

import importlib.util
from dataclasses import replace

import numpy as np

from medsound.audio.resampling import resample
from medsound.config.catalogue import EXTRAS
from medsound.features.named import MEASURES
from medsound.features.shape import envelope_measures, spectrum_measures
from medsound.parallel import chunks, map_parallel
from medsound.runner.clips import Clips

CLIPS_PER_TASK = 32
TASKS_WORTH_WORKERS = 4


def measure_clips(clips: Clips, file_rates: np.ndarray, jobs: int | None) -> np.ndarray:
    """A row for each clip and a column for each of `MEASURES`, with NaN where there is none."""
    clips = replace(clips, settings=replace(clips.settings, min_hz=0, max_hz=None))
    parts = zip(*(chunks(each, CLIPS_PER_TASK) for each in (clips.spans, file_rates)), strict=True)
    tasks = [(replace(clips, spans=spans), rates) for spans, rates in parts]
    found = map_parallel(
        _measure, tasks, "measures", jobs=jobs, worthwhile_from=TASKS_WORTH_WORKERS
    )
    return np.concatenate(list(found))


def measure_sound(sound: np.ndarray, rate: int, file_rate: int) -> dict[str, float]:
    """Those that are defined for this sound. Praat's need the `voice` extra."""
    if not np.ptp(sound):
        return {}
    if file_rate < rate:  # The file's own rate holds all that there is, and is quicker.
        sound, rate = resample(sound, rate, file_rate), file_rate
    sound = sound - sound.mean()
    found = spectrum_measures(sound, rate) | envelope_measures(sound, rate)
    if importlib.util.find_spec(EXTRAS["voice"]):
        from medsound.features.voice import voice_measures

        found |= voice_measures(sound, rate)
    return found


def _measure(task: tuple[Clips, np.ndarray]) -> np.ndarray:
    clips, file_rates = task
    rows = [
        measure_sound(clip.samples[clip.sound], clips.rate, int(file_rate))
        for clip, file_rate in zip(clips.read(), file_rates, strict=True)
    ]
    return np.array([[row.get(name, np.nan) for name in MEASURES] for row in rows])
