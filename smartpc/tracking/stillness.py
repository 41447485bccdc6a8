"""Tells that an object looks as it did, wherever it and the sensor have gone, so that it needn't be named again."""

import math
from typing import NamedTuple

import numpy as np

from smartpc.jit import kernel
from smartpc.prediction import Prediction
from smartpc.preprocess.turning import moved, turned
from smartpc.upright import Orientation

SAMPLES = 2048
# Allowed changes, as shares of the number of points, of their variance and of their range.
FITTING, SAME = (0.2, 0.05, 0.15), (0.03, 0.02, 0.02)
TILT, RISE = 0.02, 0.05  # and of up, in radians, and of the height above the floor, in metres
SURE = 0.8  # the chance of one class, or of none, from which a slightly different view would add little
UNKNOWN = 1e9


class Look(NamedTuple):
    """A few numbers for all that naming an object depends on. Directions are along the fixed frame's axes."""

    points: int
    center: np.ndarray  # in the cloud's frame
    covariances: list[float]
    to_sensor: list[float]
    height: float
    up: list[float]
    turn: np.ndarray  # from the cloud's frame to the fixed one


class Naming:
    """A prediction, and how the object looked for it. One that `is_late` came after its frame's answer."""

    def __init__(self, look: Look, prediction: Prediction, time: float, is_late: bool) -> None:
        self._look, self._prediction, self.time = look, prediction, time
        self._unheard = prediction.feature if is_late else None
        chances = list(map(abs, prediction.votes.tolist()))
        self._is_sure = max(max(chances), 1 - sum(chances)) >= SURE
        self._variance, self._range = sum(look.covariances[:3]), math.hypot(*look.to_sensor)

    def fits(self, now: Look) -> bool:
        """Whether the box and the skeleton still do."""
        then, (count, spread, bearing) = self._look, FITTING
        scatter = 1 / math.sqrt(then.points)  # a few points differ that much from frame to frame
        is_level = math.dist(then.up, now.up) <= TILT and abs(then.height - now.height) <= RISE
        return is_level and self._is_within(now, count + scatter, spread + scatter, bearing)

    def could_learn_from(self, now: Look) -> bool:
        return not (self._is_sure or self._is_within(now, *SAME))

    def carried_to(self, now: Look) -> Prediction:
        """The same verdict, with the box, the skeleton and the points where the object has gone."""
        old, then, feature, self._unheard = self._prediction, self._look, self._unheard, None
        spheres, center, rotation, points = _carry(
            old.spheres, old.center, old.rotation, old.points, then.center, then.turn, now.center, now.turn
        )
        verdict = old.label, old.score, old.probabilities, old.votes
        return Prediction(*verdict, spheres, center, old.size, rotation, points, feature=feature)

    def _is_within(self, now: Look, count: float, spread: float, bearing: float) -> bool:
        then = self._look
        return (
            abs(then.points - now.points) <= count * then.points
            and math.dist(then.covariances, now.covariances) <= spread * self._variance < math.inf
            and math.dist(then.to_sensor, now.to_sensor) <= bearing * self._range
        )


def looks_of(points: np.ndarray, edges: np.ndarray, orientation: Orientation) -> list[Look]:
    """Of stacked clouds."""
    up, sensor, floor = orientation.up, orientation.sensor, orientation.floor
    turn, count = np.array(orientation.pose[:3, :3], float, order="C"), len(edges) - 1
    (centers, covariances), unknown = _find_moments(points, edges, turn), [UNKNOWN] * 3
    upward = unknown if up is None else (turn @ up).tolist()
    ways = [unknown] * count if sensor is None else ((sensor - centers) @ turn.T).tolist()
    heights = [UNKNOWN] * count if up is None or floor is None else (centers @ up - floor).tolist()
    rows = zip((edges[1:] - edges[:-1]).tolist(), centers, covariances.tolist(), ways, heights, strict=True)
    return [Look(*row, upward, turn) for row in rows]


def warm_up() -> None:
    """Compiles the kernels, or loads them, so that no frame has to wait."""
    for kind in np.float32, np.float64:
        (look,) = looks_of(np.ones((1, 3), kind), np.arange(2), Orientation(None, "", np.eye(4)))
    Naming(look, Prediction.unusable(np.ones((1, 3)), 1, ""), 0, False).carried_to(look)


@kernel
def _find_moments(points: np.ndarray, edges: np.ndarray, turn: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each cloud's mean, and its covariances xx, yy, zz, xy, xz and yz after the `turn`."""
    means, covariances = np.empty((len(edges) - 1, 3), np.float64), np.empty((len(edges) - 1, 6), np.float64)
    for b in range(len(means)):
        cloud = points[edges[b] : edges[b + 1]]
        stride = (len(cloud) - 1) // SAMPLES + 1
        count = (len(cloud) - 1) // stride + 1
        x = y = z = xx = yy = zz = xy = xz = yz = 0.0
        for i in range(count):
            row = np.uint64(i * stride)
            x, y, z = x + cloud[row, 0], y + cloud[row, 1], z + cloud[row, 2]
        means[b, 0], means[b, 1], means[b, 2] = x, y, z = x / count, y / count, z / count
        for i in range(count):
            row = np.uint64(i * stride)
            u, v, w = turned(turn, cloud[row, 0] - x, cloud[row, 1] - y, cloud[row, 2] - z)
            xx, yy, zz, xy, xz, yz = xx + u * u, yy + v * v, zz + w * w, xy + u * v, xz + u * w, yz + v * w
        for column, value in enumerate((xx, yy, zz, xy, xz, yz)):
            covariances[b, column] = value / count
    return means, covariances


@kernel
def _carry(
    spheres: np.ndarray,
    center: np.ndarray,
    rotation: np.ndarray,
    points: np.ndarray,
    origin: np.ndarray,
    old_turn: np.ndarray,
    goal: np.ndarray,
    new_turn: np.ndarray,
) -> tuple[np.ndarray, ...]:
    turn, axes, middle = np.empty((3, 3), np.float64), np.empty((3, 3), np.float64), np.empty(3, np.float64)
    for i in range(3):  # the new turn, undone, after the old
        turn[i, 0], turn[i, 1], turn[i, 2] = turned(old_turn.T, new_turn[0, i], new_turn[1, i], new_turn[2, i])
    for i in range(3):
        axes[0, i], axes[1, i], axes[2, i] = turned(turn, rotation[0, i], rotation[1, i], rotation[2, i])
    for axis, value in enumerate(turned(turn, center[0] - origin[0], center[1] - origin[1], center[2] - origin[2])):
        middle[axis] = value + goal[axis]
    return moved(spheres, origin, turn, goal), middle, axes, moved(points, origin, turn, goal)
