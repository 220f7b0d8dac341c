import numpy as np
import pytest
from sklearn.decomposition import PCA
from sklearn.preprocessing import scale

from medsound.estimators.classical.reduction import Linear, fit_reduction
from medsound.graphs.building import run


def correlated(rows, columns):
    rng = np.random.default_rng(0)
    sources = rng.normal(size=(rows, 8)) * np.geomspace(8, 1, 8)
    return np.float32(sources @ rng.normal(size=(8, columns)) + rng.normal(size=(rows, columns)))


@pytest.mark.parametrize("shape", [(200, 30), (30, 200)])
def test_the_components_are_scikit_learns(shape):
    inputs = correlated(*shape)
    expected = PCA(0.95).fit_transform(scale(inputs.astype(float)))
    found = fit_reduction(inputs, None, 0, 0.95)(inputs)
    assert abs(found / found.std()) == pytest.approx(abs(expected / expected.std()), abs=2e-3)


def test_damping_shrinks_only_what_the_echoes_change():
    inputs = np.float32(np.random.default_rng(0).normal(size=(500, 4)))
    echoes = np.stack([inputs, inputs + inputs[::-1] * [1, 0, 0, 0]])
    spreads = fit_reduction(inputs, echoes, 99, None)(inputs).std(axis=0)
    assert spreads / spreads[1] == pytest.approx([0.1, 1, 1, 1], abs=0.01)


@pytest.mark.parametrize(("damping", "variance"), [(0, None), (30, None), (0, 0.9), (30, 0.9)])
def test_a_graph_and_a_folded_step_give_the_same_rows(damping, variance):
    inputs = correlated(40, 60)
    reduction = fit_reduction(inputs, np.stack([inputs[:9], inputs[9:18]]), damping, variance)
    rows = reduction(inputs)
    assert run(reduction.graph(), inputs) == pytest.approx(rows, abs=1e-4)
    last = Linear(np.linspace(-1, 1, rows.shape[1])[:, None], np.ones(1))
    assert run(reduction.then(last).graph(), inputs) == pytest.approx(last(rows), abs=1e-4)


@pytest.mark.parametrize("shape", [(20, 3), (3, 20)])
def test_rows_that_are_all_alike_stay_finite(shape):
    inputs = np.ones(shape, np.float32)
    assert not fit_reduction(inputs, np.stack([inputs, inputs]), 30, 0.99)(inputs).any()
