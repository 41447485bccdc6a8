"""Rough boxes: enough to tell where an object is before it is cleaned and classified."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from smartpc.jit import kernel, step
from smartpc.sample import spread_over

SAMPLES = 128
TRIMMED = 6  # samples ignored at each end of each axis, so that stray points don't stretch the box
THINNEST = 0.15  # of the longest side: a door's thickness is mostly noise


@dataclass(frozen=True)
class Boxes:
    centers: np.ndarray  # (n, 3)
    sizes: np.ndarray  # (n, 3), along the axes; never zero

    @classmethod
    def around(cls, clouds: Sequence[np.ndarray], pose: np.ndarray) -> "Boxes":
        """In the frame that the 4 x 4 `pose` leads to. The cost doesn't depend on the number of points."""
        samples = np.empty((len(clouds), SAMPLES, 3))
        for index, cloud in enumerate(clouds):
            samples[index] = cloud.take(spread_over(len(cloud), SAMPLES), axis=0)
        ordered = pose[:3, :3] @ np.minimum(np.maximum(samples, -1e15), 1e15).transpose(0, 2, 1)
        ordered.sort()
        low, high = ordered[..., TRIMMED], ordered[..., -1 - TRIMMED]
        sizes = high - low
        thinnest = THINNEST * sizes.max(axis=1, keepdims=True) + 1e-6
        return cls((low + high) / 2 + pose[:3, 3], np.maximum(sizes, thinnest))

    def mismatch(self, other: "Boxes") -> np.ndarray:
        """(n, m): 0 for equal boxes, and at least 1 for boxes that don't overlap."""
        return _mismatch(self.centers, self.sizes, other.centers, other.sizes)


def warm_up() -> None:
    """Compiles the kernel, or loads it, so that no frame has to wait."""
    boxes = Boxes.around([np.ones((1, 3))], np.eye(4))
    boxes.mismatch(boxes)


@kernel
def _mismatch(centers: np.ndarray, sizes: np.ndarray, others: np.ndarray, other_sizes: np.ndarray) -> np.ndarray:
    mismatch, scales = np.empty((len(centers), len(others)), np.float64), np.empty(len(others), np.float64)
    for j in range(len(others)):
        scales[j] = _log_diagonal(other_sizes, j)
    for i in range(len(centers)):
        scale = _log_diagonal(sizes, i)
        for j in range(len(others)):
            apart = 0.0
            for axis in range(3):
                apart += (2 * (centers[i, axis] - others[j, axis]) / (sizes[i, axis] + other_sizes[j, axis])) ** 2
            mismatch[i, j] = math.sqrt(apart) + abs(scale - scales[j])
    return mismatch


@step
def _log_diagonal(sizes: np.ndarray, i: int) -> float:
    return math.log(sizes[i, 0] ** 2 + sizes[i, 1] ** 2 + sizes[i, 2] ** 2) / 2
