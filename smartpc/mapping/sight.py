"""What one frame says of any place: that the sensor saw a surface there, saw through it, or can't tell."""

import numpy as np

from smartpc.io.fields import coordinates
from smartpc.jit import kernel, step
from smartpc.preprocess.turning import turned

UNSEEN, SURFACE, EMPTY = 0, 1, 2
RAYS = 12_000
BINS = 72  # along each edge of a cube around the sensor, so a bin is at most 1.6 degrees wide
MARGIN, MARGIN_PER_METRE = 0.02, 0.025  # of range, for noise and for errors in the pose
FARTHEST = 60.0  # metres


class Sight:
    """`pose` leads from the cloud's frame to the map's. Without the `sensor`'s place in the cloud, all is unseen."""

    def __init__(self, cloud: np.ndarray, pose: np.ndarray, sensor: np.ndarray | None) -> None:
        self.eye = None if sensor is None else pose[:3, :3] @ sensor + pose[:3, 3]
        stride = cloud.size // RAYS
        # Steps of 6n + 1 visit every column of an image, and every ring of a sweep.
        rows = np.arange(0, cloud.size, stride + (1 - stride) % 6 if stride > 3 else stride | 1)
        points = coordinates(cloud, rows)[0].T
        rays = np.empty((3, 0)) if sensor is None else np.subtract(points, sensor[:, None], order="C")
        self._ranges, longest = _range_image(rays.clip(-1e6, 1e6, out=rays), np.ascontiguousarray(pose[:3, :3]))
        self.reach = min(longest, FARTHEST)

    def at(self, points: np.ndarray, origin: np.ndarray) -> np.ndarray:
        """UNSEEN, SURFACE or EMPTY, for each of the (3, N) `points` that are measured from `origin`."""
        if self.eye is None:
            return np.zeros(points.shape[1], np.uint8)
        return _look_up(self._ranges, points, origin - self.eye)


@step
def _bin(x: float, y: float, z: float) -> int:
    if abs(x) >= max(abs(y), abs(z)):
        face, ahead, a, b = 0, x, y, z
    elif abs(y) >= abs(z):
        face, ahead, a, b = 2, y, x, z
    else:
        face, ahead, a, b = 4, z, x, y
    scale = 0.4999 * BINS / (abs(ahead) + 1e-9)
    return ((face + (ahead < 0)) * BINS + int(a * scale + BINS / 2)) * BINS + int(b * scale + BINS / 2)


@kernel
def _range_image(rays: np.ndarray, turn: np.ndarray) -> tuple[np.ndarray, float]:
    """The nearest and the farthest return in each direction, or zeros; and the farthest of all."""
    ranges, longest = np.zeros((6 * BINS * BINS, 2), np.float32), 0.0
    for i in range(rays.shape[1]):
        a, b, c = rays[0, i], rays[1, i], rays[2, i]
        at = _bin(*turned(turn, a, b, c))
        length = (a * a + b * b + c * c) ** 0.5
        ranges[at, 0] = min(ranges[at, 0], length) if ranges[at, 1] else length
        ranges[at, 1], longest = max(ranges[at, 1], length), max(longest, length)
    return ranges, longest


@kernel
def _look_up(ranges: np.ndarray, points: np.ndarray, offset: np.ndarray) -> np.ndarray:
    states = np.zeros(points.shape[1], np.uint8)
    for i in range(len(states)):
        x, y, z = points[0, i] + offset[0], points[1, i] + offset[1], points[2, i] + offset[2]
        at, length = _bin(x, y, z), (x * x + y * y + z * z) ** 0.5
        margin = MARGIN + MARGIN_PER_METRE * length
        if ranges[at, 1] > max(length - margin, 0.0):
            states[i] = EMPTY if ranges[at, 0] > length + margin else SURFACE
    return states
