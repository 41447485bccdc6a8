"""Tells that an object has moved, and that the map's frame has jumped."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from smartpc.mapping.entry import Entry
from smartpc.mapping.view import View
from smartpc.preprocess.nearness import gaps
from smartpc.transforms import inverse

LEAST_SHIFT = 0.04  # of a view's diagonal; less is noise
WALKING = 0.25  # metres a second
JOLT, JOLT_TURN = 0.2, 0.3  # metres, and about radians, by which a pose may differ from where the robot was heading


@dataclass
class Motion:
    """Of an entry that is in view."""

    anchor: View  # as it looked when it last moved or changed, so that slow motion adds up until it shows
    since: float
    steps: int = 0  # brisk ones, in a row

    @property
    def is_under_way(self) -> bool:
        return self.steps >= 2

    def shift_to(self, view: View, entry: Entry, now: float) -> np.ndarray | None:
        """How far the object has gone, if it has."""
        anchor, shift = self.anchor, view.center - self.anchor.center
        length, is_alike = math.hypot(*shift.tolist()), view.looks_like(anchor)
        has_moved = (
            is_alike
            and length > LEAST_SHIFT * view.diagonal
            and _fits_shifted(anchor.points, anchor.center, view, shift)
        )
        if has_moved and _sway(anchor, view) > length / 2:  # a camera that pans shows one end and then its like
            has_moved = _fits_shifted(entry.points, entry.origin, view, shift)
        is_brisk = length > WALKING * (now - self.since)
        if has_moved or not is_brisk:
            self.steps = self.steps + 1 if is_brisk else 0
        if has_moved or not is_alike:
            self.anchor, self.since = view, now
        return shift if has_moved else None


class Jumps:
    """A jump is a sudden change of pose across which the sensor still sees the same scene."""

    def __init__(self) -> None:
        self._pose: np.ndarray | None = None
        self._step = np.eye(4)
        self._views: Sequence[View] = ()

    def __call__(self, views: Sequence[View], pose: np.ndarray) -> np.ndarray | None:
        """The motion that takes the map along, if there was one."""
        last, before, self._pose, self._views = self._pose, self._views, pose, views
        if last is None:
            return None
        expected = last @ self._step
        surprise = (pose - expected)[:3]
        is_jolt = math.hypot(*surprise[:, 3].tolist()) > JOLT or math.hypot(*surprise[:, :3].flat) > JOLT_TURN
        alike = _share_alike(before, views, expected) if is_jolt else 0.0
        if alike > 0.5 and alike > 0.5 + _share_alike(before, views, pose):
            return _level(pose @ inverse(expected))
        self._step = inverse(last) @ pose
        return None


def _fits_shifted(points: np.ndarray, origin: np.ndarray, view: View, shift: np.ndarray) -> bool:
    """The centre of a view also shifts as more of an object comes into sight, but then the old points still fit."""
    distances = (gaps(points, view.points, view.center - place)[1] for place in (origin, origin + shift))
    still, shifted = (float(each.sum()) / len(each) for each in distances)
    return shifted < 0.7 * still and still - shifted > 0.15 * math.hypot(*shift.tolist())


def _sway(before: View, after: View) -> float:
    """How far the sensor's own motion has carried the view's place."""
    return math.hypot(*(after.pose - before.pose)[:3] @ np.append(after.prediction.center, 1))


def _share_alike(before: Sequence[View], after: Sequence[View], pose: np.ndarray) -> float:
    """Of the views `before`, were the ones `after` seen from `pose`."""
    if not (before and after):
        return 0.0
    places = np.array([view.prediction.center for view in after]) @ pose[:3, :3].T + pose[:3, 3]
    apart = np.array([view.center for view in before]).T[:, :, None] - places.T.copy()[:, None]
    close = np.argwhere(np.square(apart).sum(axis=0) < [[(0.12 * view.diagonal) ** 2] for view in before])
    return len({old for old, new in close.tolist() if after[new].looks_like(before[old])}) / len(before)


def _level(motion: np.ndarray) -> np.ndarray | None:
    """A frame whose z is up can't have tipped over."""
    return motion if motion[2, 2] > 0.99 else None
