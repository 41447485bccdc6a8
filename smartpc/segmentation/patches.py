"""Cuts linked cells into patches that are too small to span two objects: they end at creases and steps in depth."""

import math

import numpy as np

from smartpc.jit import kernel, step
from smartpc.segmentation.sorting import rising
from smartpc.segmentation.vectors import INDEX, difference, dot, least_spread, row

BEND = math.cos(math.radians(24))  # between the normals of two parts of one patch
OFF_PLANE = 0.6  # cells' sides
BETWEEN_RINGS = 0.2  # the share of a LiDAR link's height that counts toward its length


def find_patches(
    points: np.ndarray, sides: np.ndarray, links: np.ndarray, fewest: int, is_dense: bool
) -> tuple[np.ndarray, np.ndarray]:
    """For each cell, a cell that stands for its patch; and its normal, toward the sensor. z is up.

    Smooth surfaces grow first, if the sensor `is_dense` enough to tell. Then each patch of under `fewest` cells joins
    its nearest neighbour.
    """
    normals, lengths = _find_normals(points, sides, links, 1.0 if is_dense else BETWEEN_RINGS)
    roughness = _roughness(normals, links[: len(links) * is_dense])
    return _grow(points, sides, normals, links, roughness, lengths, fewest), normals


@kernel
def _find_normals(points: np.ndarray, sides: np.ndarray, links: np.ndarray, rise: float) -> tuple[np.ndarray, ...]:
    """Also each link's length, as a byte, which sorts in linear time."""
    moments, normals = np.zeros((len(points), 6), np.float64), np.empty((len(points), 3), np.float64)
    lengths = np.empty(len(links), np.uint8)
    for link in range(len(links)):
        i, j = links[link, 0], links[link, 1]
        x, y, z = difference(points, i, j)
        level, area = x * x + y * y, sides[i] ** 2
        lengths[link] = min(16 * (level + (rise * z) ** 2) / area, 255)
        weight = area / (area + (level + z * z) / 4) ** 2  # a distant neighbour may lie across a step
        for column, moment in enumerate((x * x, y * y, z * z, x * y, x * z, y * z)):
            moments[i, column] += weight * moment
            moments[j, column] += weight * moment
    for i in range(len(points)):
        xx, yy, zz = moments[i, 0] + 0.02, moments[i, 1] + 0.02, moments[i, 2] + 0.02
        spread = xx, yy, zz, moments[i, 3], moments[i, 4], moments[i, 5]
        to_sensor = -points[i, 0], -points[i, 1], -points[i, 2]
        normals[i, 0], normals[i, 1], normals[i, 2] = least_spread(spread, to_sensor)
    return normals, lengths


@kernel
def _roughness(normals: np.ndarray, links: np.ndarray) -> np.ndarray:
    roughness = np.empty(len(links), np.uint8)
    for link in range(len(links)):
        x, y, z = difference(normals, links[link, 0], links[link, 1])
        roughness[link] = 120 * math.sqrt(x * x + y * y + z * z)
    return roughness


@kernel
def _grow(
    points: np.ndarray,
    sides: np.ndarray,
    normals: np.ndarray,
    links: np.ndarray,
    roughness: np.ndarray,
    lengths: np.ndarray,
    fewest: int,
) -> np.ndarray:
    smoothest, shortest = rising(roughness, 255), rising(lengths, 255)
    parents, sums = np.empty(len(points), INDEX), np.empty((len(points), 4), np.float64)  # of normals, and of cells
    for i in range(len(points)):
        parents[i], sums[i, 0], sums[i, 1], sums[i, 2], sums[i, 3] = i, normals[i, 0], normals[i, 1], normals[i, 2], 1
    for turn in range(len(smoothest) + len(shortest)):
        is_growing = turn < len(smoothest)
        link = INDEX(smoothest[turn] if is_growing else shortest[turn - len(smoothest)])
        i, j = links[link, 0], links[link, 1]
        a, b = _root(parents, parents[i]), _root(parents, parents[j])
        parents[i], parents[j] = a, b
        if a == b:
            continue
        if sums[a, 3] < sums[b, 3]:
            a, b = b, a
        if is_growing:
            ours, theirs = row(sums, a), row(sums, b)
            length = math.sqrt(dot(ours, ours))
            if dot(ours, theirs) < BEND * length * math.sqrt(dot(theirs, theirs)):
                continue
            if abs(dot(ours, difference(points, i, j))) > OFF_PLANE * sides[i] * length:
                continue
        elif sums[b, 3] >= fewest:
            continue
        parents[b] = a
        for column in range(4):
            sums[a, column] += sums[b, column]
    for i in range(len(points)):
        parents[i] = _root(parents, INDEX(i))
    return parents


@step
def _root(parents: np.ndarray, at: INDEX) -> INDEX:
    while parents[at] != at:
        parents[at] = parents[parents[at]]
        at = parents[at]
    return at
