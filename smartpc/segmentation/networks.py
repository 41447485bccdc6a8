"""The segmenter's small networks for each kind of sensor. `smartpc-pretrain fit-segmenter` makes them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from smartpc.jit import kernel
from smartpc.segmentation.vectors import INDEX, F

WEIGHTS = Path(__file__).parents[1] / "models" / "segmenter.npz"
# Are two regions one thing? Is a region a wall, floor or ceiling? Is it one object, with most of what is seen of it?
JOBS = "joining", "structure", "wholeness"
LAYERS = 3


@dataclass(frozen=True)
class Network:
    layers: Sequence[np.ndarray]  # each has a row of weights for each input, and then a row of biases

    def __call__(self, features: np.ndarray) -> np.ndarray:
        """A probability for each row."""
        first, second, last = self.layers
        return _chances(_apply(_apply(compress(features), first), second), last)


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
def _apply(values: np.ndarray, layer: np.ndarray) -> np.ndarray:
    """A matrix product would wake BLAS's threads and leave them spinning. The inputs are a multiple of four."""
    out = np.empty((len(values) + 1, layer.shape[1]), np.float32)
    for pair in range((len(values) + 1) // 2):  # two rows share each reading of the weights
        i, other = 2 * pair, INDEX(min(2 * pair + 1, len(values) - 1))
        for j in range(layer.shape[1]):
            out[i, j] = out[i + 1, j] = layer[-1, j]
        for quad in range(values.shape[1] // 4):
            k = 4 * quad
            a, b, c, d = values[i, k], values[i, k + 1], values[i, k + 2], values[i, k + 3]
            e, f, g, h = values[other, k], values[other, k + 1], values[other, k + 2], values[other, k + 3]
            for j in range(layer.shape[1]):
                p, q, r, s = layer[k, j], layer[k + 1, j], layer[k + 2, j], layer[k + 3, j]
                out[i, j] += a * p + b * q + c * r + d * s
                out[i + 1, j] += e * p + f * q + g * r + h * s
        for j in range(layer.shape[1]):
            out[i, j], out[i + 1, j] = max(out[i, j], F(0)), max(out[i + 1, j], F(0))
    return out[: len(values)]


@kernel
def _chances(values: np.ndarray, layer: np.ndarray) -> np.ndarray:
    chances = np.empty(len(values), np.float32)
    for i in range(len(values)):
        logit = layer[-1, 0]
        for k in range(values.shape[1]):
            logit += values[i, k] * layer[k, 0]
        chances[i] = 1 / (1 + math.exp(-max(logit, -50)))
    return chances
