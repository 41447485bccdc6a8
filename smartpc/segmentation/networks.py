"""The segmenter's small networks for each kind of sensor. `smartpc-pretrain fit-segmenter` makes them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from smartpc.jit import kernel

WEIGHTS = Path(__file__).parents[1] / "models" / "segmenter.npz"
# Are two regions one thing? Is a region a wall, floor or ceiling? Is it one object, with most of what is seen of it?
JOBS = "joining", "structure", "wholeness"
LAYERS = 3


@dataclass(frozen=True)
class Network:
    layers: Sequence[np.ndarray]  # each has a row of weights for each input, and then a row of biases

    def __call__(self, features: np.ndarray) -> np.ndarray:
        """A probability for each row."""
        values = compress(features)
        for number, layer in enumerate(self.layers, 1):
            values = _apply(values, layer, np.float32(0 if number < len(self.layers) else -50))
        return 1 / (1 + np.exp(-values[:, 0]))


@cache
def load_network(preset: str, job: str) -> Network:
    with np.load(WEIGHTS) as stored:
        return Network([stored[f"{preset}.{job}.{number}"] for number in range(LAYERS)])


@kernel
def compress(features: np.ndarray) -> np.ndarray:
    """Roots, so that both a cup's millimetres and a sofa's metres count."""
    roots = np.empty(features.shape, np.float32)
    for i in range(len(features)):
        for j in range(features.shape[1]):
            roots[i, j] = math.copysign(math.sqrt(abs(features[i, j])), features[i, j])
    return roots


@kernel
def _apply(values: np.ndarray, layer: np.ndarray, least: float) -> np.ndarray:
    """A matrix product would wake BLAS's threads and leave them spinning. The inputs are a multiple of four."""
    out = np.empty((len(values), layer.shape[1]), np.float32)
    for i in range(len(values)):
        for j in range(layer.shape[1]):
            out[i, j] = layer[-1, j]
        for quad in range(values.shape[1] // 4):
            k = 4 * quad
            a, b, c, d = values[i, k], values[i, k + 1], values[i, k + 2], values[i, k + 3]
            for j in range(layer.shape[1]):
                out[i, j] += a * layer[k, j] + b * layer[k + 1, j] + c * layer[k + 2, j] + d * layer[k + 3, j]
        for j in range(layer.shape[1]):
            out[i, j] = max(out[i, j], least)
    return out
