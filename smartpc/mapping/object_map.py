"""The map's work on a frame."""

import math
from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from smartpc.adaptation.recall import Recalled
from smartpc.mapping import listing
from smartpc.mapping.entry import Entry
from smartpc.mapping.grid import Grid
from smartpc.mapping.matching import Overlap, find_overlaps, one_to_one
from smartpc.mapping.motion import Jumps, Motion
from smartpc.mapping.sight import EMPTY, FARTHEST, SURFACE, Sight
from smartpc.mapping.view import View
from smartpc.prediction import Prediction
from smartpc.upright import MAX_SENSORS

MAX_ENTRIES, MAX_UNLISTED = 20_000, 2_000  # past these, the one seen longest ago goes
WORTH_AN_ENTRY = 0.2  # a view's best score
NAMED_A_FRAME, WORTH_NAMING = 2, 0.25  # entries whose fused points are named again, once that share of them has changed
IN_SIGHT, SEEN_THROUGH, GONE_AFTER = 0.25, 0.75, 3  # shares of an entry's points and of those in sight; frames
OUT_OF_VIEW, LATELY = 1.0, 30.0  # seconds
CORRECTED_FRAMES = ("map", "world", "earth")  # a jump there mends recent poses; in any other frame it moves everything

Namer = Callable[[list[np.ndarray]], list[Prediction]]


@dataclass(frozen=True)
class Glimpse:
    """One frame, as the map takes it."""

    sensor: str
    time: float  # seconds
    pose: np.ndarray  # from the cloud's frame to the map's
    views: list[View]
    sight: Sight


