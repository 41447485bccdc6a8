"""A furnished room, and a robot with a depth camera that drives through it."""

import math
from collections.abc import Iterator, Sequence

import numpy as np
from scipy.spatial.transform import Rotation

from smartpc.simulation.furniture import Piece

CORNERS = np.array([[-4.2, -3.0, 0.0], [4.2, 3.0, 2.6]])
ROWS, COLUMNS = 240, 320
PINHOLE = 230.0, 230.0, 159.5, 119.5
OPTICAL = np.array([[0, 0, 1], [-1, 0, 0], [0, -1, 0]])
MOUNT = np.block([[Rotation.from_euler("y", 0.26).as_matrix() @ OPTICAL, np.c_[[0, 0, 1.1]]], [np.zeros(3), 1]])
FURNISHING = (
    *(Piece("sofa", -1.6, 2.45, 90), Piece("bookshelf", 0.7, 2.8, 90), Piece("bed", 3.0, 1.9, 90)),
    *(Piece("table", 1.4, -2.0, -90), Piece("chair", 0.2, -2.0, 180), Piece("chair", 2.7, -1.9, 10)),
    *(Piece("chair", -3.3, -1.2, 200), Piece("table", -2.0, -2.3, -90)),
)


def furnish(rng: np.random.Generator) -> list[Piece]:
    """Each piece is nudged and turned a little."""
    return [Piece(name, *np.add((x, y, yaw), rng.uniform(-1, 1, 3) * (0.1, 0.02, 4))) for name, x, y, yaw in FURNISHING]


def robot_at(x: float, y: float, yaw: float) -> np.ndarray:
    """The pose of its base. `yaw` is in radians."""
    return np.block([[Rotation.from_euler("z", yaw).as_matrix(), np.c_[[x, y, 0]]], [np.zeros(3), 1]])


def tour(frames: int) -> Iterator[np.ndarray]:
    """Along the room, turning twice around as it goes."""
    for share in np.linspace(0, 1, frames):
        yield robot_at(3 * share - 1.5, 0, 2 * math.tau * share + 2)


def depth_image(pieces: Sequence[Piece], robot: np.ndarray, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """In millimetres, with a Kinect's noise (Nguyen et al., 2012). Also each pixel's piece, from 1."""
    (fx, fy, cx, cy), camera = PINHOLE, robot @ MOUNT
    down, across = np.indices((ROWS, COLUMNS)).reshape(2, -1)
    rays = np.einsum("ij,jn->ni", camera[:3, :3], [(across - cx) / fx, (down - cy) / fy, np.ones(len(down))])
    walls = ((np.where(rays > 0, CORNERS[1], CORNERS[0]) - camera[:3, 3]) / (rays - 1e-12)).min(axis=1)
    depths = np.array([walls, *(piece.hits(camera[:3, 3], rays) for piece in pieces)]).reshape(-1, ROWS, COLUMNS)
    depth = depths.min(axis=0)
    depth += rng.normal(size=depth.shape) * (0.0012 + 0.0019 * (depth - 0.4) ** 2)
    return (1000 * depth).round().astype(np.uint16), depths.argmin(axis=0).astype(np.uint8)
