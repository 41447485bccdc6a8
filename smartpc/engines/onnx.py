"""The CPU path: an exported network, run by ONNX Runtime."""

from collections.abc import Sequence

import numpy as np
import onnxruntime

from smartpc.runtime import Runtime

OBJECTS_PER_RUN = 12  # more would spill out of the processor's cache
SLOW_FUSIONS = ["SkipLayerNormFusion"]  # its result takes five times as long as the two steps that it replaces


class OnnxEngine:
    """A runtime's threads share out a frame's objects. Unlike sharing each layer, that needs no thread to spin."""

    def __init__(self, exported: bytes, runtime: Runtime | None) -> None:
        self._runtime = runtime
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.log_severity_level = 3
        self._session = onnxruntime.InferenceSession(
            exported, options, ["CPUExecutionProvider"], disabled_optimizers=SLOW_FUSIONS
        )
        is_quantized = self._session.get_modelmeta().producer_name == "onnx.quantize"
        self.name = f"ONNX Runtime {'int8' if is_quantized else 'float32'}"
        self._used = {each.name: int(each.name.removeprefix("input")) for each in self._session.get_inputs()}

    def named(self, inputs: Sequence[np.ndarray], rows: slice = slice(None)) -> dict[str, np.ndarray]:
        return {name: inputs[index][rows] for name, index in self._used.items()}

    def __call__(self, *inputs: np.ndarray) -> list[np.ndarray]:
        def run(rows: slice) -> list[np.ndarray]:
            return self._session.run(None, self.named(inputs, rows))

        def run_share(rows: slice) -> list[list[np.ndarray]]:
            starts = range(rows.start, rows.stop, OBJECTS_PER_RUN)
            return [run(slice(start, min(start + OBJECTS_PER_RUN, rows.stop))) for start in starts]

        if self._runtime is None or len(inputs[0]) == 1:
            return run(slice(None))
        parts = [part for share in self._runtime.share(run_share, len(inputs[0])) for part in share]
        return [np.concatenate(each) for each in zip(*parts, strict=True)]