class ObjectMap:
    def __init__(self, frame_id: str = "", classes: Sequence[str] = ()) -> None:
        self.frame_id, self.classes = frame_id, list(classes)
        self.next_id = 0
        self.version = 0  # rises whenever what is listed may have changed
        self._entries, self._unlisted = Grid(), dict[Entry, None]()
        self._now = 0.0  # it only runs forward, though a bag may loop
        self._sensors: dict[str, tuple[float, Jumps]] = {}
        self._in_view: dict[Entry, Motion] = {}
        self._emptied: dict[Entry, int] = {}  # frames in a row that saw through it
        self._departed: deque[Entry] = deque(maxlen=64)
        self._unsettled: tuple[Glimpse, dict[Entry, np.ndarray], dict[Entry, None]] | None = None

    def __len__(self) -> int:
        return len(self._entries)

    def listed(self) -> list[Entry]:
        return sorted((entry for entry in self._entries if entry.is_listed), key=lambda entry: entry.id)

    def around(self, place: np.ndarray, distance: float) -> list[Entry]:
        return [entry for entry in self._entries.near(place - distance, place + distance) if entry.is_listed]

    def add(self, entry: Entry) -> None:
        """Or notes that it has changed."""
        self._entries.place(entry)
        self._unlisted.pop(entry, None)
        if not entry.is_listed:
            self._unlisted[entry] = None
        for entries, most in ((self._unlisted, MAX_UNLISTED), (self._entries, MAX_ENTRIES)):
            if len(entries) > most:
                self._remove(next(iter(entries)))

    def columns(self, classes: Sequence[str]) -> list[int]:
        """Where the map keeps each class's votes. It keeps classes that today's model lacks."""
        if new := [name for name in classes if name not in self.classes]:
            for entry in self._entries:
                entry.bearings = np.insert(entry.bearings, [len(self.classes)] * len(new), 0, axis=1)
                entry.whole = None if entry.whole is None else np.pad(entry.whole, (0, len(new)))
            self.classes += new
            self.reconsider()
        return [self.classes.index(name) for name in classes]

    def reconsider(self, forgotten: Sequence[str] = ()) -> None:
        """The classes have changed, so each entry is named afresh when it is next seen."""
        for entry in list(self._entries):
            entry.is_stale = True
            if entry.label in forgotten:
                self._remove(entry)

    def update(self, glimpse: Glimpse) -> list[Recalled | None]:
        """For each view, what its entry says, if it has one. `settle` must follow."""
        self._keep_up_with(glimpse)
        states = {entry: glimpse.sight.at(entry.points, entry.origin) for entry in self._near(glimpse)}
        found = self._fuse(glimpse, one_to_one(find_overlaps(glimpse.views, states)), states)
        self._unsettled = glimpse, states, dict.fromkeys(found.values())
        recalled = {view: Recalled(entry.votes, entry.steadiness) for view, entry in found.items()}
        return [recalled.get(view) for view in glimpse.views]

    def settle(self, name: Namer, threshold: float) -> None:
        """The rest of the last frame's work, which its labels needn't wait for."""
        if self._unsettled:
            (glimpse, states, shown), self._unsettled = self._unsettled, None
            doubted = self._doubt(glimpse, {entry: states[entry] for entry in states if entry not in shown})
            self._name_wholes(list(shown), name)
            self._list([*shown, *doubted], threshold)

    def _keep_up_with(self, glimpse: Glimpse) -> None:
        before, jumps = self._sensors.pop(glimpse.sensor, (glimpse.time, Jumps()))
        self._now += min(abs(glimpse.time - before), LATELY) / (len(self._sensors) + 1)
        self._sensors[glimpse.sensor] = glimpse.time, jumps
        if len(self._sensors) > MAX_SENSORS:
            del self._sensors[next(iter(self._sensors))]
        if (jump := jumps(glimpse.views, glimpse.pose)) is not None:
            self._sensors, self._in_view = {glimpse.sensor: (glimpse.time, jumps)}, {}
            self.version += 1
            is_corrected = self.frame_id.rpartition("/")[2] in CORRECTED_FRAMES
            for entry in [each for each in self._entries if not is_corrected or self._is_recent(each.last_seen)]:
                entry.move(jump)
                self._entries.place(entry)
        tracked = self._shown(glimpse)
        for entry, motion in list(self._in_view.items()):
            if self._now - entry.last_seen > OUT_OF_VIEW and entry not in tracked:
                del self._in_view[entry]
                if motion.is_under_way:
                    self._remove(entry)

    def _shown(self, glimpse: Glimpse) -> dict[Entry, View]:
        """By the tracker's word."""
        by_track = {view.track: view for view in glimpse.views}
        return {e: by_track[m.anchor.track] for e, m in self._in_view.items() if m.anchor.track in by_track}

    def _near(self, glimpse: Glimpse) -> list[Entry]:
        eye, reach = glimpse.sight.eye, glimpse.sight.reach
        entries = [] if eye is None else self._entries.near(eye - reach, eye + reach)
        for view in glimpse.views:
            if eye is None or (reach >= FARTHEST and view.distance + view.diagonal > reach):
                entries += self._entries.near(view.center - view.diagonal, view.center + view.diagonal)
        return list(dict.fromkeys(entries))

    def _fuse(
        self, glimpse: Glimpse, matches: dict[View, Overlap], states: dict[Entry, np.ndarray]
    ) -> dict[View, Entry]:
        taken = {match.entry for match in matches.values()}
        tracked = {
            view: entry for entry, view in self._shown(glimpse).items() if entry in states and entry not in taken
        }
        found = {}
        for view in glimpse.views:
            if match := matches.get(view):
                entry = match.entry
                if not self._follow(entry, view):
                    entry.fuse(view, states[entry], *match.gaps)
            elif view in tracked and self._has_left_for(tracked[view], view, states[tracked[view]]):
                if not self._follow(entry := tracked[view], view):
                    continue
            elif view.votes.max() >= WORTH_AN_ENTRY:
                entry, self.next_id = Entry.of(view, self.next_id, self._now), self.next_id + 1
                self._in_view[entry] = Motion(view, self._now)
            else:
                continue
            entry.hear(view)
            entry.count(is_found=True)
            entry.last_seen, found[view] = self._now, entry
            self._emptied.pop(entry, None)
        return found

    def _has_left_for(self, entry: Entry, view: View, states: np.ndarray) -> bool:
        """A tracker may also have skipped to a neighbour."""
        step, empty = np.linalg.norm(view.center - entry.shape.center), np.count_nonzero(states == EMPTY)
        return bool(np.count_nonzero(states == SURFACE) <= empty and (empty or step < view.prediction.size[0]))

    def _follow(self, entry: Entry, view: View) -> bool:
        """Whether the entry had to go after the view."""
        motion = self._in_view.setdefault(entry, Motion(view, self._now))
        shift = motion.shift_to(view, entry, self._now)
        if motion.is_under_way:
            entry.restart(view)
        elif shift is not None:
            translation = np.eye(4)
            translation[:3, 3] = shift
            entry.move(translation)
        return motion.is_under_way or shift is not None

    def _doubt(self, glimpse: Glimpse, states: dict[Entry, np.ndarray]) -> list[Entry]:
        """Of the entries that no view showed. Returns those that remain, and were in sight."""
        doubted, spheres = [], [(view.center.tolist(), view.diagonal / 2) for view in glimpse.views]
        for entry, own in states.items():
            if (in_sight := np.count_nonzero(own)) < IN_SIGHT * len(own):
                continue
            if np.count_nonzero(own == EMPTY) > SEEN_THROUGH * in_sight:
                self._emptied[entry] = self._emptied.get(entry, 0) + 1
                if self._emptied[entry] >= min(GONE_AFTER, entry.found):
                    self._depart(entry)
                continue
            self._emptied.pop(entry, None)
            place = entry.shape.center.tolist()
            if any(math.dist(center, place) < radius for center, radius in spheres):
                entry.count(is_found=False)
                doubted.append(entry)
        return doubted

    def _name_wholes(self, entries: list[Entry], name: Namer) -> None:
        due = [entry for entry in entries if entry.found > 1 and entry.changed > WORTH_NAMING * len(entry.support)]
        due = sorted(due, key=lambda entry: -entry.changed / len(entry.support))[:NAMED_A_FRAME]
        for entry, whole in zip(due, name([entry.cloud for entry in due]) if due else (), strict=True):
            if not whole.problem:
                entry.take_name(whole)

    def _list(self, entries: list[Entry], threshold: float) -> None:
        for entry in entries:
            listing.rename(entry, self.classes, threshold)
            self._entries.place(entry)
        for entry in entries:
            was_listed, neighbours = entry.is_listed, self._entries.near(*entry.bounds)
            listing.contest(entry, neighbours)
            self._unlisted |= {other: None for other in neighbours if not other.is_listed}
            self.version += was_listed or entry.is_listed
            if entry.is_listed and not was_listed:
                self._take_over_departed(entry)
            self.add(entry)

    def _depart(self, entry: Entry) -> None:
        self._remove(entry)
        if entry.is_listed:
            self._departed.append(entry)
            for other in self.around(entry.shape.center, listing.CARRIED):
                if self._is_recent(other.first_seen):
                    self._take_over_departed(other)

    def _take_over_departed(self, entry: Entry) -> None:
        if old := next((old for old in reversed(self._departed) if listing.could_have_become(old, entry)), None):
            self._departed.remove(old)
            entry.id, entry.first_seen = old.id, old.first_seen

    def _is_recent(self, time: float) -> bool:
        return self._now - time < LATELY

    def _remove(self, entry: Entry) -> None:
        self._entries.discard(entry)
        for table in (self._unlisted, self._in_view, self._emptied):
            table.pop(entry, None)
        self.version += entry.is_listed
