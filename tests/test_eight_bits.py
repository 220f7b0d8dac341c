import numpy as np
import pytest

from medsound.graphs.building import parse, run
from medsound.graphs.eight_bits import in_steps, packed

WEIGHTS = np.random.default_rng(0).standard_normal((200, 100), np.float32)


@pytest.mark.parametrize("axis", [0, 1])
def test_rounded_weights_take_a_quarter_of_the_room_and_give_the_same_outputs(axis):
    rounded = np.multiply(*in_steps(WEIGHTS, axis))
    assert abs(rounded - WEIGHTS).max() < abs(WEIGHTS).max() / 250
    graph = packed(parse("y = MatMul(x, weights)", weights=rounded))
    assert graph.ByteSize() < 0.27 * WEIGHTS.nbytes
    assert run(graph, np.eye(200)) == pytest.approx(rounded, abs=1e-6)


def test_other_weights_stay_exact():
    graph = packed(parse("y = MatMul(x, weights)", weights=WEIGHTS))
    assert (run(graph, np.eye(200)) == WEIGHTS).all()
