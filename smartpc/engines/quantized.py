"""An exported network whose transformer multiplies in int8."""

import tempfile
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import onnx
from onnxruntime.quantization import CalibrationDataReader, QuantType, quantize_static
from onnxruntime.quantization.quant_utils import add_pre_process_metadata

from smartpc.engines.checked import relative_error
from smartpc.engines.onnx import OnnxEngine

TOLERANCE = 0.02  # relative; the shipped models' features move by about 0.007


def quantized(exported: bytes, examples: Sequence[np.ndarray]) -> bytes:
    """`exported` itself, if it has no transformer blocks or its answers would suffer.

    The `examples` fix each layer's range, so that an object's answer never depends on the others in its frame.
    """
    model = onnx.load_from_string(exported)
    weights = {each.name for each in model.graph.initializer}
    products = [node for node in model.graph.node if node.op_type == "MatMul" and node.input[1] in weights]
    if not (names := [node.name for node in products if "/blocks." in node.name]):
        return exported
    exact = OnnxEngine(exported, None)
    try:
        small = _quantize(model, names, exact.named(examples))
    except OSError:  # no folder is writable
        return exported
    errors = map(relative_error, OnnxEngine(small, None)(*examples), exact(*examples))
    return small if all(error <= TOLERANCE for error in errors) else exported


def _quantize(model: onnx.ModelProto, names: list[str], inputs: dict[str, np.ndarray]) -> bytes:
    add_pre_process_metadata(model)  # or it logs advice through the caller's root logger
    with tempfile.TemporaryDirectory() as folder:
        onnx.save(model, path := Path(folder, "network.onnx"))
        quantize_static(
            path,
            path,
            _Once(inputs),
            op_types_to_quantize=["MatMul"],
            nodes_to_quantize=names,
            per_channel=True,
            reduce_range=True,  # without VNNI, sums of products with 8-bit weights would overflow
            activation_type=QuantType.QUInt8,
            extra_options={"OpTypesToExcludeOutputQuantization": ["MatMul"]},
        )
        return path.read_bytes()


class _Once(CalibrationDataReader):
    def __init__(self, inputs: dict[str, np.ndarray]) -> None:
        self._left = [inputs]

    def get_next(self) -> dict[str, np.ndarray] | None:
        return self._left.pop() if self._left else None
