"""Which entries the map lists: those with a name that are not a part or a duplicate of a better one."""

import math
from collections.abc import Sequence

import numpy as np

from smartpc.mapping.entry import Entry
from smartpc.mapping.matching import ESTABLISHED, NEAR, gap_between
from smartpc.prediction import UNKNOWN, decide

KEEPS_NAME = 0.7  # times the threshold: a name outlasts later, poorer views
SURE = 0.55  # a score over which an entry stands beside a larger one of another name
CARRIED = 4.0  # metres
SHARED, SHARED_ALIKE = 0.6, 0.5  # of the smaller one's points: then two entries are one thing, or two of one name are


def rename(entry: Entry, classes: Sequence[str], threshold: float) -> None:
    entry.label, entry.score = decide(entry.votes, classes, threshold * (KEEPS_NAME if entry.is_listed else 1))
    if entry.found <= ESTABLISHED and not entry.is_listed:
        entry.label = UNKNOWN


def contest(entry: Entry, neighbours: Sequence[Entry]) -> None:
    """Lists it unless it loses to a rival. The winner goes on under the older id."""
    rivals = (
        [other for other in neighbours if other.is_listed and _is_rival(entry, other)] if entry.label != UNKNOWN else []
    )
    was_listed = entry.is_listed
    entry.is_listed = entry.label != UNKNOWN and all(_strength(entry) > _strength(other) for other in rivals)
    for other in rivals:
        winner, loser = (entry, other) if entry.is_listed else (other, entry)
        if loser.label == winner.label and (loser.id < winner.id if was_listed else entry.is_listed):
            winner.id, loser.id = loser.id, winner.id
        was_listed |= entry.is_listed
        loser.is_listed = False


def could_have_become(old: Entry, new: Entry) -> bool:
    """Someone may have carried it there."""
    is_alike = old.label == new.label and abs(math.log(_diagonal(old) / _diagonal(new))) < 0.3
    return is_alike and new.first_seen >= old.last_seen and math.dist(new.shape.center, old.shape.center) < CARRIED


def _is_rival(a: Entry, b: Entry) -> bool:
    margin = NEAR * min(a.spacing, b.spacing)
    if a is b or gap_between(a.bounds, b.bounds) > margin:
        return False
    small, large = sorted((a, b), key=_diagonal)
    is_own_thing = _diagonal(small) < 0.25 * _diagonal(large) or (small.score > SURE and small.found > small.missed)
    if a.label != b.label and is_own_thing:  # a cup on a table, or a chair under it
        return False
    is_shared = small.gaps_to(large.points, large.origin)[0] < max(margin / 2, large.spacing)
    shared = int(np.count_nonzero(is_shared)) / len(is_shared)
    return shared > SHARED if a.label != b.label else shared > SHARED_ALIKE or large.shape.holds(small.shape.center)


def _strength(entry: Entry) -> float:
    return entry.score * entry.found / (entry.found + entry.missed + 2) * _diagonal(entry)


def _diagonal(entry: Entry) -> float:
    return math.hypot(*entry.shape.size.tolist()) + 1e-6
