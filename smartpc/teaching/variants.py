"""Copies of a view that stand for other objects of its class, in other places."""

import numpy as np

from smartpc.preprocess import MIN_POINTS, Placement

STRETCH, ZOOM = 1.15, 1.12  # along each axis, and along all
SUPPORTS = 0.4, 1.0  # metres; the heights of tables and shelves


def variants(views: list[np.ndarray], copies: int, rng: np.random.Generator) -> tuple[list[np.ndarray], Placement]:
    """Each (N, 3) view, z up, comes first as it is. Half of its copies are given a sensor, and half a floor."""
    clouds, sensors, floors = [], [], []
    for view in views:
        middle = view.mean(axis=0)
        # The origin is the sensor, unless the view is a model around it or lies in a map's frame.
        is_from_origin = 0.5 < np.linalg.norm(middle) / np.ptp(view, axis=0).max() < 50
        for copy in range(copies):
            change = _change(rng) if copy else np.eye(3)
            clouds.append(cloud := (_part_of(view, rng) if copy else view) @ change)
            has_sensor, has_floor = rng.random(2) < 0.5 * bool(copy)
            sensors.append(np.full(3, 0.0 if has_sensor and is_from_origin else np.nan))
            floors.append(cloud[:, 2].min() - rng.choice([0, rng.uniform(*SUPPORTS)]) if has_floor else np.nan)
    return clouds, Placement(np.array(sensors), np.array(floors))


def _change(rng: np.random.Generator) -> np.ndarray:
    factors = STRETCH ** rng.uniform(-1, 1, 3) * ZOOM ** rng.uniform(-1, 1) * [1, rng.choice([-1, 1]), 1]
    turn = np.exp(1j * rng.uniform(0, 2 * np.pi))
    return factors[:, None] * [[turn.real, -turn.imag, 0], [turn.imag, turn.real, 0], [0, 0, 1]]


def _part_of(view: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Thinned, and now and then with one end hidden."""
    along = np.einsum("ij,j->i", view, rng.normal(size=3))
    kept = along <= np.quantile(along, min(rng.uniform(0.7, 1.45), 1))
    kept &= rng.random(len(view)) < rng.uniform(0.3, 1)
    return view[kept] if np.count_nonzero(kept) >= 3 * MIN_POINTS else view
