"""Fast ways to run a backbone, or its class head. Each is derived from the torch module, and has no state."""

from __future__ import annotations

import hashlib
import io
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from smartpc.caching import cached, source_fingerprint
from smartpc.engines.checked import CheckedEngine, Engine, answers_to
from smartpc.model import Model
from smartpc.preprocess import group
from smartpc.runtime import Runtime, one_torch_thread

if TYPE_CHECKING:
    from smartpc.engines.eager import EagerEngine

LARGE_NETWORK = 5_000_000  # parameters; past this, matrix products dominate and torch is as quick as an export
EXAMPLES = 3


def backbone_engine(model: Model, runtime: Runtime) -> Engine:
    """Takes patches and sizes, and returns features and spheres."""
    config, rng = model.config, np.random.default_rng(0)
    shells = rng.normal(size=(EXAMPLES, 512, 3))
    shells *= rng.uniform(0.2, 1, (EXAMPLES, 1, 3)) / np.linalg.norm(shells, axis=2, keepdims=True)
    patches = np.stack([group(shell, config.patches, config.patch_points) for shell in shells])
    examples = [patches, rng.uniform(-1, 0, (EXAMPLES, config.measures))]
    return _fastest(_Part(model, runtime, is_head=False), [array.astype(np.float32) for array in examples])


def head_engine(model: Model, runtime: Runtime) -> Engine:
    """Takes features, and returns a list of one array, the logits. It is too little work to share between threads."""
    features = np.random.default_rng(0).standard_normal((EXAMPLES, len(model.tensors()["class_variance"])), np.float32)
    return _fastest(_Part(model, runtime, is_head=True), [features])


@dataclass(frozen=True)
class _Part:
    model: Model
    runtime: Runtime
    is_head: bool

    def eager(self, is_exact: bool = True) -> EagerEngine:
        import torch

        from smartpc.engines.eager import Classify, Describe, EagerEngine

        device, dtype = self.runtime.device, torch.float32 if is_exact or self.is_head else self.runtime.dtype
        with one_torch_thread():
            return EagerEngine((Classify if self.is_head else Describe)(self.model.network), device, dtype)

    def fingerprint(self) -> str:
        """Of all that an export depends on: code, settings and weights."""
        settings = source_fingerprint("network", "engines"), self.model.config, self.is_head
        digest = hashlib.sha256(repr(settings).encode())
        for name, tensor in sorted(self.model.tensors().items()):
            digest.update(name.encode() + tensor.tobytes())
        return digest.hexdigest()[:32]


def _fastest(part: _Part, examples: list[np.ndarray]) -> Engine:
    is_large = not part.is_head and sum(tensor.size for tensor in part.model.tensors().values()) > LARGE_NETWORK
    if part.runtime.is_gpu or is_large:
        from smartpc.engines.padded import PaddedEngine

        fast = part.eager(is_exact=False)
        with one_torch_thread():
            return CheckedEngine(
                lambda: PaddedEngine(fast, examples) if part.runtime.is_gpu else fast, part.eager, examples
            )

    def build() -> Engine:
        from smartpc.engines.onnx import OnnxEngine  # a GPU machine needn't have ONNX Runtime

        exported = cached(f"{name}.onnx", lambda: part.eager().export(examples))
        return OnnxEngine(exported, None if part.is_head else part.runtime)

    def record() -> bytes:
        plain, content = part.eager(), io.BytesIO()
        with one_torch_thread():
            np.savez(content, *answers_to(plain, examples))
        return content.getvalue()

    name = part.fingerprint()
    return CheckedEngine(build, part.eager, examples, list(np.load(io.BytesIO(cached(f"{name}.npz", record))).values()))
