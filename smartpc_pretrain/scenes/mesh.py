"""Triangle meshes, and the few solids from which generated shapes are built. Metres, z up."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial.transform import Rotation

from smartpc_pretrain.augmentation.damage import warp


@dataclass(frozen=True)
class Mesh:
    vertices: np.ndarray
    faces: np.ndarray

    @cached_property
    def low(self) -> np.ndarray:
        return self.vertices.min(axis=0)

    @cached_property
    def high(self) -> np.ndarray:
        return self.vertices.max(axis=0)

    @property
    def size(self) -> np.ndarray:
        return self.high - self.low

    def moved(self, x: float = 0, y: float = 0, z: float = 0) -> "Mesh":
        return Mesh(self.vertices + np.array([x, y, z]), self.faces)

    def scaled(self, factors: ArrayLike) -> "Mesh":
        return Mesh(self.vertices * np.asarray(factors), self.faces)

    def turned(self, axis: str, degrees: float) -> "Mesh":
        vector = np.eye(3)["xyz".index(axis)] * math.radians(degrees)
        return Mesh(self.vertices @ Rotation.from_rotvec(vector).as_matrix().T, self.faces)

    def standing(self) -> "Mesh":
        """With the middle of its underside at the origin."""
        x, y, _ = (self.low + self.high) / 2
        return self.moved(-x, -y, -self.low[2])

    def crumpled(self, amplitude: float, wavelength: float, rng: np.random.Generator) -> "Mesh":
        scale = wavelength / 2
        return Mesh(warp(self.vertices / scale, amplitude / scale, rng) * scale, self.faces)

    def reproportioned(self, amount: float, rng: np.random.Generator) -> "Mesh":
        """In the same box, but with its parts moved by up to that share of it: a higher seat, thicker arms, a taper."""
        shares = (self.vertices - self.low) / np.maximum(self.size, 1e-6) * 2 - 1
        shares[:, 0] = np.sign(shares[:, 0]) * _bent(np.abs(shares[:, 0]), 0, amount, rng)  # left and right stay alike
        shares[:, 1], shares[:, 2] = (_bent(shares[:, axis], -1, 2 * amount, rng) for axis in (1, 2))
        shares[:, :2] *= 1 + rng.uniform(-amount, amount, 2) / 2 * shares[:, 2:]
        return Mesh(self.low + (shares + 1) / 2 * self.size, self.faces)

    def sample(self, count: int, rng: np.random.Generator) -> np.ndarray:
        """Points spread evenly over the surface."""
        a, b, c = self.vertices[self.faces.T]
        areas = np.cumsum(np.linalg.norm(np.cross(b - a, c - a), axis=1))
        chosen = np.searchsorted(areas, rng.random(count) * areas[-1])
        u, v = np.sort(rng.random((2, count, 1)), axis=0)
        return a[chosen] * u + b[chosen] * (v - u) + c[chosen] * (1 - v)


def join(parts: Iterable[Mesh]) -> Mesh:
    parts = list(parts)
    starts = np.cumsum([0, *(len(part.vertices) for part in parts)])
    faces = [part.faces + start for part, start in zip(parts, starts, strict=False)]
    return Mesh(np.concatenate([part.vertices for part in parts]), np.concatenate(faces))


def grid(points: np.ndarray) -> Mesh:
    """The surface through (rows, columns, 3) points."""
    index = np.arange(points.shape[0] * points.shape[1]).reshape(points.shape[:2])
    quads = np.stack([index[:-1, :-1], index[1:, :-1], index[1:, 1:], index[:-1, 1:]], axis=-1).reshape(-1, 4)
    return Mesh(points.reshape(-1, 3), np.concatenate([quads[:, :3], quads[:, [0, 2, 3]]]))


def lathe(profile: Sequence[tuple[float, float]] | np.ndarray, sides: int = 20, squareness: float = 0.0) -> Mesh:
    """Turns (radius, height) pairs about z. A `squareness` near 1 makes the circle a square with round corners."""
    angles = np.linspace(0, math.tau, sides + 1) + math.pi / sides
    ring = _squared(np.column_stack([np.cos(angles), np.sin(angles)]), squareness)
    radii, heights = np.transpose(profile)
    return grid(np.dstack([radii[:, None, None] * ring, np.repeat(heights[:, None], sides + 1, axis=1)]))


def block(width: float, depth: float, height: float, x: float = 0, y: float = 0, z: float = 0) -> Mesh:
    """(x, y, z) is the middle of its underside."""
    return Mesh(_CUBE.vertices * [width, depth, height] + [x, y, z], _CUBE.faces)


def cushion(width: float, depth: float, height: float, squareness: float = 0.7) -> Mesh:
    """A block with round edges, standing on the origin; an ellipsoid at a `squareness` of 0."""
    angles = np.linspace(-math.pi / 2, math.pi / 2, 10)
    profile = _squared(np.column_stack([np.cos(angles).round(9), np.sin(angles)]), squareness)
    return lathe(profile, 20, squareness).scaled([width / 2, depth / 2, height / 2]).moved(z=height / 2)


def rod(start: ArrayLike, end: ArrayLike, thickness: float) -> Mesh:
    along = np.subtract(end, start)
    across = np.linalg.svd(along[None])[2][1:] * thickness
    return Mesh(_CUBE.vertices @ np.vstack([across, along]) + np.asarray(start), _CUBE.faces)


def _bent(values: np.ndarray, low: float, amount: float, rng: np.random.Generator) -> np.ndarray:
    knots = np.linspace(low, 1, 4)
    return np.interp(values, knots, knots + np.array([0, *rng.uniform(-amount, amount, 2), 0]))


def _squared(circle: np.ndarray, squareness: float) -> np.ndarray:
    return np.sign(circle) * np.abs(circle) ** (1 - squareness)


_CUBE = lathe([(0, 0), (0.5**0.5, 0), (0.5**0.5, 1), (0, 1)], 4)
