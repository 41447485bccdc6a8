"""Furniture made of boxes: metres, z up, standing on the origin and facing -x."""

import itertools
from typing import NamedTuple

import numpy as np
from scipy.spatial.transform import Rotation

from smartpc.simulation.boxes import first_hits

Triple = tuple[float, float, float]


def _box(size: Triple, base: Triple) -> np.ndarray:
    """Its low and its high corner. `base` is the middle of its underside."""
    return np.array([[-0.5, -0.5, 0], [0.5, 0.5, 1]]) * size + base


def _legs(size: Triple, x: float, y: float) -> list[np.ndarray]:
    return [_box(size, (*corner, 0)) for corner in itertools.product((-x, x), (-y, y))]


FURNITURE = {
    "chair": [
        _box((0.46, 0.46, 0.05), (0, 0, 0.42)),
        _box((0.04, 0.46, 0.45), (0.21, 0, 0.47)),
        *_legs((0.04, 0.04, 0.42), 0.2, 0.2),
    ],
    "table": [_box((0.85, 1.4, 0.04), (0, 0, 0.71)), *_legs((0.07, 0.07, 0.71), 0.35, 0.62)],
    "sofa": [
        _box((0.68, 1.6, 0.4), (-0.11, 0, 0)),
        _box((0.22, 1.6, 0.85), (0.34, 0, 0)),
        *(_box((0.9, 0.2, 0.62), (0, y, 0)) for y in (-0.9, 0.9)),
    ],
    "bookshelf": [
        *(_box((0.32, 0.9, 0.02), (0, 0, z)) for z in np.linspace(0, 1.58, 5)),
        *(_box((0.32, 0.02, 1.6), (0, y, 0)) for y in (-0.46, 0.46)),
        _box((0.01, 0.9, 1.6), (0.16, 0, 0)),
    ],
    "bed": [
        _box((2.0, 1.5, 0.5), (0, 0, 0)),
        _box((0.06, 1.55, 1.0), (1.03, 0, 0)),
        *(_box((0.35, 0.55, 0.12), (0.76, y, 0.5)) for y in (-0.36, 0.36)),
    ],
}


class Piece(NamedTuple):
    name: str
    x: float
    y: float
    yaw: float = 0.0  # degrees

    @property
    def corners(self) -> np.ndarray:
        """Of the box around it, in its own frame."""
        boxes = np.array(FURNITURE[self.name])
        return np.array([boxes[:, 0].min(axis=0), boxes[:, 1].max(axis=0)])

    def hits(self, eye: np.ndarray, rays: np.ndarray) -> np.ndarray:
        """As `first_hits`, from `eye`."""
        turn = Rotation.from_euler("z", self.yaw, degrees=True).as_matrix()
        eye, rays = (eye - (self.x, self.y, 0)) @ turn, np.einsum("ni,ij->nj", rays, turn)
        nearest = first_hits(self.corners[None] - eye, rays)
        near = np.isfinite(nearest)
        nearest[near] = first_hits(np.array(FURNITURE[self.name]) - eye, rays[near])
        return nearest
