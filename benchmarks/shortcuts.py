"""How often the verdict is `holds` when a known difference is planted under random labels.

The ill get a difference in the channel or in the person, from `planting`. The channel's measures,
the folds, both controls and the verdict are a study's own. The audio model is a regression on
statistics of the events' spectrograms, which is quick enough for hundreds of studies.

    python benchmarks/shortcuts.py DATA_FOLDER [--half development] [--save outcomes.csv]
"""

import argparse
import zlib
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

import numpy as np
import pandas as pd
import planting
from simulation import PARAMS, RESAMPLES, fitted, plan_for
from timing import print_table

from medsound.audio.recording import find_events
from medsound.audio.resampling import resample
from medsound.channel.measures import measure_channel
from medsound.channel.spectra import decibels, spectra
from medsound.config.catalogue import CHANNEL, CHANNEL_GROUP, CONTROLS, COVARIATES, resolve
from medsound.errors import UnusableAudio
from medsound.estimators.controls import Regression, fit_control
from medsound.evaluation.results import Evaluation
from medsound.parallel import limited_threads, map_parallel
from medsound.protocol.channel_control import shown_channel
from medsound.protocol.conditions import channel_groups
from medsound.protocol.controls import shown_covariates
from medsound.protocol.view import Measures

HALVES = {"development": planting.DEVELOPMENT, "report": planting.REPORT}
SIZES, STRENGTHS, BANDS = (80, 200), (1, 2, 3), 32
LEARNED_AUC = 0.75  # of a difference in the person; one in the channel need only beat chance


def features(samples, rate, events):
    """Each band's mean, spread and changes over the events, at the recording's loudest level."""
    sound = np.concatenate([samples[start:end] for start, end in events])
    edges_hz = 100 * np.geomspace(1.2, 1 + min(rate / 2, 12000) / 100, BANDS + 1) - 100
    levels = decibels(spectra(sound, rate, 0.046).in_bands(edges_hz))
    levels = np.maximum(levels - levels.max(), -80)
    changes = [abs(levels[lag:] - levels[:-lag]).mean(axis=0) for lag in (1, len(levels) // 8 + 1)]
    return np.concatenate([levels.mean(axis=0), levels.std(axis=0), *changes])


def describe(samples, rate, settings):
    """What a study would learn of a recording, or None where it would be excluded."""
    heard = resample(planting.as_stored(samples), rate, settings.sample_rate)
    try:
        events = find_events(heard, settings)
    except UnusableAudio:
        return None
    return {
        "features": features(heard, settings.sample_rate, events),
        "measures": measure_channel(heard, settings.sample_rate, events),
        "duration_s": len(samples) / rate,
    }


def audit(ill, well, method, seed):
    """The evaluation of a study with one of these described recordings for each person."""
    table = pd.DataFrame(
        {**row, "label": label}
        for label, rows in (("ill", ill), ("well", well))
        for row in rows
        if row
    )
    inputs, measures = (np.stack(table.pop(name)) for name in ("features", "measures"))
    table[CHANNEL_GROUP] = channel_groups(measures, method, len(table))
    names = table.index.map("{:04}".format)
    plan = plan_for(
        table.assign(person=names, subject=names, file="", sample_rate=1, channels=1), seed
    )
    shown = {
        COVARIATES: shown_covariates(plan.cohort, []),
        CHANNEL: shown_channel(plan.cohort, measures, method),
    }
    controls = {n: fit_control(resolve(CONTROLS[n].code), s, plan, seed) for n, s in shown.items()}
    margins = fitted(Regression, Measures(inputs), plan.once, seed)[0]
    settings = replace(PARAMS.evaluate, primary="audio", resamples=RESAMPLES)
    return Evaluation(plan, {"audio": [margins]}, controls, [], settings, seed)


@cache
def pool_of(data, name):
    """Its recordings, and what is learned of each as it is."""
    _, rate, settings = planting.POOLS[name]
    recordings = planting.load_pool(name, data, max(SIZES))
    return recordings, [describe(samples, rate, settings) for samples in recordings]


def planted(data, pool, plant, strength, seed):
    """Half of the pool's people at random with the difference, and the others without."""
    (recordings, clean), (_, rate, settings) = pool_of(data, pool), planting.POOLS[pool]
    rng = np.random.default_rng([seed, zlib.crc32(f"{pool}{plant.__name__}".encode()), strength])
    ill, well = np.array_split(rng.permutation(len(recordings)), 2)
    changed = (plant(recordings[n], rate, strength, rng) for n in ill)
    return [describe(samples, rate, settings) for samples in changed], [clean[n] for n in well]


def try_out(data, seed, task):
    pool, where, plant, strength = task
    outcomes, method = [], planting.POOLS[pool][2].method
    with limited_threads(1):
        ill, well = planted(data, pool, plant, strength, seed)
        for size in SIZES:
            evaluation = audit(ill[: size // 2], well[: size // 2], method, seed)
            figures = evaluation.figures("audio")
            learned = (
                figures["auc"] >= LEARNED_AUC if where == "person" else figures["auc_low"] > 0.5
            )
            outcomes.append(
                {"pool": pool, "where": where, "kind": plant.__name__, "strength": strength}
                | {"people": size, "auc": figures["auc"], "learned": learned}
                | {"channel_auc": evaluation.figures(CHANNEL)["auc"]}
                | {"verdict": evaluation.verdict("audio").verdict}
            )
    return outcomes


def tasks_of(half):
    return [
        (pool, where, plant, strength)
        for pool in planting.POOLS
        for where, key in (("channel", "channel"), ("person", pool.removeprefix("narrow_")))
        for plant in HALVES[half][key]
        for strength in STRENGTHS
    ]


def report(outcomes):
    learned = outcomes[outcomes["learned"]].assign(holds=lambda t: t["verdict"] == "holds")

    def share(rows):
        return f"{rows['holds'].sum()} of {len(rows)}"

    rows = [
        [where, size, *(share(own[own["pool"] == pool]) for pool in planting.POOLS), share(own)]
        for (where, size), own in learned.groupby(["where", "people"])
    ]
    print_table(["Planted in the", "People", *planting.POOLS, "All"], rows)
    wrong = learned[learned["holds"] == (learned["where"] == "channel")]
    print(wrong.drop(columns=["learned", "holds"]).to_string(index=False))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="holds coughvid/, svd/, voiced/ and heart/")
    parser.add_argument("--half", choices=HALVES, default="report")
    parser.add_argument("--seed", type=int, default=1, help="the rules were chosen with 0")
    parser.add_argument("--jobs", type=int)
    parser.add_argument("--save", type=Path, help="a CSV file for every study's outcome")
    given = parser.parse_args()
    import shortcuts  # Workers keep the pools between tasks only if they can import this.

    work = partial(shortcuts.try_out, given.data, given.seed)
    found = map_parallel(work, tasks_of(given.half), "plantings", jobs=given.jobs)
    outcomes = pd.DataFrame(outcome for each in found for outcome in each)
    if given.save:
        outcomes.to_csv(given.save, index=False)
    report(outcomes)
