"""An object as one frame shows it, in the map's frame."""

import json
import math
from dataclasses import dataclass, replace
from functools import cached_property
from operator import sub

import numpy as np

from smartpc.jit import kernel
from smartpc.prediction import Prediction
from smartpc.preprocess.turning import turned

POINTS = 192


@dataclass(frozen=True)
class Shape:
    """An upright box and a skeleton."""

    center: np.ndarray
    size: np.ndarray
    yaw: float  # of the box's length
    spheres: np.ndarray  # (M, 4) float32, from the centre

    @classmethod
    def of(cls, prediction: Prediction, pose: np.ndarray) -> "Shape":
        turn, spheres = pose[:3, :3], prediction.spheres.copy()
        spheres[:, :3] = (spheres[:, :3] - prediction.center) @ turn.T
        x, y, _ = turn @ prediction.rotation[:, 0]
        return cls(
            turn @ prediction.center + pose[:3, 3], prediction.size.copy(), math.atan2(y, x), spheres.astype("f4")
        )

    def moved(self, motion: np.ndarray) -> "Shape":
        turn, spheres = motion[:3, :3], self.spheres.copy()
        spheres[:, :3] = spheres[:, :3] @ turn.T
        yaw = self.yaw + math.atan2(turn[1, 0], turn[0, 0])
        return replace(self, center=turn @ self.center + motion[:3, 3], yaw=yaw, spheres=spheres)

    @cached_property
    def text(self) -> str:
        """Its keys in the map's JSON. Most shapes stay as they are from one publication to the next."""
        spheres = (self.spheres + np.append(self.center, 0)).round(3).tolist()
        box = {"center": self.center.round(4).tolist(), "size": self.size.round(4).tolist(), "yaw": round(self.yaw, 4)}
        return json.dumps(box | {"spheres": spheres}, separators=(",", ":"))[1:-1]

    def holds(self, place: np.ndarray) -> bool:
        x, y, z = (place - self.center).tolist()
        cos, sin = math.cos(self.yaw), math.sin(self.yaw)
        return bool((np.abs([x * cos + y * sin, y * cos - x * sin, z]) < self.size / 2).all())


@dataclass(frozen=True, eq=False)
class View:
    track: int
    votes: np.ndarray  # in the order of the map's classes
    prediction: Prediction  # in the cloud's frame
    pose: np.ndarray  # from there to the map's
    center: np.ndarray
    points: np.ndarray  # (3, N) float32, from the centre
    size: list[float]
    diagonal: float
    eye: np.ndarray  # where the sensor was, or else the cloud's origin

    @classmethod
    def of(cls, track: int, votes: np.ndarray, prediction: Prediction, pose: np.ndarray, eye: np.ndarray) -> "View":
        sample = prediction.points[:: math.ceil(len(prediction.points) / POINTS)]
        center, points = placed(np.array(sample, float, order="C"), np.array(prediction.center, float), pose)
        size = prediction.size.tolist()
        return cls(track, votes, prediction, pose, center, points, size, math.hypot(*size), eye)

    @property
    def distance(self) -> float:
        return math.dist(self.center.tolist(), self.eye.tolist())

    def looks_like(self, other: "View") -> bool:
        return max(map(abs, map(sub, self.size, other.size))) < 0.2 * self.diagonal


@kernel
def placed(points: np.ndarray, center: np.ndarray, pose: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Where the `pose` takes the `center`, and the (N, 3) points from there, as (3, N) float32."""
    moved, offsets = np.empty(3, np.float64), np.empty((3, len(points)), np.float32)
    for axis, value in enumerate(turned(pose, center[0], center[1], center[2])):
        moved[axis] = value + pose[axis, 3]
    for i in range(len(points)):
        x, y, z = turned(pose, points[i, 0] - center[0], points[i, 1] - center[1], points[i, 2] - center[2])
        offsets[0, i], offsets[1, i], offsets[2, i] = x, y, z
    return moved, offsets
