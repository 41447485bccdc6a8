"""Thins a cloud to an even density. The result doesn't depend on the order of its points, or on repeats."""

from collections.abc import Sequence
from itertools import accumulate

import numpy as np

from smartpc.jit import kernel, step
from smartpc.preprocess.cleaning import drop_unusable

CANDIDATES = 4096  # distinct points looked at, at most
BULK = 0.65  # the share of the points that is surely the object
SHELLS, GAP = 4096, 3  # each shell around the bulk is 1.19 times as wide as the last; this many empty ones are a gap
# No wall or table is square to this grid, so its cells don't shave whole faces off an object.
_SKEW = np.linalg.qr(np.array([[6.0, 1, 2], [-3, 5, 1], [2, -3, 7]]))[0].T.copy()


def stacked(clouds: Sequence[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    """All the points in one array, and the rows where each cloud starts and the last ends: one call can serve all."""
    points = clouds[0] if len(clouds) == 1 else np.concatenate([np.empty((0, 3), np.float32), *clouds])
    kind = points.dtype if points.dtype.char in "fd" and points.dtype.isnative else "f8"
    edges = np.array([0, *accumulate(map(len, clouds))], np.int64)
    return points if points.flags.carray and points.dtype == kind else np.array(points, kind, order="C"), edges


@kernel
def thin_evenly(
    points: np.ndarray, edges: np.ndarray, shed_background: bool, out: np.ndarray, counts: np.ndarray
) -> None:
    """Writes each cloud's mean in each cell of a grid that is as fine as fits, and how many cells that makes."""
    for b in range(len(counts)):
        cloud = points[edges[b] : edges[b + 1]]
        rows = _distinct_rows(cloud.view(np.uint32))
        distinct = np.empty((len(rows), 3), np.float64)
        for i in range(len(rows)):
            for axis in range(3):
                distinct[i, axis] = cloud[rows[i], axis]
        counts[b] = _thin(distinct, shed_background, out[b])


@step
def _distinct_rows(bits: np.ndarray) -> np.ndarray:
    """All of them, or else those whose hash is low: a random sample that no reordering changes."""
    n, last = len(bits), bits.shape[1] - 1
    hashes = np.empty(n, np.uint32)
    for i in range(n):
        mixed = (bits[i, 0] * 0x9E3779B1 + bits[i, last // 2] * 0x85EBCA77 + bits[i, last] * 0xC2B2AE3D) & 0xFFFFFFFF
        if last > 2:
            mixed = (mixed + bits[i, 1] * 0x27D4EB2F + bits[i, 3] * 0x165667B1 + bits[i, 4] * 0x2C1B3C6D) & 0xFFFFFFFF
        hashes[i] = (mixed ^ mixed >> 15) * 0x2545F491
    rows, table = np.empty(2 * CANDIDATES, np.int64), np.empty(_table_size(min(n, 2 * CANDIDATES)), np.int32)
    share = 1.0 if n <= CANDIDATES else 0.75 * CANDIDATES / n
    while True:
        found, limit = 0, int(share * 2.0**32)
        for slot in range(len(table)):
            table[slot] = -1
        for i in range(n):
            if hashes[i] < limit and found < len(rows):
                slot = hashes[i] & (len(table) - 1)
                while table[slot] >= 0 and hashes[table[slot]] != hashes[i]:
                    slot = (slot + 1) & (len(table) - 1)
                if table[slot] < 0:
                    table[slot], rows[found] = i, i
                    found += 1
        if share >= 1 or 2 * found >= CANDIDATES:
            return rows[:found]
        share *= min(1.5 * CANDIDATES / max(found, 1), 256)  # most rows were repeats


@step
def _thin(points: np.ndarray, shed_background: bool, out: np.ndarray) -> int:
    n = drop_unusable(points, len(points))
    if n == 0:
        return 0
    center, shells = np.zeros(3), np.zeros(n, np.int64)
    bulk = edge = 0
    for _ in range(3):  # each round, wild points pull less on the centre
        bulk, edge = _measure_shells(points, n, bulk, center, shells)
    kept = 0
    for i in range(n):
        for axis in range(3):
            points[kept, axis] = points[i, axis] - center[axis]
        kept += shells[i] <= edge or not shed_background
    if kept > len(out):
        kept = _merge_cells(points, kept, 2.0 ** (bulk / 4 - 511.5) * (16 / len(out)) ** 0.5, len(out))

    along = np.empty(kept, np.float32)
    for i in range(kept):
        along[i] = _along(0, points[i, 0], points[i, 1], points[i, 2])
    ties = np.zeros(kept, np.int32)
    for i in range(kept):
        rank = np.int32(0)
        for j in range(kept):
            rank = np.int32(rank + (along[j] < along[i]))
        for axis in range(3):
            out[rank + ties[rank], axis] = points[i, axis] + center[axis]
        ties[rank] += 1
    return kept


@step
def _measure_shells(points: np.ndarray, n: int, bulk: int, center: np.ndarray, shells: np.ndarray) -> tuple[int, int]:
    """Moves `center` to the mean of the points within shell `bulk`, and puts each point in a shell around it.

    Returns the shell that now closes the bulk, and the last one before a gap, past which lies background.
    """
    x = y = z = inside = 0.0
    for i in range(n):
        weight = 1.0 * (shells[i] <= bulk)
        x, y, z, inside = (
            x + weight * points[i, 0],
            y + weight * points[i, 1],
            z + weight * points[i, 2],
            inside + weight,
        )
    center[0], center[1], center[2] = x / inside, y / inside, z / inside
    squared, counts = shells.view(np.float64), np.zeros(SHELLS + GAP, np.int32)
    for i in range(n):
        x, y, z = points[i, 0] - center[0], points[i, 1] - center[1], points[i, 2] - center[2]
        squared[i] = x * x + y * y + z * z
    bulk = SHELLS
    for i in range(n):
        shells[i] >>= 51  # a float's exponent and first bit
        bulk = min(bulk, shells[i])
        counts[np.uint64(shells[i])] += 1
    passed = counts[bulk]
    while passed < BULK * n:
        bulk += 1
        passed += counts[bulk]
    edge, shell = bulk, bulk
    while shell - edge < GAP:
        shell += 1
        edge = shell if 400 * counts[shell] > n else edge
    return bulk, edge + 1


@step
def _merge_cells(points: np.ndarray, n: int, side: float, most: int) -> int:
    """Searches for the cells' size from `side` on, and leaves their means in the first rows."""
    along, steps = np.empty((3, n), np.float64), np.empty((3, n), np.int32)
    for axis in range(3):
        for i in range(n):
            along[axis, i] = _along(axis, points[i, 0], points[i, 1], points[i, 2])
    cell_of, cells, attempt = np.empty(n, np.uint32), 0, 0
    while cells > most or (cells < 0.75 * most and attempt < 4):
        side *= (cells / (0.88 * most)) ** 0.5 if attempt else 1.0
        for axis in range(3):
            for i in range(n):
                steps[axis, i] = np.int32(min(max(along[axis, i] * (1 / side), -5e5), 5e5) + 2**19)
        cells, attempt = _number_cells(steps, cell_of), attempt + 1
    sums = np.zeros((cells, 4))
    for i in range(n):
        sums[cell_of[i], 3] += 1
        for axis in range(3):
            sums[cell_of[i], axis] += points[i, axis]
    for cell in range(cells):
        for axis in range(3):
            points[cell, axis] = sums[cell, axis] / sums[cell, 3]
    return cells


@step
def _number_cells(steps: np.ndarray, cell_of: np.ndarray) -> int:
    """In the order in which they are met. Whether a cell is new can't be predicted, so no branch hangs on that."""
    size, cells = _table_size(len(cell_of)), 0
    keys, numbers, mask = np.zeros(size, np.int64), np.empty(size, np.uint32), np.uint64(size - 1)
    for i in range(len(cell_of)):
        key = np.int64(steps[0, i]) << 40 | np.int64(steps[1, i]) << 20 | steps[2, i]  # never zero
        slot = np.uint64(key * 0x2545F4914F6CDD1D >> 40) & mask
        while min(keys[slot], keys[slot] ^ key):
            slot = (slot + np.uint64(1)) & mask
        is_new = keys[slot] == 0
        cell_of[i] = numbers[slot] = numbers[slot] + is_new * (cells - numbers[slot])
        keys[slot], cells = key, cells + is_new
    return cells


@step
def _along(axis: int, x: float, y: float, z: float) -> float:
    return _SKEW[axis, 0] * x + _SKEW[axis, 1] * y + _SKEW[axis, 2] * z


@step
def _table_size(entries: int) -> int:
    size = 256
    while size < 2 * entries:
        size *= 2
    return size
