"""Matches one sensor's objects to those it saw before, by place and size: segmenters renumber theirs every frame."""

import math
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, field
from operator import sub

import numpy as np

from smartpc.adaptation.lookalikes import Opinion
from smartpc.tracking.boxes import Boxes
from smartpc.tracking.smoothing import SmoothedLabel
from smartpc.tracking.stillness import Naming

MAX_TRACKS = 2048
MAX_PERIOD = 4.0  # seconds; a longer gap is a pause, not a frame rate
FRAMES_KEPT = 3  # a track outlives at least this many frames, however slow the sensor
FIRST_INTERVAL = 2.0  # seconds; a sensor is taken to be this slow until it has shown its rate
VIEWS_KEPT, VIEW_EVERY = 12, 0.4  # the latter in seconds

# The largest mismatch of two boxes that is still the same object.
IN_COMPANY = 2.5  # a neighbour in the same message claims its own track
ALONE = 0.9  # it may be a neighbour, whose message came first: the boxes must overlap
RESENT = 0.15  # the stamp is one that the track has already had
RESHAPED = 0.1  # change of a side, as a share of the longest


@dataclass(eq=False)
class Track:
    id: int
    center: list[float]  # not arrays, whose arithmetic is slow at this size
    size: list[float]
    time: float = 0.0  # of the last sighting, in seconds
    unseen: float = 0.0
    velocity: Sequence[float] = (0.0, 0.0, 0.0)
    smoothed: SmoothedLabel = field(default_factory=SmoothedLabel)
    views: deque[tuple[np.ndarray, np.ndarray | None]] = field(default_factory=lambda: deque(maxlen=VIEWS_KEPT))
    viewed: float = -math.inf
    named: Naming | None = None  # when the classifier last saw it
    opinion: Opinion | None = None  # of its lookalikes, at that time

    def keep_view(self, points: np.ndarray, up: np.ndarray | None) -> None:
        """For teaching."""
        if abs(self.time - self.viewed) >= VIEW_EVERY:
            self.views.append((points.copy(), up))
            self.viewed = self.time


class Tracker:
    """`match` changes nothing, so objects that turn out to be unusable leave no trace."""

    def __init__(self) -> None:
        self.period = 0.0  # seconds between sightings, lately
        self.tracks: list[Track] = []
        self._time = 0.0
        self._interval = FIRST_INTERVAL  # as `period`, but with no upper limit

    def match(self, boxes: Boxes, time: float, alone: bool, first_free_id: int, timeout: float) -> list[Track]:
        """A track for each box. `alone` says that the frame's other objects come in other messages."""
        recent = self._recent(time, timeout)
        matched = _assign(recent, boxes, time, alone) if recent else {}
        new = [index for index in range(len(boxes.centers)) if index not in matched]
        for track_id, index in enumerate(new, first_free_id):
            matched[index] = Track(track_id, boxes.centers[index].tolist(), boxes.sizes[index].tolist(), time)
        return [matched[index] for index in range(len(matched))]

    def update(self, tracks: Sequence[Track], boxes: Boxes, time: float, timeout: float) -> None:
        had_tracks, self.tracks = bool(self.tracks), self._recent(time, timeout)
        if had_tracks and time - self._time > self._patience(timeout):
            self._interval = time - self._time  # a pause, or a slower sensor: the next frame will tell
        # Time may also jump back, when a bag loops.
        elapsed = min(abs(time - self._time), timeout / FRAMES_KEPT)
        self._time = time
        for track in self.tracks:
            track.unseen += elapsed
        intervals = [time - track.time for track in tracks if time > track.time]
        if intervals:
            self._interval = min(intervals)
            self.period = min(self._interval, MAX_PERIOD)
        for track, center, size in zip(tracks, boxes.centers.tolist(), boxes.sizes.tolist(), strict=True):
            if time > track.time:
                steps = zip(track.velocity, map(sub, center, track.center), strict=True)
                track.velocity = [(speed + step / (time - track.time)) / 2 for speed, step in steps]
            if track.smoothed.sightings == 1 and max(map(abs, map(sub, size, track.size))) > RESHAPED * max(size):
                track.smoothed = SmoothedLabel()  # one glimpse of another shape says nothing about this one
            track.center, track.size, track.time, track.unseen = center, size, time, 0.0
        alive = (track for track in dict.fromkeys([*tracks, *self.tracks]) if track.unseen <= timeout)
        self.tracks = list(alive)[:MAX_TRACKS]

    def _recent(self, time: float, timeout: float) -> list[Track]:
        """Tracks also expire while no frame comes at all."""
        oldest = time - self._patience(timeout)
        return [track for track in self.tracks if track.time >= oldest]

    def _patience(self, timeout: float) -> float:
        return max(timeout, (FRAMES_KEPT + 1.5) * self._interval)  # the missed frames, the next, and half for jitter


def _assign(tracks: list[Track], boxes: Boxes, time: float, alone: bool) -> dict[int, Track]:
    if alone:
        gates = [RESENT if track.time == time else ALONE for track in tracks]
    else:  # a track that has gone missing doesn't reach for whatever turns up nearby
        gates = [ALONE if track.unseen > 0 else IN_COMPANY for track in tracks]
    rows = [
        (*track.center, *track.size, *track.velocity, min(max(time - track.time, 0.0), MAX_PERIOD), gate)
        for track, gate in zip(tracks, gates, strict=True)
    ]
    matched: dict[int, Track] = {}
    taken = set()
    for _, box, track in boxes.candidates(np.array(rows)):
        if box not in matched and track not in taken:
            matched[int(box)] = tracks[int(track)]
            taken.add(track)
    return matched
