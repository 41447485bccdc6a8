"""What the map knows of one object: its fused points, and what they and each viewpoint say that it is."""

import math
from dataclasses import dataclass, field

import numpy as np

from smartpc.jit import kernel
from smartpc.mapping.sight import EMPTY, FARTHEST, SURFACE
from smartpc.mapping.view import Shape, View
from smartpc.prediction import UNKNOWN, Prediction
from smartpc.preprocess.nearness import bounds, gaps, spaced_out
from smartpc.tracking.smoothing import weight_of

MAX_POINTS, FEWEST_POINTS = 640, 10
SPACING = 1 / 32  # of a view's diagonal
MAX_SUPPORT = 5  # a point that was seen this often goes after as many frames that contradict it
SETTLED, FARTHER = 3, 1.2  # a view from that much farther than the nearest is cut too poorly to dispute such points
BEARINGS = 12  # each has one say, so a robot that stands still can't outvote all its other views
BEARING_MEMORY = 0.9
SIZE_POWER = 2  # a view's weight grows with its diagonal to this power
WHOLE_SAY = 1 / 3  # of the fused points, beside the views
FOUND_ENOUGH = 0.5  # an entry that is found less often while in sight is doubted: it may be a chance cut
COUNT_MEMORY = 0.98


@dataclass(eq=False)
class Entry:
    id: int
    shape: Shape
    origin: np.ndarray
    points: np.ndarray  # (3, N) float32, from the origin
    support: np.ndarray  # (N,) int8
    spacing: float
    bearings: np.ndarray  # (BEARINGS, classes + 2): sums of weighted votes, of those weights, and of views
    whole: np.ndarray | None = None  # the fused points' votes
    found: float = 0.0  # frames lately in which it was an object of its own,
    missed: float = 0.0  # and in which it was in sight but was not
    nearest: float = FARTHEST  # the least distance from which it was seen
    label: str = UNKNOWN
    score: float = 0.0
    is_listed: bool = False
    is_stale: bool = False  # its votes were given with other classes
    changed: int = 0  # points gained or lost since they were last named
    first_seen: float = 0.0  # seconds, on the map's own clock
    last_seen: float = 0.0
    bounds: np.ndarray = field(init=False)  # the low and the high corner

    def __post_init__(self) -> None:
        self._measure()

    @classmethod
    def of(cls, view: View, number: int, now: float) -> "Entry":
        bearings, support = np.zeros((BEARINGS, len(view.votes) + 2), np.float32), np.ones(view.points.shape[1], "i1")
        shape, spacing = Shape.of(view.prediction, view.pose), SPACING * view.diagonal
        return cls(number, shape, view.center, view.points, support, spacing, bearings, first_seen=now)

    @property
    def votes(self) -> np.ndarray:
        means = (self.bearings / np.maximum(self.bearings[:, -1:], 1)).sum(axis=0)
        votes = means[:-2] / max(means[-2], 1e-12)
        if self.whole is not None:
            votes += WHOLE_SAY * (self.whole - votes)
        return votes * min(1.0, self.steadiness / FOUND_ENOUGH)

    @property
    def steadiness(self) -> float:
        return self.found / (self.found + self.missed + 1e-9)

    @property
    def cloud(self) -> np.ndarray:
        """(N, 3): the points that more than a stray frame has shown."""
        is_sure = self.support > 1
        is_settled = 2 * np.count_nonzero(is_sure) >= len(is_sure)
        return (self.points.compress(is_sure, axis=1) if is_settled else self.points).T + self.origin

    def count(self, is_found: bool) -> None:
        self.found, self.missed = COUNT_MEMORY * self.found + is_found, COUNT_MEMORY * self.missed + (not is_found)

    def hear(self, view: View) -> None:
        x, y, _ = (view.eye - self.shape.center).tolist()
        if self.is_stale:
            self.bearings, self.whole, self.changed, self.is_stale = 0 * self.bearings, None, MAX_POINTS, False
        self.bearings = self.bearings.copy()  # a snapshot may hold the old ones
        sums = self.bearings[int(math.atan2(y, x) / math.tau * BEARINGS % BEARINGS) % BEARINGS]
        weight = view.diagonal**SIZE_POWER * weight_of(view.votes)
        sums *= BEARING_MEMORY
        sums[:-2] += weight * view.votes
        sums[-2] += weight
        sums[-1] += 1
        self.nearest = min(self.nearest, view.distance)

    def fuse(self, view: View, states: np.ndarray, ours: np.ndarray, theirs: np.ndarray) -> None:
        """`ours` and `theirs` are the gaps between the two clouds, and `states` is the sight of our points."""
        self.spacing = max(self.spacing, SPACING * view.diagonal)
        disputable = MAX_SUPPORT + 1 if view.distance < FARTHER * self.nearest else SETTLED
        is_shown, is_new, offset = ours < reach(view), theirs > self.spacing, view.center - self.origin
        *cloud, changed = fused(self.points, self.support, states, is_shown, disputable, view.points, is_new, offset)
        if len(cloud[1]) < FEWEST_POINTS:
            return
        (self.points, self.support), self.changed = cloud, self.changed + changed
        self._thin()
        self._measure()

    def restart(self, view: View) -> None:
        """What moves is known by its latest view alone, so it leaves no trail."""
        self.origin, self.points, self.support = view.center, view.points, np.ones(view.points.shape[1], "i1")
        self.shape, self.whole, self.changed = Shape.of(view.prediction, view.pose), None, 0
        self._measure()

    def move(self, motion: np.ndarray) -> None:
        self.origin, self.points = (
            motion[:3, :3] @ self.origin + motion[:3, 3],
            motion[:3, :3].astype("f4") @ self.points,
        )
        self.shape = self.shape.moved(motion)
        self._measure()

    def take_name(self, whole: Prediction) -> None:
        self.shape, self.whole, self.changed = Shape.of(whole, np.eye(4)), whole.votes.astype(np.float32), 0

    def gaps_to(self, points: np.ndarray, origin: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return gaps(self.points, points, origin - self.origin)

    def _thin(self) -> None:
        while len(self.support) > MAX_POINTS:
            self.spacing *= 1.15
            kept = np.argsort(-self.support, kind="stable")
            kept = kept[spaced_out(self.points.take(kept, axis=1), self.spacing)]
            self.points, self.support = self.points.take(kept, axis=1), self.support[kept]

    def _measure(self) -> None:
        self.bounds = bounds(self.points, self.origin)


@kernel
def fused(
    points: np.ndarray,
    support: np.ndarray,
    states: np.ndarray,
    is_shown: np.ndarray,
    disputable: int,
    seen: np.ndarray,
    is_new: np.ndarray,
    offset: np.ndarray,
) -> tuple[np.ndarray, np.ndarray, int]:
    """The points that keep some support, and then the new ones; their support; and how many came or went.

    A point loses support where its place is empty, or belongs to something else.
    """
    most, count = len(support) + len(is_new), 0
    after, rows = np.empty(most, np.int8), np.empty(most, np.int64)
    for i in range(len(support)):
        is_empty = states[i] == EMPTY
        is_denied = is_empty | ((states[i] == SURFACE) & (not is_shown[i]) & (support[i] < disputable))
        after[count], rows[count] = min(support[i] + (is_shown[i] & (not is_empty)) - is_denied, MAX_SUPPORT), i
        count += after[count] > 0
    kept = count
    for i in range(len(is_new)):
        after[count], rows[count] = 1, i
        count += is_new[i]
    out = np.empty((3, count), np.float32)
    for axis in range(3):
        for i in range(count):
            out[axis, i] = points[axis, rows[i]] if i < kept else seen[axis, rows[i]] + np.float32(offset[axis])
    return out, after[:count], len(support) + count - 2 * kept


def reach(view: View) -> float:
    """Every place on a view's surface is this near to one of its few points."""
    return 0.09 * view.diagonal
