"""Writing small ONNX graphs, and joining graphs into one. Each has one input, of float32 rows."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import onnx.parser
from onnx import helper, numpy_helper

from medsound.graphs.running import Session
from medsound.rows import Inputs

Graph = onnx.ModelProto
OPSETS = {"": 18, "ai.onnx.ml": 3}
IR_VERSION = 8
TOLERANCE = 1e-3  # of the outputs' typical size


class NotExportable(Exception):
    """A model can be evaluated, but has no ONNX graph that gives its outputs."""


def parse(steps: str, **constants: Any) -> Graph:
    """A graph from `x` to `y`, in ONNX's text form. Integer constants stay integers.

    >>> run(parse("y = Mul(x, factor)", factor=2.0), np.ones((1, 2))).tolist()
    [[2.0, 2.0]]
    """
    graph = onnx.parser.parse_graph(f"steps (float[] x) => (float[] y) {{ {steps} }}")
    for name, value in constants.items():
        array = np.asarray(value)
        dtype = np.int64 if array.dtype.kind == "i" else np.float32
        graph.initializer.append(numpy_helper.from_array(array.astype(dtype), name))
    return _model(graph)


def chain(**steps: Graph) -> Graph:
    """The graphs one after another. Each step's result is an output, and the last comes first."""
    whole, source = _empty("x"), "x"
    for name, step in steps.items():
        source = _insert(whole, step, source, name)
    whole.graph.output.extend(map(_rows, reversed(steps)))
    return whole


def side_by_side(graphs: Sequence[Graph]) -> Graph:
    """The graphs on one input, with their columns joined."""
    whole = _empty("x")
    columns = [_insert(whole, graph, "x", f"part{n}") for n, graph in enumerate(graphs)]
    whole.graph.node.append(helper.make_node("Concat", columns, ["y"], axis=1))
    whole.graph.output.append(_rows("y"))
    return whole


def described(whole: Graph, name: str, shape: Sequence[int]) -> Graph:
    """Give a `chain` its input's public name, and the shapes that other programs expect."""
    session, example = Session(whole.SerializeToString()), np.ones((1, *shape))
    for output in whole.graph.output:
        output.CopyFrom(_rows(output.name, session(example, output.name).shape[1:]))
    whole.graph.input[0].CopyFrom(_rows(name, shape))
    whole.graph.node[0].input[0] = name
    return whole


def run(graph: Graph, inputs: Inputs) -> np.ndarray:
    return Session(graph.SerializeToString(), threads=1)(inputs)


def verified(graph: Graph, inputs: np.ndarray, expected: np.ndarray) -> Graph:
    """The graph, once it is shown to give the `expected` outputs."""
    found = run(graph, inputs)
    if found.shape != expected.shape:
        raise NotExportable(f"Its graph gives the shape {found.shape} for {expected.shape}.")
    if not (error := abs(found - expected).max()) <= TOLERANCE * abs(expected).mean() + 1e-5:
        raise NotExportable(f"Its graph's outputs are off by up to {error:.2g}.")
    return graph


def attempt(export: Callable[[], Graph]) -> bytes | str:
    """The graph's bytes, or why there are none. Converters fail with errors of every type."""
    try:
        return export().SerializeToString()
    except (MemoryError, OSError):
        raise
    except NotExportable as error:
        return str(error)
    except Exception as error:
        return f"{type(error).__name__}: {str(error).strip().partition(chr(10))[0][:300]}"


def save_graph(path: Path, attempted: bytes | str) -> None:
    """Store what `attempt` gave: the graph, or in its place a text with the reason."""
    path.parent.mkdir(parents=True, exist_ok=True)
    if isinstance(attempted, bytes):
        path.write_bytes(attempted)
    else:
        path.with_suffix(".txt").write_text(attempted, encoding="utf-8")


def load_graph(path: Path) -> Graph:
    if not path.exists():
        raise NotExportable(path.with_suffix(".txt").read_text(encoding="utf-8"))
    return onnx.load_from_string(path.read_bytes())


def _insert(whole: Graph, part: Graph, source: str, target: str) -> str:
    """Add a graph that reads the value `source`, and call its first output `target`."""
    graph = onnx.compose.add_prefix_graph(part.graph, f"{target}/")
    whole.graph.node.append(helper.make_node("Identity", [source], [graph.input[0].name]))
    whole.graph.node.extend(graph.node)
    cast = helper.make_node("Cast", [graph.output[0].name], [target], to=onnx.TensorProto.FLOAT)
    whole.graph.node.append(cast)
    whole.graph.initializer.extend(graph.initializer)
    return target


def _empty(source: str) -> Graph:
    return _model(helper.make_graph([], "medsound", [_rows(source)], []))


def _model(graph: onnx.GraphProto) -> Graph:
    opsets = [helper.make_opsetid(*opset) for opset in OPSETS.items()]
    return helper.make_model(graph, opset_imports=opsets, ir_version=IR_VERSION)


def _rows(name: str, shape: Sequence[int] | None = None) -> onnx.ValueInfoProto:
    return helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, shape and ["clips", *shape])
