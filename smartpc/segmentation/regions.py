"""Regions of cells and their contacts, as sums and extremes, so that joining regions never goes back to the cells."""

import math
from dataclasses import dataclass

import numpy as np

from smartpc.jit import kernel
from smartpc.segmentation.sorting import rising
from smartpc.segmentation.vectors import INDEX, difference, dot, row, unit

MAX_PATCHES = 1536  # the largest are kept, which bounds the work on foliage and noise

# A region's columns. x and y are level and from the sensor, and z is the height above the ground. First come sums.
NORMAL, CELLS, POINTS, AREA, PLACE, SQUARES = 0, 3, 4, 5, 6, 9  # SQUARES: xx, yy, zz, xy, xz, yz
LEVEL, LEVEL_HEIGHT, UPRIGHT, BULGE = 15, 16, 17, 18  # BULGE: normal times place, level and then vertical
# Then come the greatest value along each axis, and the greatest of its negative.
HEADINGS = 8
HEIGHT, RANGE, ELEVATION, AXES = HEADINGS, HEADINGS + 1, HEADINGS + 2, HEADINGS + 3
HIGH = 20
LOW = HIGH + AXES
COLUMNS = LOW + AXES
CONTACT_COLUMNS = 9  # the number of links, the sum of their heights, and sums that describe the crease
_COS, _SIN = np.cos(np.arange(HEADINGS) * np.pi / HEADINGS), np.sin(np.arange(HEADINGS) * np.pi / HEADINGS)


@dataclass(frozen=True)
class Regions:
    table: np.ndarray  # (R, COLUMNS), the region with most cells first
    touching: np.ndarray  # (C, 2) pairs of regions, the larger first, in rising order of the smaller
    contacts: np.ndarray  # (C, CONTACT_COLUMNS)

    def __len__(self) -> int:
        return len(self.table)

    def joined(self, groups: np.ndarray) -> tuple["Regions", np.ndarray]:
        """A region for each group, and which of them each of these went to. Group -1 is dropped."""
        numbers, count = _by_size(groups, self.table[:, CELLS].astype(np.int64))
        table = combine(self.table, numbers, count, HIGH)
        return Regions(table, *_contacts_between(numbers[self.touching], self.contacts, count)), numbers


def regions_of(
    patches: np.ndarray,
    points: np.ndarray,
    normals: np.ndarray,
    heights: np.ndarray,
    sides: np.ndarray,
    counts: np.ndarray,
    links: np.ndarray,
) -> tuple[Regions, np.ndarray]:
    """A region for each patch, and each cell's region or -1. `points` and `normals` have z up."""
    numbers, count = _by_size(patches.astype(np.int64), np.ones(len(patches), np.int64))
    table = _summarise(numbers, count, points, normals, heights, sides, counts)
    pairs, contacts = _creases(numbers, links, points, table, heights, sides)
    return Regions(table, *_contacts_between(pairs, contacts, count)), numbers


@kernel
def _by_size(groups: np.ndarray, sizes: np.ndarray) -> tuple[np.ndarray, int]:
    """Numbers the largest groups, which are indices into `sizes` or -1. Returns each member's, and how many."""
    totals, largest = np.zeros(len(groups) + 1, np.int64), 0  # the last is for group -1
    for i in range(len(groups)):
        totals[groups[i]] += sizes[i] * (groups[i] >= 0)
        largest = max(largest, totals[groups[i]])
    present, lacks, count = np.empty(len(totals), np.int64), np.empty(len(totals), np.int64), 0
    for group in range(len(totals)):
        present[count], lacks[count], count = group, largest - totals[group], count + (totals[group] > 0)
        totals[group] = -1
    order, count = rising(lacks[:count], largest), min(count, MAX_PATCHES)
    for number in range(count):
        totals[present[order[number]]] = number
    for i in range(len(groups)):
        present[i] = totals[groups[i]]
    return present[: len(groups)], count


