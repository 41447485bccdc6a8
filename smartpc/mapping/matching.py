"""Which entry each view of a frame shows.

A segmenter cuts one scene differently from frame to frame. So a view must agree with all of an entry that is in sight,
and an entry takes one view at most. A fragment, or two objects cut as one, gets an entry of its own, which then loses
to the more usual cut.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from smartpc.mapping.entry import Entry, reach
from smartpc.mapping.view import View
from smartpc.preprocess.nearness import bounds

LEAST_AGREEMENT = 0.3
NEWS = 0.35  # how much a view's point counts against an entry if no entry has it: it may have just come into sight
NEAR = 2.5  # an entry's spacings
ESTABLISHED = 2.5  # frames


@dataclass(frozen=True)
class Overlap:
    view: View
    entry: Entry
    agreement: float  # intersection over union, of what is in sight
    gaps: tuple[np.ndarray, np.ndarray]  # from the entry's points, and from the view's


def find_overlaps(views: Sequence[View], states: Mapping[Entry, np.ndarray]) -> list[Overlap]:
    """The best agreement first. `states` has the entries that are near, with the sight of their points."""
    if not (views and states):
        return []
    entries = list(states)
    low, high = np.array([entry.bounds for entry in entries]).transpose(1, 0, 2)
    least, most = np.array([bounds(view.points, view.center) for view in views]).transpose(1, 0, 2)
    reaches, touches = np.array([[reach(view)] for view in views]), np.ones((len(views), len(entries)), bool)
    for axis in range(3):
        touches &= (low[:, axis] < most[:, axis, None] + reaches) & (high[:, axis] > least[:, axis, None] - reaches)
    overlaps = []
    for index in np.flatnonzero(touches.any(axis=1)).tolist():
        overlaps += _compare(views[index], [entries[i] for i in touches[index].nonzero()[0].tolist()], states)
    return sorted(overlaps, key=lambda overlap: -overlap.agreement * (1 + min(overlap.entry.found, 10) / 20))


def one_to_one(overlaps: Sequence[Overlap]) -> dict[View, Overlap]:
    matches: dict[View, Overlap] = {}
    taken = set()
    for overlap in overlaps:
        if overlap.agreement >= LEAST_AGREEMENT and overlap.view not in matches and overlap.entry not in taken:
            matches[overlap.view] = overlap
            taken.add(overlap.entry)
    return matches


def _compare(view: View, entries: list[Entry], states: Mapping[Entry, np.ndarray]) -> list[Overlap]:
    distances = [entry.gaps_to(view.points, view.center) for entry in entries]
    on = [theirs < NEAR * entry.spacing for entry, (_, theirs) in zip(entries, distances, strict=True)]
    known = np.zeros(view.points.shape[1], bool)
    for entry, own in zip(entries, on, strict=True):
        if entry.found > ESTABLISHED:
            known |= own
    overlaps = []
    for entry, gaps, own in zip(entries, distances, on, strict=True):
        if (shared := np.count_nonzero(own)) and (shown := np.count_nonzero(is_shown := gaps[0] < reach(view))):
            mapped = np.count_nonzero(known | own)
            of_view = (mapped + NEWS * (len(own) - mapped)) / shared
            of_entry = np.count_nonzero(is_shown | states[entry]) / shown
            overlaps.append(Overlap(view, entry, 1 / (of_view + of_entry - 1), gaps))
    return overlaps
