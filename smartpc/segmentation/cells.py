"""Gathers points into cells of direction and log range, which grow with range as a sensor's spacing and noise do.

This rebuilds the sensor's image from the points alone, so their order and the cloud's shape don't matter. All later
steps work on the cells, whose number is bounded by the view and not by the points.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from smartpc.jit import kernel, step
from smartpc.segmentation.vectors import INDEX, F, difference, dot

DEPTHS = 4096  # steps of log range in each direction
NEAREST = 1e-3  # metres; the first of those steps
PARTS = 4  # of a cloud, summed in turns: points in a row share a cell, and each would wait for the last
GOLDEN = INDEX(2654435761)  # for Fibonacci hashing
OUT_OF_RANGE = INDEX(2**31 - 1)


@dataclass(frozen=True)
class Cells:
    points: np.ndarray  # (M, 3): the mean of each cell's points
    ranges: np.ndarray
    counts: np.ndarray
    directions: np.ndarray  # azimuth * rows + row, in rising order
    pitch: float  # a cell's side, per metre of range

    def __len__(self) -> int:
        return len(self.counts)

    def __getitem__(self, kept: np.ndarray) -> "Cells":
        columns = self.points, self.ranges, self.counts, self.directions
        points, ranges, counts, directions = (column.take(kept, axis=0) for column in columns)
        return Cells(points, ranges, counts, directions, self.pitch)


class Membership(NamedTuple):
    """What each point belongs to, or -1. It is kept by bin, so that regrouping needn't visit the points."""

    bins: np.ndarray  # each point's
    of_bin: np.ndarray

    def regrouped(self, groups: np.ndarray) -> "Membership":
        """`groups` has one more at its end, for what belongs to nothing."""
        return Membership(self.bins, groups.take(self.of_bin))

    @property
    def of_point(self) -> np.ndarray:
        return self.of_bin.take(self.bins)


