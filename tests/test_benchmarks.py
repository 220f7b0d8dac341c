"""Quick versions of the simulation and of the planted shortcuts, on fixed seeds."""

import importlib

import numpy as np
import pytest
from helpers import ROOT, changed, cough

from medsound.audio.resampling import resample

RATE = 16000
SETTINGS = changed("segment", sample_rate=RATE, require_cough=False)


@pytest.fixture
def benchmark(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "benchmarks")
    return importlib.import_module


def test_intervals_hold_and_findings_are_seldom_false_on_sixty_people(benchmark):
    simulation = benchmark("simulation")
    results = simulation.simulate([(w, 60, 0.5) for w in simulation.WORLDS], range(25), jobs=1)
    assert (results[["auc", "sensitivity", "specificity"]].mean() >= 0.9).all()
    assert results["width"].mean() < 1.35 * results["plain width"].mean()
    shares = results.groupby("world").mean()
    for name, (false_in, _) in simulation.FINDINGS.items():
        assert shares.loc[list(false_in), name].mean() <= 0.08, name
    assert shares.loc["signal", "holds"] >= 0.6


@pytest.fixture(scope="module")
def coughs():
    """Of people who differ at random, each in a room with its own noise."""
    rng, sounds = np.random.default_rng(0), []
    for seed in range(80):
        sound = resample(cough(seed, cough_type=("dry", "wet")[seed // 2 % 2]), 48000, RATE)
        sounds.append(0.4 * sound + rng.normal(0, 10 ** rng.uniform(-4, -3.4), len(sound)))
    return sounds


@pytest.mark.parametrize(
    ("module", "plant", "verdict"),
    [
        *(("planting", name, "explained") for name in ("hum_60", "pink_noise", "band_limit")),
        *(("planting_person", name, "holds") for name in ("cough_resonance", "wheeze")),
    ],
)
def test_a_planted_difference_holds_only_in_the_person(benchmark, coughs, module, plant, verdict):
    shortcuts, rng = benchmark("shortcuts"), np.random.default_rng(0)
    ill = [getattr(benchmark(module), plant)(sound, RATE, 3, rng) for sound in coughs[::2]]
    described = [[shortcuts.describe(s, RATE, SETTINGS) for s in c] for c in (ill, coughs[1::2])]
    evaluation = shortcuts.audit(*described, "silence", 0)
    assert evaluation.figures("audio")["auc"] > 0.75
    assert evaluation.verdict("audio").verdict == verdict
