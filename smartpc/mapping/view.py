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


@dataclass(eq=False)
class View:
    track: int
    votes: np.ndarray  # in the order of the map's classes
    prediction: Prediction  # in the cloud's frame
    pose: np.ndarray  # from there to the map's
    center: np.ndarray
    size: list[float]
    diagonal: float
    eye: np.ndarray  # where the sensor was, or else the cloud's origin
    distance: float  # from there

    @classmethod
    def of_each(
        cls, tracks: list[int], votes: np.ndarray, predictions: list[Prediction], pose: np.ndarray, eye: np.ndarray
    ) -> list["View"]:
        centers = np.array([each.center for each in predictions]).reshape(-1, 3) @ pose[:3, :3].T + pose[:3, 3]
        sizes, place = [each.size.tolist() for each in predictions], eye.tolist()
        return [
            cls(track, own, prediction, pose, center, size, math.hypot(*size), eye, math.dist(center.tolist(), place))
            for track, own, prediction, center, size in zip(tracks, votes, predictions, centers, sizes, strict=True)
        ]

    @cached_property
    def points(self) -> np.ndarray:
        """(3, N) float32, from the centre. Most of a street's views are clutter, whose points nothing asks for."""
        return offsets(self.prediction.points, self.prediction.center, self.pose)

    def looks_like(self, other: "View") -> bool:
        return max(map(abs, map(sub, self.size, other.size))) < 0.2 * self.diagonal


@kernel
def offsets(points: np.ndarray, center: np.ndarray, pose: np.ndarray) -> np.ndarray:
    """At most POINTS of the (N, 3) points, from the `center` and turned by the `pose`."""
    stride = (len(points) - 1) // POINTS + 1
    out = np.empty((3, (len(points) - 1) // stride + 1), np.float32)
    for i in range(out.shape[1]):
        x, y, z = points[i * stride, 0], points[i * stride, 1], points[i * stride, 2]
        out[0, i], out[1, i], out[2, i] = turned(pose, x - center[0], y - center[1], z - center[2])
    return out
