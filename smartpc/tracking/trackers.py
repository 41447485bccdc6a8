"""A tracker for each sensor, and ids that none of them uses twice."""

from dataclasses import dataclass

from smartpc.errors import InputError
from smartpc.tracking.boxes import Boxes
from smartpc.tracking.smoothing import SmoothedLabel
from smartpc.tracking.tracker import Track, Tracker
from smartpc.upright import MAX_SENSORS


@dataclass(frozen=True)
class Match:
    """A frame's objects and their tracks, which have not yet learnt of them."""

    tracker: Tracker
    tracks: list[Track]
    boxes: Boxes
    time: float  # seconds


class Trackers:
    def __init__(self) -> None:
        self._trackers: dict[str, Tracker] = {}  # the most recently used is last
        self._next_id = 0

    def match(self, frame_id: str, boxes: Boxes, time: float, alone: bool, timeout: float) -> Match:
        self._trackers[frame_id] = tracker = self._trackers.pop(frame_id, None) or Tracker()
        if len(self._trackers) > MAX_SENSORS:
            del self._trackers[next(iter(self._trackers))]
        return Match(tracker, tracker.match(boxes, time, alone, self._next_id, timeout), boxes, time)

    def remember(self, match: Match, usable: list[int], timeout: float) -> None:
        """A frame of nothing but unusable objects leaves no trace, not even of its time."""
        if usable or not match.tracks:
            seen, boxes = [match.tracks[index] for index in usable], match.boxes
            if len(seen) < len(match.tracks):
                boxes = Boxes(boxes.centers[usable], boxes.sizes[usable])
            match.tracker.update(seen, boxes, match.time, timeout)
            self._next_id = max([self._next_id, *(track.id + 1 for track in seen)])

    def find(self, number: int) -> Track:
        tracks = {track.id: track for tracker in self._trackers.values() for track in tracker.tracks}
        if number not in tracks:
            raise InputError(f"no object with the id {number} is in view; the ids are: {sorted(tracks)[-20:]}")
        return tracks[number]

    def forget_labels(self) -> None:
        for tracker in self._trackers.values():
            for track in tracker.tracks:
                track.smoothed, track.opinion = SmoothedLabel(), None

    def clear(self) -> None:
        self._trackers.clear()
