"""A torch module as an ONNX graph."""

import contextlib
import io
import warnings

import numpy as np
import onnx
import torch
from torch import nn

from medsound.graphs.building import OPSETS, Graph, verified


def trace(module: nn.Module, examples: np.ndarray) -> Graph:
    """The module in evaluation mode, for any number of rows. `examples` holds three or more."""
    module, rows = module.cpu().eval(), torch.tensor(examples).float()
    with torch.no_grad():
        expected = module(rows).float().numpy()
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        # Tracing takes a hundredth of the time of torch.export, which knows more operations.
        # Two rows are traced and more are verified, which shows up a fixed batch size.
        with contextlib.suppress(Exception):
            return verified(_traced(module, rows[:2]), examples, expected)
        return verified(_exported(module, rows[:2]), examples, expected)


def _traced(module: nn.Module, rows: torch.Tensor) -> Graph:
    file = io.BytesIO()
    options = {"input_names": ["x"], "dynamic_axes": {"x": {0: "clips"}}}
    torch.onnx.export(module, (rows,), file, opset_version=OPSETS[""], dynamo=False, **options)  # type: ignore[arg-type]
    return onnx.load_from_string(file.getvalue())


def _exported(module: nn.Module, rows: torch.Tensor) -> Graph:
    program = torch.onnx.export(
        module, (rows,), opset_version=OPSETS[""], dynamic_shapes=({0: "clips"},), verbose=False
    )
    assert program
    return program.model_proto
