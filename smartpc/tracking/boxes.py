"""Rough boxes: enough to tell where an object is before it is cleaned and classified."""

import math
from dataclasses import dataclass

import numpy as np

from smartpc.jit import kernel, step
from smartpc.preprocess.turning import turned
from smartpc.sample import FRACTIONS

SAMPLES = 128
TRIMMED = 6  # samples ignored at each end of each axis, so that stray points don't stretch the box
THINNEST = 0.15  # of the longest side: a door's thickness is mostly noise
SIZE, VELOCITY, SINCE, GATE = 3, 6, 9, 10  # columns of a track, after its centre


@dataclass(frozen=True)
class Boxes:
    centers: np.ndarray  # (n, 3)
    sizes: np.ndarray  # (n, 3), along the axes; never zero

    @classmethod
    def around(cls, points: np.ndarray, edges: np.ndarray, pose: np.ndarray) -> "Boxes":
        """Of stacked clouds, in the frame that `pose` leads to. The cost doesn't depend on the number of points."""
        pose = np.array(pose, float, order="C")
        along = _sample(points, edges, FRACTIONS[:SAMPLES], pose)
        along.sort()
        return cls(*_trimmed(along, pose))

    def candidates(self, tracks: np.ndarray) -> list[list[float]]:
        """Each mismatch that is under its track's gate, with the box's and the track's index, the least first.

        A row of `tracks` is a centre, a size, a velocity, the time since, and the gate. A mismatch is 0 for equal
        boxes, and at least 1 for boxes that don't overlap, whether the track stood still or kept going.
        """
        return sorted(_candidates(self.centers, self.sizes, tracks).tolist())


def warm_up() -> None:
    """Compiles the kernels, or loads them, so that no frame has to wait."""
    for kind in np.float32, np.float64:
        boxes = Boxes.around(np.ones((1, 3), kind), np.arange(2), np.eye(4))
    boxes.candidates(np.ones((1, GATE + 1)))


@kernel
def _sample(points: np.ndarray, edges: np.ndarray, fractions: np.ndarray, pose: np.ndarray) -> np.ndarray:
    """(clouds, 3, samples), turned by the `pose`."""
    along = np.empty((len(edges) - 1, 3, len(fractions)), np.float64)
    for b in range(len(along)):
        for i in range(len(fractions)):
            row = edges[b] + int(fractions[i] * (edges[b + 1] - edges[b]))
            x, y, z = _bounded(points[row, 0]), _bounded(points[row, 1]), _bounded(points[row, 2])
            along[b, 0, i], along[b, 1, i], along[b, 2, i] = turned(pose, x, y, z)
    return along


@step
def _bounded(value: float) -> float:
    return min(max(value, -1e15), 1e15)


@kernel
def _trimmed(ordered: np.ndarray, pose: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    centers, sizes = np.empty((len(ordered), 3), np.float64), np.empty((len(ordered), 3), np.float64)
    for b in range(len(ordered)):
        for axis in range(3):
            low, high = ordered[b, axis, TRIMMED], ordered[b, axis, -1 - TRIMMED]
            centers[b, axis], sizes[b, axis] = (low + high) / 2 + pose[axis, 3], high - low
        thinnest = THINNEST * max(sizes[b, 0], sizes[b, 1], sizes[b, 2]) + 1e-6
        for axis in range(3):
            sizes[b, axis] = max(sizes[b, axis], thinnest)
    return centers, sizes


@kernel
def _candidates(centers: np.ndarray, sizes: np.ndarray, tracks: np.ndarray) -> np.ndarray:
    found, scales, count = np.empty((len(centers) * len(tracks), 3), np.float64), np.empty(len(tracks), np.float64), 0
    for j in range(len(tracks)):
        scales[j] = _log_diagonal(tracks[j, SIZE:])
    for i in range(len(centers)):
        scale = _log_diagonal(sizes[i])
        for j in range(len(tracks)):
            still = moving = 0.0
            for axis in range(3):
                apart, share = centers[i, axis] - tracks[j, axis], 2 / (sizes[i, axis] + tracks[j, SIZE + axis])
                still += (share * apart) ** 2
                moving += (share * (apart - tracks[j, VELOCITY + axis] * tracks[j, SINCE])) ** 2
            mismatch = math.sqrt(min(still, moving)) + abs(scale - scales[j])
            if mismatch < tracks[j, GATE]:
                found[count, 0], found[count, 1], found[count, 2], count = mismatch, i, j, count + 1
    return found[:count]


@step
def _log_diagonal(size: np.ndarray) -> float:
    return math.log(size[0] ** 2 + size[1] ** 2 + size[2] ** 2) / 2
