"""Storage and the fixtures of a room."""

import math

import numpy as np
from numpy.random import Generator

from smartpc_pretrain.augmentation.geometry import one_of
from smartpc_pretrain.scenes.families.seats import legs
from smartpc_pretrain.scenes.mesh import Mesh, block, cushion, grid, join, lathe, rod


def cabinet(rng: Generator) -> Mesh:
    """A night stand, a chest of drawers, a sideboard or a wardrobe."""
    sizes = [((0.38, 0.35, 0.45), (0.6, 0.5, 0.72)), ((0.4, 0.4, 0.7), (1.6, 0.6, 1.35))]
    sizes += [((1.0, 0.35, 0.4), (2.0, 0.5, 0.85)), ((0.5, 0.4, 1.6), (2.0, 0.65, 2.3))]
    return cupboards(rng, *rng.uniform(*sizes[rng.integers(len(sizes))]))


def cupboards(rng: Generator, width: float, depth: float, height: float) -> Mesh:
    lift, has_legs = one_of(rng, 0, rng.uniform(0.05, 0.14)), rng.random() < 0.25
    parts = [block(width, depth, height - lift, z=lift)]
    parts += legs(rng, width - 0.06, depth - 0.06, lift + 0.01, 0.05) if has_legs else [block(width, depth - 0.1, lift)]
    columns, rows = max(1, round(width / rng.uniform(0.35, 0.7))), max(1, round(height / one_of(rng, 0.22, 0.7, 2)))
    across, up, has_handles = width / columns, (height - lift) / rows, rng.random() < 0.7
    for column, row in np.ndindex(columns, rows):
        x, z = (column + 0.5) * across - width / 2, lift + row * up
        parts.append(block(across - 0.015, 0.03, up - 0.015, x, -depth / 2, z))
        if has_handles:
            parts.append(block(0.12, 0.07, 0.02, x, -depth / 2 - 0.01, z + 0.7 * up))
    return join(parts)


def bookshelf(rng: Generator) -> Mesh:
    width, depth, height = rng.uniform((0.5, 0.24, 0.75), (1.8, 0.45, 2.2))
    levels, fullness = (
        np.linspace(0.04, height - 0.02, max(3, round(height / rng.uniform(0.28, 0.42)) + 1)),
        rng.random(),
    )
    parts = [block(width, depth, 0.025, z=z) for z in levels]
    parts += [block(0.025, depth, height, x) for x in np.linspace(-width / 2, width / 2, 2 + int(width / 1.0))]
    if rng.random() < 0.7:
        parts.append(block(width, 0.01, height, y=depth / 2))
    for z in levels[:-1]:
        for x in np.arange(-width / 2 + 0.08, width / 2 - 0.07, 0.13):
            if rng.random() < fullness:
                parts.append(block(0.125, depth * rng.uniform(0.5, 0.9), rng.uniform(0.12, 0.27), x, 0.02, z))
    return join(parts)


def refrigerator(rng: Generator) -> Mesh:
    width, depth, height = rng.uniform((0.55, 0.6, 1.4), (0.92, 0.8, 1.9))
    split, firm = height * one_of(rng, 0.35, 0.68), rng.uniform(0.8, 0.95)
    parts = [block(width, depth - 0.06, height)]
    for low, high in ((0.05, split), (split, height)):
        parts.append(cushion(width, 0.1, high - low, firm).moved(y=-depth / 2 + 0.03, z=low))
        parts.append(block(0.03, 0.1, 0.4 * (high - low), 0.4 * width, -depth / 2 - 0.02, (2 * low + high) / 3))
    return join(parts)


def door(rng: Generator) -> Mesh:
    width, height, thickness = rng.uniform(0.68, 1.0), rng.uniform(1.95, 2.15), rng.uniform(0.035, 0.06)
    parts = [block(width, thickness, height), block(rng.uniform(0.05, 0.13), 0.17, 0.05, width / 2 - 0.1, 0, 0.98)]
    if (roll := rng.random()) < 0.6:
        parts = parts if roll > 0.2 else []  # an open doorway shows only its frame
        frame = rng.uniform(0.07, 0.25)
        parts += [block(0.08, frame, height, side * (width / 2 + 0.04)) for side in (-1, 1)]
        parts.append(block(width + 0.16, frame, 0.08, z=height))
    return join(parts)


def window(rng: Generator) -> Mesh:
    width, height, depth = rng.uniform((0.5, 0.45, 0.02), (2.4, 1.5, 0.2))
    parts = [block(0.06, depth, height, x) for x in np.linspace(-width / 2, width / 2, rng.integers(2, 5))]
    parts += [block(width, depth, 0.06, z=z) for z in (0, height)]
    return join([*parts, block(width, 0.01, height * one_of(rng, 1, 1, rng.random()), y=depth / 3)])


