"""Gathers the scans of a LiDAR whose pattern never repeats, such as a Livox, where one is too sparse."""

from dataclasses import replace

import numpy as np

from smartpc.frame import Frame
from smartpc.io.fields import coordinates, make_cloud
from smartpc.transforms import inverse

ENOUGH_POINTS = 40_000
MAX_SCANS = 100


class Gatherer:
    def __init__(self) -> None:
        self._frame_id = ""
        self._scans: list[tuple[int, np.ndarray, np.ndarray]] = []  # stamp, pose and points; the newest first

    def __call__(self, frame: Frame, pose: np.ndarray, seconds: float) -> Frame:
        """`pose` leads to the fixed frame, so that the robot's own motion doesn't smear what it sees."""
        if not frame.is_partial:
            return frame
        earlier = self._scans[:MAX_SCANS] if frame.frame_id == self._frame_id else []
        self._frame_id, self._scans = frame.frame_id, [(frame.stamp, pose, coordinates(frame.cloud)[0])]
        clouds = [self._scans[0][2]]
        for stamp, then, points in earlier:
            if sum(map(len, clouds)) >= ENOUGH_POINTS or not 0 < frame.stamp - stamp < seconds * 1e9:
                break
            motion = (inverse(pose) @ then).astype(np.float32)
            clouds.append(np.einsum("ij,nj->ni", motion[:3, :3], points) + motion[:3, 3])
            self._scans.append((stamp, then, points))
        return replace(frame, cloud=make_cloud(np.concatenate(clouds)))
