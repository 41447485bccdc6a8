"""What the networks are told of a region, and of two regions that may be one object."""

import math

import numpy as np

from smartpc.jit import kernel, step
from smartpc.segmentation.regions import (
    AREA,
    AXES,
    BULGE,
    CELLS,
    COLUMNS,
    CONTACT_COLUMNS,
    ELEVATION,
    HEADINGS,
    HEIGHT,
    HIGH,
    LEVEL,
    LEVEL_HEIGHT,
    LOW,
    PLACE,
    RANGE,
    SQUARES,
    UPRIGHT,
    Regions,
)  # fmt: skip
from smartpc.segmentation.settings import SegmenterSettings
from smartpc.segmentation.vectors import F, Vector, dot, row, unit

OF_REGION, OF_RELATION = 26, 22
OF_PAIR = 3 * OF_REGION + OF_RELATION + CONTACT_COLUMNS - 1
NEIGHBOURS = 3  # larger regions that each one is paired with, besides those that it touches
BEHIND = 0.03, 0.1, 0.3, -0.03, -0.1, -0.3  # metres
OF_SURROUNDINGS = len(BEHIND) + 4


def describe_pairs(regions: Regions, settings: SegmenterSettings) -> tuple[np.ndarray, np.ndarray]:
    """(P, 2) pairs, the larger region first, and their features. No pair's outlines are more than the gap apart."""
    table = regions.table
    gaps = settings.gap_at(table[:, HIGH + RANGE])
    outlines = np.ascontiguousarray(table[:, HIGH:].T, np.float32)
    pairs, contacts = _find_pairs(outlines, gaps, regions.touching)
    return pairs, _describe_pairs(table, _describe_regions(table), pairs, contacts, regions.contacts)


def describe_regions(regions: Regions, scene: np.ndarray, pairs: np.ndarray, chances: np.ndarray) -> np.ndarray:
    """With the share of the `scene`'s cells that lie behind each region and before it, since nothing is behind a wall.

    And with the `chances` of the joins that were not made, since a fragment nearly joined something.
    """
    surroundings = _describe_surroundings(regions.table, np.ascontiguousarray(scene.T), pairs, chances)
    return np.concatenate([_describe_regions(regions.table), surroundings], axis=1)


@kernel
def _describe_surroundings(table: np.ndarray, scene: np.ndarray, pairs: np.ndarray, chances: np.ndarray) -> np.ndarray:
    out = np.zeros((len(table), OF_SURROUNDINGS), np.float32)
    for i in range(len(table)):
        normal = unit(row(table, i))
        offset = dot(normal, _centre(table, i))
        for column, limit in enumerate(BEHIND):
            count = 0
            for j in range(scene.shape[1]):
                count += offset - dot(normal, (scene[0, j], scene[1, j], scene[2, j])) > limit
            out[i, column] = count / max(scene.shape[1], 1)
    for p in range(len(pairs)):
        ratio = table[pairs[p, 1], CELLS] / table[pairs[p, 0], CELLS]
        for side in range(2):
            i, column = pairs[p, side], len(BEHIND) + 2 * side
            out[i, column] = max(out[i, column], chances[p])
            out[i, column + 1] += chances[p] * ratio
    return out


