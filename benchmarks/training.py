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

from medsound.models.dacnn import Dacnn
from medsound.settings import Attribute, Compute, Network, Train
from medsound.training.device import Run, choose_devices
from medsound.training.examples import Examples
from medsound.training.networks import fit_agedr, fit_network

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
    blocks = {name: Attribute(**entry) for name, entry in PARAMS["train"]["attributes"].items()}
    train = Train(
        **PARAMS["train"] | {"attributes": blocks, "epochs": epochs, "disentangle": way != "plain"}
    )
    network = Network(**PARAMS["baselines"]["dacnn"] | {"epochs": epochs, "patience": None})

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
        fit_network(
            Dacnn, replace(examples, attributes=None, categories=[]), examples, network, run
        )
    return count * epochs / (time.perf_counter() - started)


def side_by_side(work: Callable[[int], float], epochs: int, workers: int) -> float:
    """Fresh processes, so that neither way inherits the other's tuning; one epoch warms them."""
    with ProcessPoolExecutor(workers, multiprocessing.get_context("spawn")) as pool:
        list(pool.map(work, [1] * workers))
        return workers * min(pool.map(work, [epochs] * workers))


def main(models: list[str]) -> None:
    (device, *_), has_bf16 = choose_devices(Compute("auto", "auto"))
    cores = os.cpu_count() or 1
    workers, threads = min(cores, FITS), max(1, cores // FITS)
    ways = {"plain": (False, 1), "medsound, float32": (False, workers)}
    ways |= {"medsound, bf16": (True, workers)} if has_bf16 else {}
    hardware = torch.cuda.get_device_name() if device != "cpu" else f"{cores} CPU cores"
    print(f"{hardware}, torch {torch.__version__}; median of {ROUNDS} rounds\n")
    print("| Model | Loop | Clips a second | Against plain |\n|---|---|---|---|")
    for model in models:
        epochs = WORK[model][2] * (1 if device == "cpu" else GPU_EPOCH_FACTOR)
        rates: dict[str, list[float]] = {way: [] for way in ways}
        for _ in range(ROUNDS):
            for way, (bf16, count) in ways.items():
                work = partial(fit, model, way, Run(device, bf16, threads))
                rates[way].append(
                    side_by_side(work, epochs if bf16 else math.ceil(epochs / 2), count)
                )
        for way, found in rates.items():
            ratio = np.median(found) / np.median(rates["plain"])
            print(f"| {model} | {way} | {np.median(found):,.0f} | {ratio:.1f}x |", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:] or list(WORK))