def gather_cells(points: np.ndarray, near: float, far: float, pitch: float, depth: int) -> tuple[Cells, Membership]:
    """The cells, and the points in each, but for those out of range. `points` are finite float32, from the sensor.

    A surface that crosses a direction gives one cell there, up to `depth` steps deep.
    """
    keys = _find_keys(points.reshape(-1), F(max(near, NEAREST)), F(far), _rows(pitch))
    bins = _find_bins(keys, min((len(keys) // 4 + 1).bit_length(), 19))
    bins.sort()
    cell_of_bin, directions = _join_runs(bins, depth)
    means, ranges, counts = _average(points, keys, cell_of_bin, len(directions))
    return Cells(means, ranges, counts, directions, pitch), Membership(keys, cell_of_bin)


class Linking(NamedTuple):
    """Where a cell looks for neighbours, in rows; and the most that it links to."""

    back: int  # in the next azimuth
    ahead: int  # there, and in its own
    own: int
    across: int


def link_cells(cells: Cells, linking: Linking, steps: np.ndarray, gaps: np.ndarray) -> np.ndarray:
    """(L, 2) neighbours in direction, whose ranges differ by less than `steps` and places by less than `gaps`."""
    return _link(cells.points, cells.ranges, cells.directions, _rows(cells.pitch), *linking, steps, gaps)


def _rows(pitch: float) -> int:
    return round(math.pi / pitch)


@kernel
def _find_keys(flat: np.ndarray, near: float, far: float, rows: int) -> np.ndarray:
    """Each point's direction and step of range as one number, or OUT_OF_RANGE."""
    keys = np.empty(len(flat) // 3, INDEX)
    along_x = along_y = along_z = np.int32(0)
    for i in range(len(keys)):
        x, y, z = abs(flat[3 * i]), abs(flat[3 * i + 1]), abs(flat[3 * i + 2])
        along_x = np.int32(along_x + (x > max(y, z)))
        along_y = np.int32(along_y + (y > max(x, z)))
        along_z = np.int32(along_z + (z > max(x, y)))
    # Cells narrow toward the poles, so those go on the axis along which the sensor sees least.
    on_z = along_z <= min(along_x, along_y)
    on_y = not on_z and along_y <= along_x
    scale, limit = F(rows / math.pi * 0.99999), F(1e6)
    for i in range(len(keys)):
        x, y, z = (
            min(max(flat[3 * i], -limit), limit),
            min(max(flat[3 * i + 1], -limit), limit),
            min(max(flat[3 * i + 2], -limit), limit),
        )
        pole, a, b = z if on_z else y if on_y else x, x if on_z or on_y else y, y if on_z else z
        square, around = F(x * x + y * y + z * z), _angle(a, abs(b))
        azimuth, row = F(math.pi) + (around if b > 0 else -around), _angle(pole, np.sqrt(a * a + b * b))
        direction, bits = np.int32(azimuth * scale) * np.int32(rows) + np.int32(row * scale), square.view(np.int32)
        fraction = F(np.int32(bits & 0x7FFFFF)) * F(2.0**-23)
        log2 = F(np.int32((bits >> 23) - 127)) + fraction * (F(1.3466) - F(0.3466) * fraction)
        depth = np.int32((log2 * F(math.log(2) / 2) - F(math.log(NEAREST))) * scale) & (DEPTHS - 1)
        keys[i] = INDEX(direction * DEPTHS + depth) if (near * near <= square) & (square <= far * far) else OUT_OF_RANGE
    return keys


@step
def _angle(along: np.float32, across: np.float32) -> np.float32:
    """arctan2(across, along) for across >= 0, to 0.002, in a form that vectorises."""
    ratio = min(abs(along), across) / (max(abs(along), across) + F(1e-20))
    angle = ratio * (F(math.pi / 4) + (F(1) - ratio) * (F(0.2447) + F(0.0663) * ratio))
    angle = F(math.pi / 2) - angle if across > abs(along) else angle
    return F(math.pi) - angle if along < 0 else angle


@kernel
def _find_bins(keys: np.ndarray, slot_bits: int) -> np.ndarray:
    """Bins of equal keys, each as its key over its index, in 64 bits. `keys` become such indices.

    The hash table keeps one bin in a slot, so a key that loses its slot gets a second bin.
    """
    slots, bins, count = np.full(1 << slot_bits, -1, np.int64), np.empty(len(keys), np.int64), 0
    for i in range(len(keys)):
        slot = INDEX(keys[i] * GOLDEN) >> INDEX(32 - slot_bits)
        found = slots[slot]
        if found >> 32 != keys[i]:
            found = slots[slot] = bins[INDEX(count)] = (np.int64(keys[i]) << 32) + count
            count += 1
        keys[i] = found
    return bins[:count]


@kernel
def _join_runs(bins: np.ndarray, depth: int) -> tuple[np.ndarray, np.ndarray]:
    """Of sorted bins: each one's cell or -1, by its index; and each cell's direction."""
    cell_of, directions = np.full(len(bins), -1, np.int64), np.empty(len(bins), np.int64)
    cell, last, start = -1, -2, -2
    for i in range(len(bins)):
        key = bins[i] >> 32
        if key != OUT_OF_RANGE:
            is_new = (key > last + 1) | (key >= start + depth)
            cell, last, start = cell + is_new, key, key if is_new else start
            cell_of[INDEX(bins[i])], directions[INDEX(cell)] = cell, key // DEPTHS
    return cell_of, directions[: cell + 1]


@kernel
def _average(points: np.ndarray, bins: np.ndarray, cell_of: np.ndarray, cells: int) -> tuple[np.ndarray, ...]:
    """Each cell's mean, its range, and the number of its points."""
    sums, part = np.zeros((cells + 1, 4), np.float64), (len(bins) + PARTS - 1) // PARTS
    for first in range(part):
        for turn in range(PARTS):
            i = np.uint64(first + turn * part)
            if i < np.uint64(len(bins)):
                at = np.uint64(cell_of[bins[i]] + 1)
                for column, value in enumerate((points[i, 0], points[i, 1], points[i, 2], F(1))):
                    sums[at, column] += value
    means, ranges, counts = np.empty((cells, 3), np.float64), np.empty(cells, np.float64), np.empty(cells, np.float64)
    for cell in range(cells):
        x, y, z, count = sums[cell + 1, 0], sums[cell + 1, 1], sums[cell + 1, 2], sums[cell + 1, 3]
        means[cell, 0], means[cell, 1], means[cell, 2] = x / count, y / count, z / count
        ranges[cell], counts[cell] = math.sqrt(x * x + y * y + z * z) / count, count
    return means, ranges, counts


@kernel
def _link(
    points: np.ndarray,
    ranges: np.ndarray,
    directions: np.ndarray,
    rows: int,
    back: int,
    ahead: int,
    own: int,
    across: int,
    steps: np.ndarray,
    gaps: np.ndarray,
) -> np.ndarray:
    links, count, start, before = np.empty(((own + across) * len(points), 2), INDEX), INDEX(0), INDEX(0), 0
    for i in range(len(points)):
        beside = directions[i] + rows
        beside -= 2 * rows * rows * (beside >= 2 * rows * rows)
        start, before = start if beside >= before else INDEX(0), beside
        while start < len(points) and directions[start] < beside - back:
            start = INDEX(start + 1)
        for j, last, most in ((INDEX(i + 1), directions[i] + ahead, own), (start, beside + ahead, across)):
            enough = count + most
            while j < len(points) and directions[j] <= last and count < enough:
                offset = difference(points, INDEX(i), j)
                is_near = (abs(ranges[i] - ranges[j]) < steps[i]) & (dot(offset, offset) < gaps[i] ** 2)
                links[count, 0], links[count, 1], count, j = i, j, INDEX(count + is_near), INDEX(j + 1)
    return links[:count]
