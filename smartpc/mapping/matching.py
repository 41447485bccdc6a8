"""Which entry each view of a frame shows.

A segmenter cuts one scene differently from frame to frame. So a view must agree with all of an entry that is in sight,
and an entry takes one view at most. A fragment, or two objects cut as one, gets an entry of its own, which then loses
to the more usual cut.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import reduce
from operator import or_, sub

import numpy as np

from smartpc.jit import kernel
from smartpc.mapping.entry import Entry, reach
from smartpc.mapping.sight import UNSEEN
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
    boxes = np.array([entry.bounds for entry in entries])
    centers, radii = np.array([view.center for view in views]), [[view.diagonal / 2 + reach(view)] for view in views]
    overlaps = []
    for index, near in _meeting(centers - radii, centers + radii, boxes).items():
        view = views[index]
        own, margin = bounds(view.points, view.center), reach(view)
        touched = [entries[i] for i in near if gap_between(own, boxes[i]) < margin]
        overlaps += _compare(view, touched, states)
    return sorted(overlaps, key=lambda overlap: -overlap.agreement * (1 + min(overlap.entry.found, 10) / 20))


def one_to_one(overlaps: Sequence[Overlap]) -> dict[View, Overlap]:
    matches: dict[View, Overlap] = {}
    taken = set()
    for overlap in overlaps:
        if overlap.agreement >= LEAST_AGREEMENT and overlap.view not in matches and overlap.entry not in taken:
            matches[overlap.view] = overlap
            taken.add(overlap.entry)
    return matches


def gap_between(ours: np.ndarray, theirs: np.ndarray) -> float:
    """Of two pairs of low and high corners, along the axis where it is widest. Negative if they overlap."""
    (our_low, our_high), (their_low, their_high) = ours.tolist(), theirs.tolist()
    return max(map(sub, our_low + their_low, their_high + our_high))


def _meeting(lows: np.ndarray, highs: np.ndarray, boxes: np.ndarray) -> dict[int, list[int]]:
    """For each pair of corners that reaches into some of the `boxes`, which those are."""
    meets = np.ones((len(lows), len(boxes)), bool)
    for axis in range(3):
        meets &= (boxes[:, 0, axis] < highs[:, axis, None]) & (boxes[:, 1, axis] > lows[:, axis, None])
    found = defaultdict(list)
    for index, box in zip(*(each.tolist() for each in meets.nonzero()), strict=True):
        found[index].append(box)
    return found


def _compare(view: View, entries: list[Entry], states: Mapping[Entry, np.ndarray]) -> list[Overlap]:
    distances = [entry.gaps_to(view.points, view.center) for entry in entries]
    on = [theirs < NEAR * entry.spacing for entry, (_, theirs) in zip(entries, distances, strict=True)]
    established = [own for entry, own in zip(entries, on, strict=True) if entry.found > ESTABLISHED]
    return [
        Overlap(view, entry, share, gaps)
        for entry, gaps, own in zip(entries, distances, on, strict=True)
        if (share := agreement(gaps[0], states[entry], reach(view), own, reduce(or_, established or [own])))
    ]


@kernel
def agreement(gaps: np.ndarray, states: np.ndarray, near: float, is_on: np.ndarray, is_known: np.ndarray) -> float:
    """From the entry's gaps and sight, and whether each of the view's points is on it, and on any entry."""
    shown = in_sight = shared = mapped = 0
    for i in range(len(gaps)):
        shown, in_sight = shown + (gaps[i] < near), in_sight + ((gaps[i] < near) | (states[i] != UNSEEN))
    for i in range(len(is_on)):
        shared, mapped = shared + is_on[i], mapped + (is_on[i] | is_known[i])
    if not (shared and shown):
        return 0.0
    return 1 / ((mapped + NEWS * (len(is_on) - mapped)) / shared + in_sight / shown - 1)
