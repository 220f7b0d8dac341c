"""Running an ONNX graph. Prediction imports this, so it needs ONNX Runtime and NumPy alone."""

import math

import numpy as np
import onnxruntime

from medsound.rows import Inputs

BATCH_CELLS = 2**18  # a batch holds about this many input values


class Session:
    """A graph that is ready to run.

    It is opened from bytes, so it can refer to no other file. Without `threads` it uses all cores.
    """

    def __init__(self, graph: bytes, threads: int | None = None) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads, options.log_severity_level = threads or 0, 4
        # Threads that spin between calls would take the cores from the workers that decode.
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        self._session = onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"])
        self._input = self._session.get_inputs()[0].name

    def __call__(self, inputs: Inputs, output: str | None = None) -> np.ndarray:
        """The named output, or else the first, for any number of rows."""
        wanted = [output or self._session.get_outputs()[0].name]
        size = max(1, BATCH_CELLS // math.prod(inputs.shape[1:]))
        batches = (np.float32(inputs[at : at + size]) for at in range(0, len(inputs), size))
        return np.concatenate([self._session.run(wanted, {self._input: b})[0] for b in batches])
