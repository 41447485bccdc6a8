"""The map's entries by place, so that a frame's cost doesn't grow with the map."""

import itertools
import math
from collections.abc import Iterator

import numpy as np

from smartpc.mapping.entry import Entry

CELL = 4.0  # metres
Cell = tuple[int, int]


class Grid:
    """It keeps entries in the order in which they were last placed, so that results don't depend on addresses."""

    def __init__(self) -> None:
        self._cells: dict[Cell, dict[Entry, None]] = {}
        self._covered: dict[Entry, list[Cell]] = {}

    def __len__(self) -> int:
        return len(self._covered)

    def __iter__(self) -> Iterator[Entry]:
        """The one that was placed longest ago comes first."""
        return iter(self._covered)

    def place(self, entry: Entry) -> None:
        """Again whenever its bounds have changed."""
        self.discard(entry)
        self._covered[entry] = cells = list(_cells_under(*entry.bounds.tolist()))
        for cell in cells:
            self._cells.setdefault(cell, {})[entry] = None

    def discard(self, entry: Entry) -> None:
        for cell in self._covered.pop(entry, ()):
            del self._cells[cell][entry]
            if not self._cells[cell]:
                del self._cells[cell]

    def near(self, low: np.ndarray, high: np.ndarray) -> list[Entry]:
        """At least all that reach into that box, as seen from above."""
        filled = filter(None, map(self._cells.get, _cells_under(low.tolist(), high.tolist())))
        return list(dict.fromkeys(itertools.chain.from_iterable(filled)))


def _cells_under(low: list[float], high: list[float]) -> Iterator[Cell]:
    along = range(math.floor(low[0] / CELL), math.floor(high[0] / CELL) + 1)
    across = range(math.floor(low[1] / CELL), math.floor(high[1] / CELL) + 1)
    return itertools.product(along, across)
