"""Turning and moving points in compiled loops, since a matrix product would wake BLAS's threads."""

import numpy as np

from smartpc.jit import kernel, step


@step
def turned(turn: np.ndarray, x: float, y: float, z: float) -> tuple[float, float, float]:
    """`turn` is a rotation matrix, or a pose whose rotation is meant."""
    return (
        turn[0, 0] * x + turn[0, 1] * y + turn[0, 2] * z,
        turn[1, 0] * x + turn[1, 1] * y + turn[1, 2] * z,
        turn[2, 0] * x + turn[2, 1] * y + turn[2, 2] * z,
    )


@kernel
def moved(rows: np.ndarray, origin: np.ndarray, turn: np.ndarray, goal: np.ndarray) -> np.ndarray:
    """Turns the rows about `origin`, and takes that to `goal`. Columns after x, y and z stay as they are."""
    out = np.empty(rows.shape, np.float64)
    for i in range(len(rows)):
        x, y, z = turned(turn, rows[i, 0] - origin[0], rows[i, 1] - origin[1], rows[i, 2] - origin[2])
        out[i, 0], out[i, 1], out[i, 2] = x + goal[0], y + goal[1], z + goal[2]
        for column in range(3, rows.shape[1]):
            out[i, column] = rows[i, column]
    return out
