"""AGEDR on each device and path. This folder needs only torch, NumPy, PyYAML and pytest:

PYTHONPATH=src pytest --confcutdir tests/devices tests/devices
"""

import contextlib
from concurrent.futures import CancelledError
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

import numpy as np
import pytest
import torch
import yaml
from torch import nn
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves, tree_map

from medsound.config.schema import Train
from medsound.corpus.synthesis import LENGTH_S, RUMBLE, factors, synthesise
from medsound.estimators.agedr.training import fit_agedr
from medsound.estimators.examples import Examples, ranking_quality
from medsound.estimators.run import Run
from medsound.estimators.training import loop
from medsound.estimators.training.device import infer
from medsound.estimators.training.tuned import EAGER_STEPS, side_by_side
from medsound.features.spectra import db_below_peak, frames, power_spectra

needs_gpu = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs CUDA")
DEVICES = ["cpu", pytest.param("cuda:0", marks=needs_gpu)]
PARAMS = yaml.safe_load((Path(__file__).parents[2] / "params.yaml").read_text())
TRAIN = replace(Train.from_dict(PARAMS["train"]), batch_size=16, lr_vae=0.001, lr_classifier=0.002)


@cache
def demo(first, count):
    """The first cough of some demo recordings, as 64 x 64 spectrograms up to 6 kHz."""
    clips, codes = [], []
    for index in range(first, first + count):
        label, cough_type, severity = factors(index)
        samples = synthesise(np.random.default_rng(index), label, cough_type, severity)
        power = power_spectra(frames(samples[12000:], 512, 512)[:64], np.hanning(512), 512)
        clips.append(db_below_peak(power[:, :64].T, 80))
        codes.append([label != "healthy", [*RUMBLE].index(cough_type), [*LENGTH_S].index(severity)])
    codes = np.array(codes, int)
    return Examples(
        np.float16(clips), codes[:, 0], 2, np.ones(count), np.float32(codes[:, 1:]), [2, 3]
    )


def fit(run, epochs=2, clips=48):
    return fit_agedr(demo(0, clips), replace(TRAIN, epochs=epochs), run)


def fit_alone(run, **size):
    return side_by_side([(partial(fit, **size), run)])[0] if run.graphs else fit(run, **size)


@cache
def trained(run):
    standardise, model, history = fit_alone(run, epochs=12, clips=192)
    scorer = nn.Sequential(standardise, model.encoder, model.classifiers[0])
    return scorer, np.mean([terms["vae"] for terms in history])


@pytest.mark.parametrize("bf16", [False, True])
@pytest.mark.parametrize(
    ("device", "graphs"),
    [("cpu", False), *(pytest.param("cuda:0", g, marks=needs_gpu) for g in (False, True))],
)
def test_the_demo_is_learned_and_the_loss_follows_float32_on_the_cpu(device, graphs, bf16):
    scorer, loss = trained(Run(device, bf16, graphs=graphs))
    logits = infer(scorer, (held_out := demo(1000, 120)).inputs, device)
    assert ranking_quality(logits[:, 1:] - logits[:, :1], held_out) > 0.9
    assert loss == pytest.approx(trained(Run())[1], rel=0.05)


@pytest.mark.parametrize("device", DEVICES)
def test_fits_side_by_side_give_the_numbers_that_they_give_alone(device):
    runs = [Run(device, seed=seed, graphs=device != "cpu") for seed in (1, 2, 3)]
    fits = [(partial(fit, epochs=run.seed + 1), run) for run in runs]
    found = [history for _, _, history in side_by_side(fits)]
    assert found == [fit_alone(run, epochs=run.seed + 1)[2] for run in runs]


@pytest.mark.parametrize("device", DEVICES)
def test_a_fit_that_another_stops_resumes_with_the_same_numbers(device, tmp_path, monkeypatch):
    monkeypatch.setattr(loop, "CHECKPOINT_EVERY_S", 0)
    run = Run(device, graphs=device != "cpu", checkpoint=tmp_path / "fit")
    stopped = []

    def watched(run):
        with pytest.raises(CancelledError) as raised:
            fit(run, epochs=3)
        stopped.append(True)
        raise raised.value

    def failing(own):
        while not run.checkpoint.exists():
            own.give_way()
        raise OSError("disk full")

    with pytest.raises(OSError, match="disk full"):
        side_by_side([(watched, run), (failing, Run(device))])
    assert stopped
    assert fit_alone(run, epochs=3)[2] == fit_alone(replace(run, checkpoint=None), epochs=3)[2]


class RecordedGraph(TorchDispatchMode):
    """A CUDA graph's rules on a CPU: kernels are replayed on the same memory, and Python is not."""

    def __init__(self):
        super().__init__()
        self.kernels, self.replays = [], 0

    def __torch_dispatch__(self, kernel, types, args=(), kwargs=None):
        result = kernel(*args, **kwargs or {})
        waits = {torch.Tag.data_dependent_output, torch.Tag.dynamic_output_shape} & {*kernel.tags}
        indexes_by_number = kernel is torch.ops.aten.index.Tensor and all(
            index is None or index.dtype == torch.long for index in args[1]
        )
        assert not waits or indexes_by_number, f"{kernel} makes the host wait"
        if kernel.namespace == "aten":
            call = (args, kwargs or {}, result)
            memory = tree_map(lambda x: x.detach() if torch.is_tensor(x) else x, call)
            self.kernels.append((kernel, *memory))
        return result

    @torch.no_grad()
    def replay(self):
        self.replays += 1
        if self.replays == 1:  # recording has run it
            return
        for kernel, args, kwargs, result in self.kernels:
            fresh = kernel(*args, **kwargs)
            for old, new in zip(tree_leaves(result), tree_leaves(fresh), strict=True):
                if torch.is_tensor(old) and old.data_ptr() != new.data_ptr():
                    old.copy_(new)


def test_a_replayed_step_gives_the_numbers_of_an_eager_one(monkeypatch):
    graph = RecordedGraph()
    monkeypatch.setattr(torch.cuda, "CUDAGraph", lambda: graph)
    monkeypatch.setattr(torch.cuda, "graph", lambda graph, stream: graph)
    monkeypatch.setattr(torch.cuda, "current_stream", contextlib.nullcontext)
    assert fit(Run(graphs=True))[2] == fit(Run())[2]
    assert graph.replays == 6 - EAGER_STEPS
