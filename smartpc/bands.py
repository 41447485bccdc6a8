"""Sorts a skeleton's spheres into a few bands of radius, for a viewer that draws many of one size at once."""

import numpy as np

from smartpc.jit import kernel

BANDS = 4


def banded(spheres: np.ndarray, origin: np.ndarray) -> list[tuple[float, np.ndarray]]:
    """Each band's middle radius and its (N, 3) float64 centres, from `origin`. There must be a sphere."""
    centers, ends, smallest, width = _sort(np.ascontiguousarray(spheres, float), np.ascontiguousarray(origin, float))
    edges = ends.tolist()
    return [(smallest + width * (band + 0.5), centers[edges[band] : edges[band + 1]]) for band in range(BANDS)]


def warm_up() -> None:
    """Compiles the kernel, or loads it, so that no frame has to wait."""
    banded(np.ones((1, 4)), np.ones(3))


@kernel
def _sort(spheres: np.ndarray, origin: np.ndarray) -> tuple[np.ndarray, np.ndarray, float, float]:
    smallest = largest = spheres[0, 3]
    for i in range(len(spheres)):
        smallest, largest = min(smallest, spheres[i, 3]), max(largest, spheres[i, 3])
    width = (largest - smallest) / BANDS
    bands, edges = np.empty(len(spheres), np.int64), np.zeros(BANDS + 2, np.int64)
    for i in range(len(spheres)):
        bands[i] = min(max(int((spheres[i, 3] - smallest) / (width + 1e-30)), 0), BANDS - 1)
        edges[bands[i] + 2] += 1
    for band in range(BANDS):
        edges[band + 2] += edges[band + 1]
    centers = np.empty((len(spheres), 3), np.float64)
    for i in range(len(spheres)):
        for axis in range(3):
            centers[edges[bands[i] + 1], axis] = spheres[i, axis] - origin[axis]
        edges[bands[i] + 1] += 1
    return centers, edges, smallest, width