@kernel
def _contacts_between(pairs: np.ndarray, contacts: np.ndarray, regions: int) -> tuple[np.ndarray, np.ndarray]:
    """The distinct pairs of two regions, and the sum of each one's contacts."""
    keys = np.empty(len(pairs), np.int64)
    for i in range(len(pairs)):
        keys[i] = max(min(pairs[i, 0], pairs[i, 1]), 0)
    by_larger = rising(keys, regions)
    for i in range(len(pairs)):
        keys[i] = max(pairs[by_larger[i], 0], pairs[by_larger[i], 1], 0)
    touching, sums = np.empty((len(pairs), 2), np.int64), np.empty((len(pairs), CONTACT_COLUMNS), np.float64)
    count, last = 0, -1
    for place in rising(keys, regions):
        i = by_larger[place]
        larger, smaller = min(pairs[i, 0], pairs[i, 1]), keys[place]
        if 0 <= larger < smaller:
            is_new = smaller * regions + larger != last
            count, last = count + is_new, smaller * regions + larger
            at = INDEX(count - 1)
            touching[at, 0], touching[at, 1] = larger, smaller
            for column in range(CONTACT_COLUMNS):
                sums[at, column] = contacts[i, column] + (0.0 if is_new else sums[at, column])
    return touching[:count], sums[:count]


@kernel
def combine(table: np.ndarray, groups: np.ndarray, count: int, sums: int) -> np.ndarray:
    """A row for each group but -1: the sum of each of the first `sums` columns, and the greatest of each other one."""
    out, is_begun = np.zeros((count, table.shape[1]), np.float64), np.zeros(count, np.int32)
    for i, group in enumerate(groups):
        if group >= 0:
            for column in range(table.shape[1]):
                value, before = table[i, column], out[group, column]
                out[group, column] = max(value, before) if column >= sums and is_begun[group] else value + before
            is_begun[group] = 1
    return out


@kernel
def _summarise(
    numbers: np.ndarray,
    count: int,
    points: np.ndarray,
    normals: np.ndarray,
    heights: np.ndarray,
    sides: np.ndarray,
    counts: np.ndarray,
) -> np.ndarray:
    table = np.zeros((count, COLUMNS), np.float64)
    for i in range(len(numbers)):
        if numbers[i] < 0:
            continue
        at = INDEX(numbers[i])
        (x, y, above_sensor), (nx, ny, nz), z = row(points, i), row(normals, i), heights[i]
        distance, is_first = math.sqrt(x * x + y * y + above_sensor**2), table[at, CELLS] == 0
        level, upright = 1.0 * (nz > 0.85), 1.0 * (abs(nz) < 0.3)
        sums = (
            *(nx, ny, nz, 1.0, counts[i], sides[i] ** 2, x, y, z, x * x, y * y, z * z, x * y, x * z, y * z),
            *(level, level * z, upright, nx * x + ny * y, nz * z),
        )
        for column in range(HIGH):
            table[at, column] += sums[column]
        for axis in range(AXES):
            along = (
                x * _COS[axis] + y * _SIN[axis]
                if axis < HEADINGS
                else (z, distance, above_sensor / distance)[axis - HEADINGS]
            )
            table[at, HIGH + axis] = along if is_first else max(along, table[at, HIGH + axis])
            table[at, LOW + axis] = -along if is_first else max(-along, table[at, LOW + axis])
    return table


@kernel
def _creases(
    numbers: np.ndarray,
    links: np.ndarray,
    points: np.ndarray,
    table: np.ndarray,
    heights: np.ndarray,
    sides: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """A contact for each run of links between two regions."""
    pairs, contacts = np.empty((len(links), 2), np.int64), np.empty((len(links), CONTACT_COLUMNS), np.float64)
    facing, count, last_a, last_b = np.empty((len(table), 3), np.float64), 0, -1, -1
    for i in range(len(table)):
        facing[i, 0], facing[i, 1], facing[i, 2] = unit(row(table, i))
    for link in range(len(links)):
        i, j = links[link, 0], links[link, 1]
        a, b = numbers[i], numbers[j]
        if a == b or min(a, b) < 0:
            continue
        offset = difference(points, i, j)
        length = math.sqrt(dot(offset, offset)) + 1e-9
        out_of_b, out_of_a = dot(offset, row(facing, b)), -dot(offset, row(facing, a))
        hollow = (out_of_a + out_of_b) / length  # positive in an inside corner, negative on an outside edge
        values = (
            *(1.0, heights[i], length / sides[i], 1.0 * (length < 1.6 * sides[i]), max(hollow, 0.0), max(-hollow, 0.0)),
            *(abs(out_of_a - out_of_b) / sides[i], dot(row(facing, a), row(facing, b)), abs(offset[2]) / length),
        )
        is_new = (a != last_a) | (b != last_b)
        count, last_a, last_b = count + is_new, a, b
        at = INDEX(count - 1)
        pairs[at, 0], pairs[at, 1] = a, b
        for column in range(CONTACT_COLUMNS):
            contacts[at, column] = values[column] + (0.0 if is_new else contacts[at, column])
    return pairs[:count], contacts[:count]