@kernel
def _find_pairs(outlines: np.ndarray, gaps: np.ndarray, touching: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Also each pair's row in `touching`, or -1."""
    most, never = len(touching) + NEIGHBOURS * len(gaps), np.int32(2**31 - 1)
    pairs, contacts = np.empty((most, 2), np.int64), np.empty(most, np.int64)
    apart, count, contact = np.empty(len(gaps), np.int32), 0, 0  # integers that order as the floats do
    for small in range(len(gaps)):
        gap = F(gaps[small])
        for large in range(small):
            widest = F(-1e9)
            for axis in range(HEIGHT + 1):
                ahead = outlines[axis, small] + outlines[AXES + axis, large]
                behind = outlines[AXES + axis, small] + outlines[axis, large]
                widest = max(widest, -min(ahead, behind))
            bits = F(widest).view(np.int32)
            apart[large] = np.int32(bits ^ ((bits >> 31) & never)) if widest < gap else never
        while contact < len(touching) and touching[contact, 1] == small:
            pairs[count, 0], pairs[count, 1], contacts[count] = touching[contact, 0], small, contact
            apart[touching[contact, 0]], count, contact = never, count + 1, contact + 1
        for _ in range(NEIGHBOURS):
            least = nearest = never
            for large in range(small):
                least = min(least, apart[large])
            if least == never:
                break
            for large in range(small):
                nearest = min(nearest, np.int32(large) if apart[large] == least else never)
            pairs[count, 0], pairs[count, 1], contacts[count] = nearest, small, -1
            apart[nearest], count = never, count + 1
    return pairs[:count], contacts[:count]


@kernel
def _describe_regions(table: np.ndarray) -> np.ndarray:
    out = np.empty((len(table), OF_REGION), np.float32)
    for i in range(len(table)):
        _describe(table, i, out, i)
    return out


@kernel
def _describe_pairs(
    table: np.ndarray, alone: np.ndarray, pairs: np.ndarray, contact_rows: np.ndarray, contacts: np.ndarray
) -> np.ndarray:
    """The two as one, each alone, how they lie to each other, and their contact."""
    out, both = np.zeros((len(pairs), OF_PAIR), np.float32), np.empty((1, COLUMNS), np.float64)
    for p in range(len(pairs)):
        a, b, contact = pairs[p, 0], pairs[p, 1], contact_rows[p]
        for column in range(HIGH):
            both[0, column] = table[a, column] + table[b, column]
        for column in range(HIGH, COLUMNS):
            both[0, column] = max(table[a, column], table[b, column])
        _describe(both, np.int64(0), out, p)
        for column in range(OF_REGION):
            out[p, OF_REGION + column], out[p, 2 * OF_REGION + column] = alone[a, column], alone[b, column]

        apart = beyond = -1e9
        for axis in range(HEADINGS):
            high, low = HIGH + axis, LOW + axis
            apart = max(apart, -min(table[a, high] + table[b, low], table[a, low] + table[b, high]))
            beyond = max(beyond, max(table[b, high] - table[a, high], table[b, low] - table[a, low]))
        (ax, ay, az), (x, y, z) = _centre(table, a), _centre(table, b)
        ours, theirs = unit(row(table, a)), unit(row(table, b))
        offset, distance = (x - ax, y - ay, z - az), math.sqrt(x * x + y * y) + 1e-9
        top, bottom, level = table[b, HIGH + HEIGHT], -table[b, LOW + HEIGHT], _level(table, a)
        our_top, our_bottom = table[a, HIGH + HEIGHT], -table[a, LOW + HEIGHT]
        links = contacts[contact, 0] if contact >= 0 else 0.0
        touch = contacts[contact, 1] / links if links else z
        values = (
            *(apart, beyond, top - our_top, bottom - our_bottom, bottom - our_top, our_bottom - top),
            *(bottom - level, top - level, our_bottom - _level(table, b), touch - z, touch - az),
            *((offset[0] * x + offset[1] * y) / distance, abs(offset[0] * y - offset[1] * x) / distance),
            *(dot(offset, ours), dot(offset, theirs), dot(ours, theirs), links / math.sqrt(table[b, CELLS])),
            table[a, HIGH + ELEVATION] + table[b, LOW + ELEVATION],
            table[b, HIGH + ELEVATION] + table[a, LOW + ELEVATION],
            table[a, LOW + RANGE] - table[b, LOW + RANGE],
            1.0 * out[p, 0] - alone[a, 0],
            1.0 * out[p, 1] - alone[a, 1],
        )
        for column in range(OF_RELATION):
            out[p, 3 * OF_REGION + column] = values[column]
        if links:
            out[p, -1] = math.sqrt(links)
            for column in range(2, CONTACT_COLUMNS):
                out[p, 3 * OF_REGION + OF_RELATION + column - 2] = contacts[contact, column] / links
    return out


@step
def _describe(table: np.ndarray, i: int, out: np.ndarray, at: int) -> None:
    share, (x, y, z), (nx, ny, nz) = 1 / table[i, CELLS], _centre(table, i), unit(row(table, i))
    xx, yy = table[i, SQUARES] * share - x * x, table[i, SQUARES + 1] * share - y * y
    zz, xy = table[i, SQUARES + 2] * share - z * z, table[i, SQUARES + 3] * share - x * y
    xz, yz = table[i, SQUARES + 4] * share - x * z, table[i, SQUARES + 5] * share - y * z
    length, width = 0.0, 1e9
    for axis in range(HEADINGS):
        extent = table[i, HIGH + axis] + table[i, LOW + axis]
        length, width = max(length, extent), min(width, extent)
    top, bottom, distance = table[i, HIGH + HEIGHT], -table[i, LOW + HEIGHT], math.sqrt(x * x + y * y) + 1e-9
    oblong, sums = math.sqrt((xx - yy) ** 2 / 4 + xy * xy), row(table, i)
    spreads = (
        *((xx + yy) / 2 + oblong, (xx + yy) / 2 - oblong, zz, (xx * y * y - 2 * xy * x * y + yy * x * x) / distance**2),
        xx * nx * nx + yy * ny * ny + zz * nz * nz + 2 * (xy * nx * ny + xz * nx * nz + yz * ny * nz),
        *(table[i, CELLS], table[i, AREA], dot(sums, sums) * share**2),
    )
    values = (
        *(length, width, top - bottom, top, bottom, z - bottom, top - _level(table, i), -table[i, LOW + RANGE]),
        *(nz, (nx * x + ny * y) / distance, table[i, LEVEL] * share, table[i, UPRIGHT] * share),
        (table[i, BULGE] - sums[0] * x - sums[1] * y) * share / math.sqrt(abs(xx + yy) + 1e-6),
        (table[i, BULGE + 1] - sums[2] * z) * share / math.sqrt(abs(zz) + 1e-6),
        (xz * x + yz * y) / distance / math.sqrt(abs((xx + yy) * zz) + 1e-8),
        table[i, HIGH + RANGE] + table[i, LOW + RANGE],
        table[i, HIGH + ELEVATION] + table[i, LOW + ELEVATION],
        table[i, HIGH + ELEVATION],
    )
    for column in range(len(values)):
        out[at, column] = values[column]
    for column in range(len(spreads)):
        out[at, len(values) + column] = math.sqrt(abs(spreads[column]))


@step
def _centre(table: np.ndarray, i: int) -> Vector:
    share = 1 / table[i, CELLS]
    return table[i, PLACE] * share, table[i, PLACE + 1] * share, table[i, PLACE + 2] * share


@step
def _level(table: np.ndarray, i: int) -> float:
    """The height at which it could carry something: that of its level cells, or else its top."""
    return (table[i, LEVEL_HEIGHT] + 0.01 * table[i, HIGH + HEIGHT]) / (table[i, LEVEL] + 0.01)