def curtain(rng: Generator) -> Mesh:
    width, height = rng.uniform(0.35, 2.4), rng.uniform(1.4, 2.4)
    x, z = np.meshgrid(np.arange(0, width, 0.025), np.linspace(0, height, 4))
    phase = np.cumsum(rng.uniform(0.3, 1.7, x.shape[1])) * 0.025 * math.tau / rng.uniform(0.12, 0.35)
    y = np.sin(phase) * rng.uniform(0.02, 0.07) * (1.2 - 0.6 * z / height)
    return grid(np.dstack([x, y, z])).crumpled(0.015, 1.0, rng)


def monitor(rng: Generator) -> Mesh:
    width = rng.uniform(0.38, 0.72) if rng.random() < 0.6 else rng.uniform(0.7, 1.4)
    lift, height = rng.uniform(0.04, 0.18), width * rng.uniform(0.56, 0.75 if width < 0.55 else 0.62)
    screen = block(width, rng.uniform(0.025, 0.07), height).turned("x", -rng.uniform(0, 8)).moved(z=lift)
    return join([screen, block(0.07, 0.04, lift + height / 2, y=0.05), cushion(0.45 * width, 0.2, 0.025, 0.5)])


def basin(rng: Generator, width: float, depth: float, height: float, squareness: float) -> Mesh:
    rim = rng.uniform(0.78, 0.9)
    profile = [
        (0, 0),
        (rng.uniform(0.6, 1), 0),
        (1, 0.8),
        (1, 1),
        (rim, 1),
        (0.9 * rim, 0.4),
        (0.6 * rim, 0.12),
        (0, 0.1),
    ]
    return lathe(profile, 24, squareness).scaled([width / 2, depth / 2, height])


def sink(rng: Generator) -> Mesh:
    width, depth, height = rng.uniform((0.4, 0.35, 0.13), (0.8, 0.52, 0.22))
    spout = (0, depth / 2 - 0.04, height + rng.uniform(0.08, 0.28))
    tap = [rod((0, spout[1], height), spout, 0.03), rod(spout, np.add(spout, (0, -0.15, 0)), 0.025)]
    return join([basin(rng, width, depth, height, rng.uniform(0, 0.8)), *tap])


def bathtub(rng: Generator) -> Mesh:
    return basin(rng, *rng.uniform((1.4, 0.68, 0.38, 0.5), (1.85, 0.85, 0.6, 0.9)))


def waste_bin(rng: Generator) -> Mesh:
    height = rng.uniform(0.26, 0.45) if rng.random() < 0.6 else rng.uniform(0.45, 0.95)
    radius = 0.06 + height * rng.uniform(0.13, 0.26)
    base, fill = radius * rng.uniform(0.7, 1), height * rng.uniform(0, 0.8)
    top = [(0.9 * radius, height), (0.9 * base, fill), (0, fill)]
    if rng.random() < 0.3:
        top = [(0.7 * radius, height * 1.06), (0, height * 1.09)]
    shape = lathe([(0, 0), (base, 0), (radius, height), *top], 20, one_of(rng, 0, 0.7))
    return shape.scaled([1, one_of(rng, 1, rng.uniform(0.65, 1)), 1])


def lamp(rng: Generator) -> Mesh:
    height = rng.uniform(0.32, 0.7) if rng.random() < 0.6 else rng.uniform(1.3, 1.8)
    radius, shade = rng.uniform(0.09, 0.14) + 0.06 * height, rng.uniform(0.13, 0.24) + 0.04 * height
    stem = rng.uniform(0.012, 0.08 if height < 1 else 0.02)
    stand = lathe(
        [(0.7 * radius, 0), (0.7 * radius, 0.02), (0.015, 0.04), (stem, height / 4), (0.012, height - shade / 2)]
    )
    return join([stand, lathe([(radius, height - shade), (radius * rng.uniform(0.5, 1.2), height)])])


def heap(rng: Generator) -> Mesh:
    """Something soft and of no class: a bag, a coat, a pile of washing."""
    size = rng.uniform(0.15, 0.7, 3)
    lumps = [
        cushion(1, 1, 1, rng.uniform(0, 0.5)).scaled(size * rng.uniform(0.4, 1, 3)) for _ in range(rng.integers(1, 4))
    ]
    return join(lump.moved(*rng.normal(0, 0.2, 2) * size[:2]) for lump in lumps).crumpled(0.03, 0.35, rng)
