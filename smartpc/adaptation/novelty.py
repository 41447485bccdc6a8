"""Tells new objects from those that stay in view, so that a head learns from each object about once."""

from collections.abc import Sequence

import numpy as np

from smartpc.jit import kernel

SAME_OBJECT, OTHER_OBJECT = 0.35, 0.95  # mean squared distances between features
REPEAT_WEIGHT = 0.05  # not zero, so that a sensor can change while the same objects stay in view
REMEMBERED_FEATURES, REMEMBERED_IDS = 64, 4096


class Novelty:
    """Features are in units of the source's deviation within a class."""

    def __init__(self, width: int) -> None:
        self._features = np.zeros((REMEMBERED_FEATURES, width), np.float32)
        self._stored = 0
        self._ids: dict[int, bool] = {}  # in the order last seen

    def __call__(self, features: np.ndarray, ids: Sequence[int] | None) -> list[tuple[int, float]]:
        """The row of each object that looks new, and its weight, of at most 1. The objects are then remembered."""
        is_finite = np.isfinite(features).all(axis=1)  # half precision can overflow
        distances, new = _nearest(features, self._features[: self._stored]) * is_finite, []
        for row, distance in enumerate(distances.tolist()):
            repeat = ids is not None and self._seen_before(ids[row])
            if distance > SAME_OBJECT:
                novelty = (distance - SAME_OBJECT) / (OTHER_OBJECT - SAME_OBJECT)
                new.append((row, novelty * (REPEAT_WEIGHT if repeat else 1)))
                place, self._stored = self._stored % REMEMBERED_FEATURES, self._stored + 1
                self._features[place] = features[row]
        return new

    def _seen_before(self, each: int) -> bool:
        seen = self._ids.pop(each, False)
        self._ids[each] = True
        if len(self._ids) > REMEMBERED_IDS:
            del self._ids[next(iter(self._ids))]
        return seen


def warm_up() -> None:
    """Compiles the kernel, or loads it, so that no frame has to wait."""
    Novelty(1)(np.ones((1, 1), np.float32), None)


@kernel
def _nearest(features: np.ndarray, known: np.ndarray) -> np.ndarray:
    """Each row's least mean squared distance to a known one, up to OTHER_OBJECT."""
    distances = np.empty(len(features), np.float64)
    for row in range(len(features)):
        distances[row] = OTHER_OBJECT
        for i in range(len(known)):
            total = np.float32(0)
            for k in range(features.shape[1]):
                total += (features[row, k] - known[i, k]) ** 2
            distances[row] = min(distances[row], total / features.shape[1])
    return distances
