"""Small geometric helpers. Matrices act on row vectors, and z is up."""

import math

import numpy as np


def one_of(rng: np.random.Generator, *values: float, chances: list[float] | None = None) -> float:
    return float(rng.choice(values, p=chances))


def log_uniform(rng: np.random.Generator, low: float, high: float) -> float:
    return low * (high / low) ** rng.random()


def yaw(angle: float) -> np.ndarray:
    cos, sin = math.cos(angle), math.sin(angle)
    return np.array([[cos, sin, 0], [-sin, cos, 0], [0, 0, 1]], np.float32)


def random_yaw(rng: np.random.Generator) -> np.ndarray:
    return yaw(math.tau * rng.random())


def random_tilt(rng: np.random.Generator, degrees: float) -> np.ndarray:
    """About a random horizontal axis, by a normal angle with that standard deviation."""
    angle = math.radians(degrees) * rng.standard_normal()
    cos, sin, axis = math.cos(angle), math.sin(angle), random_yaw(rng)
    return axis @ np.array([[1, 0, 0], [0, cos, sin], [0, -sin, cos]], np.float32) @ axis.T


def direction(azimuth: float, elevation: float) -> np.ndarray:
    run = math.cos(elevation)
    return np.array([run * math.cos(azimuth), run * math.sin(azimuth), math.sin(elevation)], np.float32)


def bounds(points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    columns = np.ascontiguousarray(points.T)  # numpy reduces along rows many times as fast
    return columns.min(axis=1), columns.max(axis=1)


def squared_distances(points: np.ndarray, center: np.ndarray) -> np.ndarray:
    offsets = points - center
    return np.einsum("ij,ij->i", offsets, offsets)


def some_of(points: np.ndarray, count: int, rng: np.random.Generator) -> np.ndarray:
    """Up to `count` of the points, in random order."""
    return points.take(rng.permutation(len(points))[:count], axis=0)
