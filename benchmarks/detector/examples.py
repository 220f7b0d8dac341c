"""Labelled patches. Coughs and all other sounds go through the same random channels."""

from functools import partial

import numpy as np
import planting
from planting_person import filtered, noise, rms

from detector import generated
from detector.generated import colour, log_uniform
from medsound.audio.events import propose
from medsound.audio.levels import Normalised, frame_levels_db
from medsound.audio.mono import read_samples
from medsound.audio.patches import patches
from medsound.audio.resampling import resample
from medsound.errors import UnusableAudio

RATE = 16000
LONGEST_S = 10
EVENTS_EACH = 8  # at most, from one pass of one recording
COUGH_DB, FAINT_DB = 10, 22  # under the loudest event of a recording of coughs without marks
# How many times each recording is heard, by kind. The scarce kinds are heard most often.
PASSES = {"coughvid": 12, "covid19-cough": 7, "speech": 16, "vowels": 1, "hearts": 1}
EVERYDAY_PASSES = 14
GENERATED = {
    generated.words: 1000,
    generated.bang: 1500,
    generated.note: 400,
    generated.call: 1000,
    generated.rush: 400,
}
# In the order in which they befall a sound, each with its chance.
AFTER_NOISE = [
    (0.1, [planting.hum_50, planting.hum_60, planting.whine, planting.rumble]),
    (0.3, [planting.high_pass]),
    (0.15, [planting.band_limit]),
    (0.25, [planting.gain_control, planting.noise_gate]),
    (0.2, [planting.clipping, planting.clipping, planting.quantisation]),
    (0.4, [planting.opus, planting.mp3]),
]
NO_MARKS = np.empty((0, 2))


def overlaps(found, marked):
    """The overlap over union of each found span with each marked one. Negative if apart."""
    starts, ends = (found[:, None, 0], marked[:, 0]), (found[:, None, 1], marked[:, 1])
    return (np.minimum(*ends) - np.maximum(*starts)) / (np.maximum(*ends) - np.minimum(*starts))


def through_a_channel(samples, rate, rng):
    if rng.random() < 0.4:
        samples = np.pad(samples, (0, rate // 4))
        samples = planting.room(samples, rate, rng.choice([1, 1, 2, 2, 3]), rng)
    if rng.random() < 0.7:
        level = 10 ** ((frame_levels_db(samples, rate).max() - rng.uniform(18, 65)) / 20)
        samples = samples + level * noise(len(samples), rate, colour(rng, 10), rng)
    if rng.random() < 0.5:
        samples = filtered(samples, rate, colour(rng, 6))
    for chance, plants in AFTER_NOISE:
        if rng.random() < chance:
            samples = rng.choice(plants)(
                samples / abs(samples).max(), rate, rng.integers(1, 4), rng
            )
    return samples.astype(np.float32)


def real_examples(source, rng):
    """Yield the patches and labels of each pass of a recording, the first as it was recorded."""
    try:
        samples = read_samples(source.path, RATE, "mix")[: LONGEST_S * RATE]
    except UnusableAudio:
        return
    if len(samples) < RATE // 4 or not samples.any():
        return
    coughs_s, unsure_s = _marks(source, samples)
    family = source.kind.partition(",")[0]
    for number in range(PASSES.get(family, EVERYDAY_PASSES)):
        if number == 0 and family not in ("vowels", "hearts"):
            yield _labelled(samples, RATE, coughs_s, unsure_s, rng)
            continue
        # Another speed is another throat. What is no cough stays none over a wider range.
        widest = 1.2 if source.holds_coughs or family == "coughvid" else 1.4
        speed, rate = log_uniform(rng, 1 / widest, widest), _rate(rng)
        sound = resample(samples, round(RATE * speed), rate)
        if not source.holds_coughs and family != "coughvid" and rng.random() < 0.35:
            sound = generated.repeated(partial(_burst_of, sound), rate, rng)
        if sound.any():
            heard = through_a_channel(sound, rate, rng)
            yield _labelled(heard, rate, coughs_s / speed, unsure_s / speed, rng)


def generated_examples(make, rng):
    for _ in range(GENERATED[make]):
        rate = _rate(rng)
        sound = through_a_channel(generated.repeated(make, rate, rng), rate, rng)
        yield _labelled(sound, rate, NO_MARKS, NO_MARKS, rng)


def _rate(rng):
    return int(rng.choice([8000, 8000, RATE]))


def _burst_of(samples, rate, rng):
    """A loud piece of a sound, faded in and out, so that being short makes nothing a cough."""
    length = min(round(rng.uniform(0.2, 0.7) * rate), len(samples))
    pieces = [samples[at:][:length] for at in rng.integers(0, len(samples) - length + 1, 3)]
    return max(pieces, key=rms) * generated.envelope(length, rate, rng)


def _events_s(samples, rate):
    events, peaks_db = propose(samples, rate, range_db=40, dip_db=20)
    return events, np.reshape(events, (-1, 2)) / rate, peaks_db


def _marks(source, samples):
    """Where the coughs are, and where they may be. Without marks, the loud events are taken."""
    if source.marks_s is not None:
        return source.marks_s, NO_MARKS
    if not source.holds_coughs:
        return NO_MARKS, NO_MARKS
    _, events_s, peaks_db = _events_s(samples, RATE)
    under_db = peaks_db.max(initial=-np.inf) - peaks_db
    if not len(events_s):
        return NO_MARKS, np.array([[0, LONGEST_S]])
    return events_s[under_db < COUGH_DB], events_s[under_db < FAINT_DB]


def _labelled(samples, rate, coughs_s, unsure_s, rng):
    events, events_s, _ = _events_s(samples, rate)
    is_cough = (overlaps(events_s, coughs_s) > 0.35).any(axis=1)
    is_other = (overlaps(events_s, np.vstack([coughs_s, unsure_s])) < 0.02).all(axis=1)
    chosen = rng.permutation(np.flatnonzero(is_cough | is_other))[:EVENTS_EACH]
    found = patches(Normalised(samples), rate, [events[index] for index in chosen])
    return found.astype(np.float16), is_cough[chosen]
