"""Plain PyTorch: the reference that the others are checked against."""

import copy
import io
import warnings
from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn

from smartpc.network.backbone import Backbone
from smartpc.runtime import one_torch_thread


class Describe(nn.Module):
    def __init__(self, backbone: Backbone) -> None:
        super().__init__()
        self.backbone = backbone.folded()

    def forward(self, patches: Tensor, sizes: Tensor) -> tuple[Tensor, Tensor]:
        return self.backbone.describe(patches, sizes)


class Classify(nn.Module):
    def __init__(self, backbone: Backbone) -> None:
        super().__init__()
        self.layers = backbone.class_head

    def forward(self, features: Tensor) -> tuple[Tensor]:
        return (self.layers(features),)


class EagerEngine:
    def __init__(self, module: nn.Module, device: torch.device, dtype: torch.dtype) -> None:
        self.name = f"torch {str(dtype).removeprefix('torch.')}"
        self.device = device
        self._module = copy.deepcopy(module).to(device, dtype).eval()

    def __call__(self, *inputs: np.ndarray) -> list[np.ndarray]:
        outputs = self.step(*(torch.from_numpy(array).to(self.device) for array in inputs))
        return [output.cpu().numpy() for output in outputs]

    @torch.no_grad()
    def step(self, *inputs: Tensor) -> list[Tensor]:
        """Never waits for the device, so a CUDA graph can hold it."""
        return [output.float() for output in self._module(*inputs)]

    def export(self, examples: Sequence[np.ndarray]) -> bytes:
        """As ONNX, with inputs that are named by their number."""
        exported, names = io.BytesIO(), [f"input{i}" for i in range(len(examples))]
        with warnings.catch_warnings(), one_torch_thread():
            warnings.simplefilter("ignore")  # about the tracer, whose result CheckedEngine checks
            torch.onnx.export(
                self._module,
                tuple(map(torch.from_numpy, examples)),
                exported,  # type: ignore[arg-type]
                input_names=names,
                dynamic_axes={name: {0: "objects"} for name in names},
                opset_version=17,
                dynamo=False,  # the newer exporter takes seconds longer
            )
        return exported.getvalue()
