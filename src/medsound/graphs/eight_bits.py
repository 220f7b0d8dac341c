"""Weights of 8 bits, which make a pretrained encoder a quarter of its size on disk.

Only the stored weights are coarse. A graph turns them into float32 as it is opened.
"""

import numpy as np
from onnx import TensorProto, helper, numpy_helper

from medsound.graphs.building import Graph

SMALLEST_SIZE = 4096


def in_steps(weights: np.ndarray, axis: int) -> tuple[np.ndarray, np.ndarray]:
    """Whole numbers up to 127, and their step for each place on `axis`. A step is a float32."""
    others = tuple(np.delete(np.arange(weights.ndim), axis))
    steps = np.maximum(abs(weights).max(axis=others, keepdims=True) / 127, 1e-30)
    return np.rint(weights / steps).astype(np.int8), steps


def packed(graph: Graph) -> Graph:
    """The same graph, in which weights that have been rounded by `in_steps` are stored so."""
    for tensor in list(graph.graph.initializer):
        if tensor.data_type != TensorProto.FLOAT or np.prod(tensor.dims) < SMALLEST_SIZE:
            continue
        name, weights = tensor.name, numpy_helper.to_array(tensor)
        for axis in (-1, 0) if weights.ndim > 1 else ():  # Tracing transposes a linear layer.
            numbers, steps = in_steps(weights, axis)
            if (abs(numbers * steps - weights) <= 1e-4 * steps).all():
                parts = [f"{name}/{part}" for part in ("numbers", "floats", "steps")]
                tensor.CopyFrom(numpy_helper.from_array(numbers, parts[0]))
                graph.graph.initializer.append(numpy_helper.from_array(steps, parts[2]))
                cast = helper.make_node("Cast", parts[:1], parts[1:2], to=TensorProto.FLOAT)
                graph.graph.node.insert(0, helper.make_node("Mul", parts[1:], [name]))
                graph.graph.node.insert(0, cast)
                break
    return graph
