"""From logits to calibrated probabilities, and to the votes that decide between a label and `unknown`."""

from collections.abc import Sequence

import numpy as np

from smartpc.errors import InputError
from smartpc.model import ModelInfo

# An object under a class's least size has that class's odds cut by the ratio to this power, down to a floor.
# Nothing is ever too large, so clouds scaled to a unit sphere, or in millimetres, go by shape alone.
SIZE_POWER, SIZE_FLOOR = 4, 0.01
MIN_METRIC_SIZE = 0.04  # a smaller cloud is taken not to be in metres


def softmax(logits: np.ndarray) -> np.ndarray:
    """Of each row. scipy's takes several times as long over one object."""
    odds = np.exp(logits - logits.max(axis=1, keepdims=True))
    return odds / odds.sum(axis=1, keepdims=True)


class Scorer:
    def __init__(self, info: ModelInfo, allowed: Sequence[str] | None = None) -> None:
        allowed = list(allowed or info.classes)
        if strangers := [name for name in allowed if name not in info.classes]:
            raise InputError(f"the model has no class {', '.join(strangers)}; it has {', '.join(info.classes)}")
        self._temperature = info.temperature
        self._allowed = np.array([name in allowed for name in info.classes])
        self._min_sizes = np.array([info.min_sizes.get(name, MIN_METRIC_SIZE) for name in info.classes])

    def __call__(self, logits: np.ndarray, box_sizes: np.ndarray | None = None) -> tuple[np.ndarray, np.ndarray]:
        """Probabilities and votes, as Prediction has them, with a row for each object.

        `logits` may have a last column for no class. Excluding a class raises no other class's vote.
        """
        scaled = logits.astype(np.float64) / self._temperature
        odds = np.exp(np.maximum(scaled - scaled.max(axis=1, keepdims=True), -600))
        by_class = odds[:, : len(self._allowed)]
        if box_sizes is not None:
            by_class *= self._size_odds(box_sizes)
        listed = by_class * self._allowed
        votes = np.where(self._allowed, by_class, -by_class) / odds.sum(axis=1, keepdims=True)
        return listed / listed.sum(axis=1, keepdims=True), votes

    def _size_odds(self, box_sizes: np.ndarray) -> np.ndarray:
        diagonals = np.sqrt(np.square(box_sizes).sum(axis=1, keepdims=True))
        ratios = np.where(diagonals < MIN_METRIC_SIZE, 1, np.minimum(diagonals / self._min_sizes, 1))
        return np.maximum(ratios**SIZE_POWER, SIZE_FLOOR)
