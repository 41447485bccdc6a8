"""The CPU path: an exported network, run by ONNX Runtime."""

import numpy as np
import onnxruntime

from smartpc.runtime import Runtime

OBJECTS_PER_RUN = 4  # more would spill out of the processor's cache


class OnnxEngine:
    """A runtime's threads share out a frame's objects. Unlike sharing each layer, that needs no thread to spin."""

    name = "ONNX Runtime float32"

    def __init__(self, exported: bytes, runtime: Runtime | None) -> None:
        self._runtime = runtime
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.log_severity_level = 3
        self._session = onnxruntime.InferenceSession(exported, options, ["CPUExecutionProvider"])
        self._used = {each.name: int(each.name.removeprefix("input")) for each in self._session.get_inputs()}

    def __call__(self, *inputs: np.ndarray) -> list[np.ndarray]:
        def run(rows: slice) -> list[np.ndarray]:
            return self._session.run(None, {name: inputs[index][rows] for name, index in self._used.items()})

        def run_share(rows: slice) -> list[list[np.ndarray]]:
            starts = range(rows.start, rows.stop, OBJECTS_PER_RUN)
            return [run(slice(start, min(start + OBJECTS_PER_RUN, rows.stop))) for start in starts]

        if self._runtime is None or len(inputs[0]) == 1:
            return run(slice(None))
        parts = [part for share in self._runtime.share(run_share, len(inputs[0])) for part in share]
        return [np.concatenate(each) for each in zip(*parts, strict=True)]
