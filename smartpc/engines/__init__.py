"""Fast ways to run a backbone, or its class head. Each is derived from the torch module, and has no state."""

from __future__ import annotations

import hashlib
import io
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

import numpy as np

from smartpc.caching import cached, source_fingerprint
from smartpc.engines.checked import CheckedEngine, Engine, answers_to
from smartpc.model import Model
from smartpc.preprocess import group
from smartpc.runtime import Runtime, one_torch_thread

if TYPE_CHECKING:
    from smartpc.engines.eager import EagerEngine

LARGE_NETWORK = 5_000_000  # parameters; past this, matrix products dominate and torch is as quick as an export
LARGE_FRAME = 64  # objects; an estimate of where grouping on the GPU begins to pay for launching its steps
EXAMPLES, INT8_EXAMPLES = 3, 96  # objects that an engine is checked on, and that set its ranges


def backbone_engine(model: Model, runtime: Runtime) -> Engine:
    """Takes patches and sizes, and returns features and spheres."""
    return _fastest(_Part(model, runtime, "backbone"), _grouped_examples(model, EXAMPLES))


def grouping_engine(model: Model, runtime: Runtime) -> Engine | None:
    """As the backbone's, but it takes points, counts and sizes, and groups on the GPU. None where that wouldn't pay."""
    if not runtime.is_gpu or model.config.patch_points == 1:
        return None
    shells, sizes = _examples(model, EXAMPLES, count := model.info.preprocessing.points)
    return _fastest(_Part(model, runtime, "grouping"), [shells, np.full(EXAMPLES, count, np.float32), sizes])


def head_engine(model: Model, runtime: Runtime) -> Engine:
    """Takes features, and returns a list of one array, the logits. It is too little work for a GPU, or to share."""
    features = np.random.default_rng(0).standard_normal((EXAMPLES, len(model.tensors()["class_variance"])), np.float32)
    return _fastest(_Part(model, runtime, "head"), [features])


def _examples(model: Model, count: int, points: int) -> tuple[np.ndarray, np.ndarray]:
    """Ellipsoids and boxes, from round to flat, and their measures."""
    rng = np.random.default_rng(0)
    shells = rng.normal(size=(count, points, 3))
    shells[::2] /= np.linalg.norm(shells[::2], axis=2, keepdims=True)
    shells[1::2] /= np.abs(shells[1::2]).max(axis=2, keepdims=True)
    shells *= rng.uniform(0.02, 1, (count, 1, 3))
    shells /= np.linalg.norm(shells, axis=2, keepdims=True).max(axis=1, keepdims=True)
    return shells.astype(np.float32), rng.uniform(-1, 0.5, (count, model.config.measures)).astype(np.float32)


def _grouped_examples(model: Model, count: int) -> list[np.ndarray]:
    config, (shells, sizes) = model.config, _examples(model, count, 512)
    return [np.stack([group(shell, config.patches, config.patch_points) for shell in shells]), sizes]


@dataclass(frozen=True)
class _Part:
    model: Model
    runtime: Runtime
    job: Literal["backbone", "grouping", "head"]

    @property
    def is_head(self) -> bool:
        return self.job == "head"

    def eager(self, is_exact: bool = True) -> EagerEngine:
        import torch

        from smartpc.engines.eager import Classify, Describe, EagerEngine
        from smartpc.engines.grouping import GroupAndDescribe

        device, dtype = self.runtime.device, torch.float32 if is_exact else self.runtime.dtype
        with one_torch_thread():
            module = {"backbone": Describe, "grouping": GroupAndDescribe, "head": Classify}[self.job]
            return EagerEngine(module(self.model.network), torch.device("cpu") if self.is_head else device, dtype)

    @property
    def is_int8(self) -> bool:
        return not self.is_head and self.runtime.allows_int8 and self.model.config.backbone == "smartpc"

    def export(self, examples: list[np.ndarray]) -> bytes:
        from smartpc.engines.quantized import quantized

        exported = self.eager().export(examples)
        return quantized(exported, _grouped_examples(self.model, INT8_EXAMPLES)) if self.is_int8 else exported

    def fingerprint(self) -> str:
        """Of all that an export depends on: code, settings and weights."""
        settings = source_fingerprint("network", "engines"), self.model.config, self.is_head, self.is_int8
        digest = hashlib.sha256(repr(settings).encode())
        for name, tensor in sorted(self.model.tensors().items()):
            digest.update(name.encode() + tensor.tobytes())
        return digest.hexdigest()[:32]


def _fastest(part: _Part, examples: list[np.ndarray]) -> Engine:
    is_large = sum(tensor.size for tensor in part.model.tensors().values()) > LARGE_NETWORK
    if (part.runtime.is_gpu or is_large) and not part.is_head:
        from smartpc.engines.padded import BATCH_SIZES, PaddedEngine

        fast, sizes = part.eager(is_exact=False), (LARGE_FRAME,) if part.job == "grouping" else BATCH_SIZES
        with one_torch_thread():
            return CheckedEngine(
                lambda: PaddedEngine(fast, examples, sizes) if part.runtime.is_gpu else fast, part.eager, examples
            )

    def build() -> Engine:
        from smartpc.engines.onnx import OnnxEngine

        exported = cached(f"{name}.onnx", lambda: part.export(examples))
        return OnnxEngine(exported, None if part.is_head else part.runtime)

    def record() -> bytes:
        plain, content = part.eager(), io.BytesIO()
        with one_torch_thread():
            np.savez(content, *answers_to(plain, examples))
        return content.getvalue()

    name = part.fingerprint()
    return CheckedEngine(build, part.eager, examples, list(np.load(io.BytesIO(cached(f"{name}.npz", record))).values()))
