import numpy as np
import onnx
import pytest
import torch
from torch import nn

from medsound.graphs.building import (
    attempt,
    chain,
    described,
    parse,
    run,
    side_by_side,
)
from medsound.graphs.running import Session
from medsound.graphs.tracing import trace

ROWS = np.random.default_rng(0).standard_normal((5, 8), np.float32)


def test_graphs_with_the_same_names_inside_are_joined():
    double, triple = (parse("y = Mul(x, factor)", factor=factor) for factor in (2.0, 3.0))
    whole = described(chain(first=double, both=side_by_side([double, triple])), "rows", [8])
    onnx.checker.check_model(whole, full_check=True)
    session = Session(whole.SerializeToString())
    assert session(ROWS) == pytest.approx(np.hstack([4 * ROWS, 6 * ROWS]))
    assert session(ROWS, "first") == pytest.approx(2 * ROWS)


class Spectrum(nn.Module):
    def forward(self, rows):
        return torch.fft.rfft(rows).abs()


def test_what_cannot_be_traced_is_exported_the_slow_way():
    graph = chain(spectrum=trace(Spectrum(), ROWS))
    assert run(graph, ROWS[:3]) == pytest.approx(abs(np.fft.rfft(ROWS[:3])), abs=1e-4)


class LeavesTorch(nn.Module):
    def forward(self, rows):
        return torch.tensor(np.tanh(rows.detach().numpy()) * float(rows.sum()))


def test_a_trace_that_froze_its_example_is_never_given_out():
    assert isinstance(attempt(lambda: trace(LeavesTorch(), ROWS)), str)
