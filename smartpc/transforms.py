"""A tree of frames with a short history, as tf2 keeps. The node and replay share it, so they place clouds alike."""

import bisect
import math
import threading
from dataclasses import dataclass, field

import numpy as np

HISTORY = 10 * 10**9  # nanoseconds, as in tf2
MAX_FRAMES, MAX_POSES = 4096, 10_000  # the latter for each frame, whose clock may stand still


@dataclass
class _Link:
    parent: str
    is_static: bool
    stamps: list[int] = field(default_factory=list)
    poses: list[tuple[float, ...]] = field(default_factory=list)  # x, y, z and a quaternion

    def add(self, stamp: int, pose: tuple[float, ...]) -> None:
        if self.is_static or (self.stamps and stamp < self.stamps[-1] - HISTORY):  # the latter: time went back
            self.stamps, self.poses = [], []
        place = bisect.bisect(self.stamps, stamp)
        self.stamps.insert(place, stamp)
        self.poses.insert(place, pose)
        expired = max(bisect.bisect_left(self.stamps, self.stamps[-1] - HISTORY), len(self.stamps) - MAX_POSES)
        del self.stamps[:expired], self.poses[:expired]

    def covers(self, stamp: int) -> bool:
        return self.is_static or self.stamps[0] <= stamp <= self.stamps[-1]

    def to_parent(self, stamp: int) -> np.ndarray:
        after = min(bisect.bisect_left(self.stamps, stamp), len(self.stamps) - 1)
        pose = self.poses[after]
        if after and stamp < self.stamps[after]:
            earlier, later = np.array(self.poses[after - 1]), np.array(pose)
            earlier[3:] *= math.copysign(1, earlier[3:] @ later[3:])  # q and -q are one rotation: take the short way
            share = (self.stamps[after] - stamp) / (self.stamps[after] - self.stamps[after - 1])
            pose = tuple((later + (earlier - later) * share).tolist())
        return _matrix(*pose)


class Transforms:
    """One thread may add while another looks up."""

    def __init__(self) -> None:
        self._links: dict[str, _Link] = {}
        self._lock = threading.Lock()

    def __contains__(self, child: str) -> bool:
        return child in self._links

    def add(self, parent: str, child: str, stamp: int, pose: tuple[float, ...], is_static: bool) -> None:
        """`pose` is x, y, z and a quaternion. As in tf2, one that makes no sense is ignored."""
        if parent == child or not (abs(math.hypot(*pose[3:]) - 1) < 0.005 and math.isfinite(sum(pose))):
            return
        with self._lock:
            link = self._links.pop(child, None)
            if link is None or (link.parent, link.is_static) != (parent, is_static):
                link = _Link(parent, is_static)
            link.add(stamp, pose)
            self._links[child] = link
            if len(self._links) > MAX_FRAMES:  # some programs make a frame for each thing that they see
                del self._links[next((name for name, each in self._links.items() if not each.is_static), child)]

    def lookup(self, target: str, source: str, stamp: int) -> np.ndarray | None:
        """The 4 x 4 matrix from `source` to `target`, or None. A stamp of 0 asks for the latest."""
        with self._lock:
            return self._between(target, source, stamp)

    def _between(self, target: str, source: str, stamp: int) -> np.ndarray | None:
        rising, falling = self._ancestry(source), self._ancestry(target)
        shared = [frame for frame in rising if frame in falling]
        common = min(shared, key=lambda frame: rising.index(frame) + falling.index(frame), default=None)
        if common is None:
            return None
        up, down = ([self._links[frame] for frame in chain[: chain.index(common)]] for chain in (rising, falling))
        if stamp and not all(link.covers(stamp) for link in up + down):
            return None
        stamp = stamp or min((link.stamps[-1] for link in up + down if not link.is_static), default=0)
        return inverse(_chained(down, stamp)) @ _chained(up, stamp) if down else _chained(up, stamp)

    def _ancestry(self, frame: str) -> list[str]:
        chain = [frame]
        while (link := self._links.get(chain[-1])) and link.parent not in chain:
            chain.append(link.parent)
        return chain


def inverse(pose: np.ndarray) -> np.ndarray:
    """Of a rigid 4 x 4 matrix."""
    undone = pose.T.copy()
    undone[:3, 3], undone[3, :3] = -(pose[:3, 3] @ pose[:3, :3]), 0
    return undone


def quaternion_of(rotation: np.ndarray) -> list[float]:
    """x, y, z and w. Each row below is a multiple of them, and the longest is the most exact."""
    (xx, xy, xz), (yx, yy, yz), (zx, zy, zz) = rotation.tolist()
    rows = (
        (1 + xx - yy - zz, xy + yx, xz + zx, zy - yz),
        (xy + yx, 1 - xx + yy - zz, yz + zy, xz - zx),
        (xz + zx, yz + zy, 1 - xx - yy + zz, yx - xy),
        (zy - yz, xz - zx, yx - xy, 1 + xx + yy + zz),
    )
    length, row = max((math.hypot(*row), row) for row in rows)
    return [value / length for value in row]


def _chained(links: list[_Link], stamp: int) -> np.ndarray:
    matrix = np.eye(4)
    for link in links:
        matrix = link.to_parent(stamp) @ matrix
    return matrix


def _matrix(tx: float, ty: float, tz: float, x: float, y: float, z: float, w: float) -> np.ndarray:
    s = 2 / (x * x + y * y + z * z + w * w)
    return np.array(
        [
            [1 - s * (y * y + z * z), s * (x * y - z * w), s * (x * z + y * w), tx],
            [s * (x * y + z * w), 1 - s * (x * x + z * z), s * (y * z - x * w), ty],
            [s * (x * z - y * w), s * (y * z + x * w), 1 - s * (x * x + y * y), tz],
            [0, 0, 0, 1],
        ]
    )
