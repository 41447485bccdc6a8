"""Tells that an object looks as it did, wherever it and the sensor have gone, so that it needn't be named again."""

import math
from typing import NamedTuple

import numpy as np

from smartpc.jit import kernel
from smartpc.prediction import Prediction
from smartpc.preprocess.turning import moved, turned
from smartpc.upright import Orientation

SAMPLES = 2048
COUNT, SPREAD, BEARING = 0.03, 0.02, 0.02  # allowed changes, as shares of the points, their variance and their range
TILT, RISE = 0.02, 0.05  # and of up, in radians, and of the height above the floor, in metres
SURE = 0.8  # the chance of one class, or of none, from which a slightly different view would add little
SURE_COUNT, SURE_SPREAD, SURE_BEARING = 0.2, 0.05, 0.15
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
    """A prediction, and how the object looked for it."""

    def __init__(self, look: Look, prediction: Prediction) -> None:
        self._look, self._prediction = look, prediction
        chances = list(map(abs, prediction.votes.tolist()))
        count, spread, bearing = COUNT, SPREAD, BEARING
        if max(*chances, 1 - sum(chances)) >= SURE:
            scatter = 1 / math.sqrt(look.points)  # a few points differ that much from frame to frame
            count, spread, bearing = SURE_COUNT + scatter, SURE_SPREAD + scatter, SURE_BEARING
        self._allowed = count * look.points, spread * sum(look.covariances[:3]), bearing * math.hypot(*look.to_sensor)

    def holds_for(self, now: Look) -> bool:
        then, (points, spread, way) = self._look, self._allowed
        return (
            abs(then.points - now.points) <= points
            and math.dist(then.covariances, now.covariances) <= spread < math.inf
            and math.dist(then.to_sensor, now.to_sensor) <= way
            and math.dist(then.up, now.up) <= TILT
            and abs(then.height - now.height) <= RISE
        )

    def carried_to(self, now: Look) -> Prediction:
        """The same verdict, with the box, the skeleton and the points where the object has gone."""
        old, turn = self._prediction, now.turn.T @ self._look.turn
        motion = self._look.center, turn, now.center
        box = moved(old.center[None], *motion)[0], old.size, turn @ old.rotation
        verdict = old.label, old.score, old.probabilities, old.votes
        return Prediction(*verdict, moved(old.spheres, *motion), *box, moved(old.points, *motion))


def looks_of(clouds: list[np.ndarray], orientation: Orientation) -> list[Look]:
    up, sensor, floor = orientation.up, orientation.sensor, orientation.floor
    turn, moments = np.array(orientation.pose[:3, :3], float, order="C"), np.empty((len(clouds), 9))
    for row, cloud in zip(moments, clouds, strict=True):
        _find_moments(np.array(cloud[:: math.ceil(len(cloud) / SAMPLES)], float, order="C"), turn, row)
    centers, unknown = moments[:, :3], [UNKNOWN] * 3
    upward = unknown if up is None else (turn @ up).tolist()
    ways = [unknown] * len(clouds) if sensor is None else ((sensor - centers) @ turn.T).tolist()
    heights = [UNKNOWN] * len(clouds) if up is None or floor is None else (centers @ up - floor).tolist()
    rows = zip(map(len, clouds), centers, moments[:, 3:].tolist(), ways, heights, strict=True)
    return [Look(*row, upward, turn) for row in rows]


def warm_up() -> None:
    """Compiles the kernels, or loads them, so that no frame has to wait."""
    (look,) = looks_of([np.ones((1, 3))], Orientation(None, "", np.eye(4)))
    Naming(look, Prediction.unusable(np.ones((1, 3)), 1, "")).carried_to(look)


@kernel
def _find_moments(points: np.ndarray, turn: np.ndarray, out: np.ndarray) -> None:
    """The mean, and then the covariances xx, yy, zz, xy, xz and yz after the `turn`."""
    x = y = z = xx = yy = zz = xy = xz = yz = 0.0
    for i in range(len(points)):
        x, y, z = x + points[i, 0], y + points[i, 1], z + points[i, 2]
    x, y, z = x / len(points), y / len(points), z / len(points)
    for i in range(len(points)):
        a, b, c = turned(turn, points[i, 0] - x, points[i, 1] - y, points[i, 2] - z)
        xx, yy, zz, xy, xz, yz = xx + a * a, yy + b * b, zz + c * c, xy + a * b, xz + a * c, yz + b * c
    for column, value in enumerate((x, y, z, xx, yy, zz, xy, xz, yz)):
        out[column] = value if column < 3 else value / len(points)
