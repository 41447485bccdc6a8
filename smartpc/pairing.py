"""Pairs two streams by their stamps, whichever comes first. Masks come late, and often for only some frames."""

from dataclasses import dataclass
from typing import Any

TOLERANCE = 20_000_000  # nanoseconds; a camera's colour and depth are seldom stamped exactly alike
MAX_WAITING, MAX_BYTES = 120, 256 * 2**20  # of each stream


@dataclass(frozen=True)
class _Waiting:
    stamp: int
    size: int
    item: Any


class Pairs:
    def __init__(self) -> None:
        self.passed_over = 0  # items of the first stream
        self._queues: tuple[list[_Waiting], list[_Waiting]] = [], []

    @property
    def waiting(self) -> int:
        return len(self._queues[0])

    def add(self, stream: int, stamp: int, size: int, item: Any) -> tuple[Any, Any] | None:
        """`stream` is 0 or 1. Once there is a pair, whatever came before it is passed over."""
        ours, theirs, before = self._queues[stream], self._queues[1 - stream], self.waiting + (stream == 0)
        nearest = min(reversed(range(len(theirs))), key=lambda i: abs(theirs[i].stamp - stamp), default=None)
        if nearest is None or abs(theirs[nearest].stamp - stamp) > TOLERANCE:
            ours.append(_Waiting(stamp, size, item))
            while len(ours) > MAX_WAITING or sum(each.size for each in ours[:-1]) > MAX_BYTES:
                del ours[0]
            self.passed_over += before - self.waiting
            return None
        partner = theirs[nearest].item
        del theirs[: nearest + 1], ours[:]
        self.passed_over += before - self.waiting - 1
        return (partner, item) if stream else (item, partner)
