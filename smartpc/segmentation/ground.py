"""Heights above ground that slopes and has kerbs."""

import numpy as np

from smartpc.jit import kernel, step
from smartpc.segmentation.vectors import INDEX

TILE, MAX_TILES = 1.0, 100  # metres; and tiles across, beyond which they grow
FLAT, HEADROOM = 0.25, 2.0  # metres; a tile with points between these heights holds an object, or a wall
KERB = 0.12  # metres by which a tile's ground may lie over that around it
# From coarse to fine: the tiles across a window, and the metres by which ground may differ from the last estimate.
WINDOWS = (21, 0.7), (11, 0.4), (7, 0.3), (3, 0.25)


def follow_ground(places: np.ndarray, heights: np.ndarray, leeway: np.ndarray) -> np.ndarray:
    """From (N, 3) `places` over a plane and `heights` above it. The ground lies within `leeway` of that plane."""
    tiles, lowest, is_open = _survey_tiles(places, heights, leeway)
    ground = _ground_of_tiles(lowest, is_open).take(tiles)
    return heights - np.minimum(np.maximum(ground, -leeway), leeway)


@kernel
def _ground_of_tiles(lowest: np.ndarray, is_open: np.ndarray) -> np.ndarray:
    level, (rows, columns) = np.zeros(lowest.shape, np.float64), lowest.shape
    rises, weights = np.empty(lowest.shape, np.float64), np.empty(lowest.shape, np.float64)
    for window, limit in WINDOWS:
        for i in range(rows):
            for j in range(columns):
                weights[i, j] = is_open[i, j] & (abs(lowest[i, j] - level[i, j]) < limit)
                rises[i, j] = weights[i, j] * (lowest[i, j] - level[i, j])
        rises, weights = _blur(_blur(rises, window), window), _blur(_blur(weights, window), window)
        for i in range(rows):
            for j in range(columns):
                level[i, j] += rises[i, j] / (weights[i, j] + 0.3 / window**2)
    for i in range(rows):
        for j in range(columns):
            level[i, j] = min(max(lowest[i, j], level[i, j] - KERB / 2), level[i, j] + KERB)
    return level


@kernel
def _survey_tiles(places: np.ndarray, heights: np.ndarray, leeway: np.ndarray) -> tuple[np.ndarray, ...]:
    """Each place's tile, as a flat index; each tile's lowest height; and whether nothing stands on it."""
    left, near, right, far = places[0, 0], places[0, 1], places[0, 0], places[0, 1]
    for i in range(len(places)):
        x, y = places[i, 0], places[i, 1]
        left, near, right, far = min(left, x), min(near, y), max(right, x), max(far, y)
    scale = 1 / max(TILE, (right - left) / MAX_TILES, (far - near) / MAX_TILES)
    rows, columns = int((right - left) * scale) + 1, int((far - near) * scale) + 1
    tiles, lowest = np.empty(len(places), INDEX), np.full(rows * columns, 1e3)
    is_open = np.full(rows * columns, True)
    for i in range(len(places)):
        tiles[i] = int((places[i, 0] - left) * scale) * columns + int((places[i, 1] - near) * scale)
        if heights[i] > -leeway[i] - FLAT:  # reflections lie far below
            lowest[tiles[i]] = min(lowest[tiles[i]], heights[i])
    for i in range(len(places)):
        above = heights[i] - lowest[tiles[i]]
        is_open[tiles[i]] &= (above <= FLAT) | (above >= HEADROOM)
    return tiles, lowest.reshape(rows, columns), is_open.reshape(rows, columns)


@kernel
def _blur(values: np.ndarray, window: int) -> np.ndarray:
    """The mean over a `window` of rows, mirrored at the edges, and transposed: twice over, it is a box filter."""
    rows, columns = values.shape
    blurred, sums = np.empty((columns, rows), np.float64), np.zeros(columns, np.float64)
    for last in range(rows + window - 1):
        entering, leaving = _mirrored(last - window // 2, rows), _mirrored(last - window // 2 - window, rows)
        for column in range(columns):
            sums[column] += values[entering, column] - (last >= window) * values[leaving, column]
        if last >= window - 1:
            for column in range(columns):
                blurred[column, last - window + 1] = sums[column] * (1 / window)
    return blurred


@step
def _mirrored(index: int, count: int) -> int:
    return min(index % (2 * count), (-1 - index) % (2 * count))
