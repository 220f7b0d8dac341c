"""Running an ONNX graph. Prediction imports this, so it needs ONNX Runtime and NumPy alone."""

import math
import os
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import onnxruntime

from medsound.rows import Inputs

BATCH_CELLS = 2**17  # A batch holds about this many input values.
MOST_THREADS = 16  # Each holds a batch, and a container may have far fewer cores than its host.


class Session:
    """A graph that is ready to run. It is opened from bytes, so it can refer to no other file.

    Each core takes whole batches, which is faster than sharing every operation among them.
    Without `threads` it uses all cores.
    """

    def __init__(self, graph: bytes, threads: int | None = None) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads, options.log_severity_level = 1, 4
        self._session = onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"])
        self._input, self._threads = self._session.get_inputs()[0].name, threads

    def __call__(self, inputs: Inputs, output: str | None = None) -> np.ndarray:
        """The named output, or else the first, for any number of rows."""
        wanted = [output or self._session.get_outputs()[0].name]
        size = max(1, BATCH_CELLS // math.prod(inputs.shape[1:]))

        def run(start: int) -> np.ndarray:
            batch = np.asarray(inputs[start : start + size], np.float32)
            return self._session.run(wanted, {self._input: batch})[0]

        starts = range(0, len(inputs), size)
        if len(starts) == 1 or self._threads == 1:
            return np.concatenate(list(map(run, starts)))
        with ThreadPoolExecutor(self._threads or min(MOST_THREADS, os.cpu_count() or 1)) as pool:
            return np.concatenate(list(pool.map(run, starts)))
