"""Sorting small whole numbers, in kernels."""

import numpy as np

from smartpc.jit import step
from smartpc.segmentation.vectors import INDEX


@step
def rising(keys: np.ndarray, most: int) -> np.ndarray:
    """A stable argsort by counting, of keys from 0 to `most`. numba's own is slow to compile."""
    starts, order = np.zeros(most + 2, np.int64), np.empty(len(keys), INDEX)
    for i in range(len(keys)):
        starts[INDEX(keys[i] + 1)] += 1
    for key in range(most):
        starts[key + 1] += starts[key]
    for i in range(len(keys)):
        order[INDEX(starts[INDEX(keys[i])])] = i
        starts[INDEX(keys[i])] += 1
    return order
