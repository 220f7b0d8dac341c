"""Clips a second in training: medsound beside the plain loop, in one run.

It generates its data and needs only torch, NumPy and PyYAML:

    PYTHONPATH=src python benchmarks/training.py [agedr] [dacnn]
"""

import math
import multiprocessing
import os
import sys
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import plain
import torch
import yaml
from timing import print_table

from medsound.config.schema import Compute, Train
from medsound.estimators.agedr.training import fit_agedr
from medsound.estimators.examples import Examples
from medsound.estimators.networks.dacnn import Dacnn
from medsound.estimators.networks.network import Network
from medsound.estimators.run import Run
from medsound.estimators.training.device import choose_devices, room_for_clips
from medsound.estimators.training.tuned import side_by_side
from medsound.process import tune_process

PARAMS = yaml.safe_load((Path(__file__).parents[1] / "params.yaml").read_text())
FITS = 6  # five folds and the final model
ROUNDS = 3
# clip shape, clips, epochs on a CPU
WORK = {"agedr": ((128, 64), 640, 8), "dacnn": ((513, 250), 200, 3)}
GPU_EPOCH_FACTOR = 20


def fit(model: str, way: str, run: Run, epochs: int) -> float:
    """Clips a second of one fit, from its features in memory to its trained model."""
    shape, count, _ = WORK[model]
    rng = np.random.default_rng(0)
    clips, labels = rng.standard_normal((count, *shape), np.float32), rng.integers(2, size=count)
    attributes = rng.integers(3, size=(count, 2)).astype(np.float32)
    examples = Examples(clips.astype(np.float16), labels, 2, np.ones(count), attributes, [3, 4])
    train = replace(Train.from_dict(PARAMS["train"]), epochs=epochs, disentangle=way != "plain")
    settings = Dacnn.Settings(**PARAMS["baselines"]["dacnn"] | {"epochs": epochs, "patience": None})

    if way != "plain":
        tune_process()
    started = time.perf_counter()
    if (model, way) == ("agedr", "plain"):
        plain.train_agedr(
            plain.AugmentedClips(clips, labels, attributes), [3, 4], train, run.device
        )
    elif (model, way) == ("dacnn", "plain"):
        plain.train_dacnn(clips, labels, epochs, run.device)
    elif model == "agedr":
        fit_agedr(examples, train, run)
    else:
        Network(Dacnn, settings).fit(
            replace(examples, attributes=None, categories=[]), examples, run
        )
    return count * epochs / (time.perf_counter() - started)


def on_one_gpu(model: str, way: str, run: Run, epochs: int) -> float:
    """Clips a second of all the fits together, as under `compute.tuned_gpu`."""
    started = time.perf_counter()
    side_by_side([(partial(fit, model, way, epochs=epochs), run)] * FITS)
    return FITS * WORK[model][1] * epochs / (time.perf_counter() - started)


def in_processes(work: Callable[[int], float], epochs: int, workers: int) -> float:
    """Fresh processes, so that neither way inherits the other's tuning; one epoch warms them."""
    with ProcessPoolExecutor(workers, multiprocessing.get_context("spawn")) as pool:
        list(pool.map(work, [1] * workers))
        return workers * min(pool.map(work, [epochs] * workers))


def ways_for(model: str, device: str, has_bf16: bool) -> dict[str, Callable[[], float]]:
    cores = os.cpu_count() or 1
    workers, run = min(cores, FITS), Run(device, has_bf16, max(1, cores // FITS))
    run = replace(run, room=room_for_clips(device, FITS))
    epochs = WORK[model][2] * (1 if device == "cpu" else GPU_EPOCH_FACTOR)
    fewer = math.ceil(epochs / 2)
    plans = {
        "plain": (fit, run, fewer, 1),
        "medsound, float32": (fit, replace(run, bf16=False), fewer, workers),
    }
    if has_bf16:
        plans["medsound, bf16"] = (fit, run, epochs, workers)
    if device != "cpu" and model == "agedr":
        plans["medsound, `tuned_gpu`"] = (on_one_gpu, replace(run, graphs=True), epochs, 1)
    return {
        way: partial(in_processes, partial(work, model, way, own_run), length, processes)
        for way, (work, own_run, length, processes) in plans.items()
    }


def main(models: list[str]) -> None:
    (device, *_), has_bf16 = choose_devices(Compute("auto", "auto"))
    hardware = torch.cuda.get_device_name() if device != "cpu" else f"{os.cpu_count()} CPU cores"
    print(f"{hardware}, torch {torch.__version__}; median of {ROUNDS} rounds\n")
    rows = []
    for model in models:
        ways = ways_for(model, device, has_bf16)
        rates = np.median([[measure() for measure in ways.values()] for _ in range(ROUNDS)], axis=0)
        for way, rate in zip(ways, rates, strict=True):
            rows.append([model, way, f"{rate:,.0f}", f"{rate / rates[0]:.1f}x"])
    print_table(["Model", "Loop", "Clips a second", "Against plain"], rows)


if __name__ == "__main__":
    main(sys.argv[1:] or list(WORK))
