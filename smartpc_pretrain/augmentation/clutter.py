"""Generated things of no class, which segmenters hand over all the time: boxes, bits of wall, merged objects."""

from collections.abc import Sequence

import numpy as np

from smartpc_pretrain.augmentation.geometry import bounds, log_uniform, one_of, random_tilt, random_yaw, some_of, yaw

POINTS = 1024


def generate_clutter(objects: Sequence[np.ndarray], rng: np.random.Generator) -> np.ndarray:
    """A whole surface, z up. `objects` are centred clouds of radius 1, some of which may be merged."""
    kind = rng.choice(["box", "boxes", "wall", "floor", "corner", "merged"], p=[0.36, 0.08, 0.18, 0.18, 0.07, 0.13])
    if kind == "box":
        return _box(rng) @ random_tilt(rng, one_of(rng, 0, 0, 0, 0, 25))
    if kind == "wall":
        return _sheet(rng)[:, [0, 2, 1]]
    if kind == "floor":
        return _sheet(rng)
    if kind == "corner":
        first, second = _sheet(rng)[:, [0, 2, 1]], _sheet(rng)[:, [[2, 0, 1], [0, 1, 2]][rng.integers(2)]]
        return some_of(np.concatenate([first - bounds(first)[0], second - bounds(second)[0]]), POINTS, rng)
    parts = [
        _box(rng) if kind == "boxes" else objects[int(rng.integers(len(objects)))] * rng.uniform(0.7, 1)
        for _ in range(rng.integers(2, 4))
    ]
    return _side_by_side(parts, rng)


def _box(rng: np.random.Generator) -> np.ndarray:
    sides = np.array([1, log_uniform(rng, 0.15, 1), log_uniform(rng, 0.12, 1.8)])
    points = rng.random((POINTS, 3))
    areas = sides.prod() / sides
    points[np.arange(POINTS), rng.choice(3, POINTS, p=areas / areas.sum())] = rng.integers(2, size=POINTS)
    return (points - 0.5) * sides


def _sheet(rng: np.random.Generator) -> np.ndarray:
    """Flat in z, with straight cuts and holes. Never much longer in y than x, which upright would be a door."""
    points = (rng.random((3 * POINTS, 3)) - 0.5) * [1, log_uniform(rng, 0.2, 1.4), 0]
    for _ in range(rng.poisson(1.5)):
        along = (points @ random_yaw(rng))[:, 0]
        points = points[along <= np.quantile(along, rng.uniform(0.65, 1))]
    for _ in range(rng.poisson(1)):
        gaps = np.linalg.norm(points - points[rng.integers(len(points))], axis=1)
        points = points[gaps >= np.quantile(gaps, rng.uniform(0, 0.3))]
    return points[:POINTS]


def _side_by_side(parts: list[np.ndarray], rng: np.random.Generator) -> np.ndarray:
    placed, edge = [], 0.0
    for part in parts:
        turned = part @ yaw(rng.uniform(-3, 3))
        low, high = bounds(turned)
        placed.append(turned + np.array([edge - low[0], rng.uniform(-0.4, 0.4), -low[2]]))
        edge += (high[0] - low[0]) * rng.uniform(0.85, 1.05)
    return some_of(np.concatenate(placed), POINTS, rng)
