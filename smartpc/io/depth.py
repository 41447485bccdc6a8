"""A depth image as an organised cloud in the camera's optical frame."""

from functools import lru_cache

import numpy as np

from smartpc.errors import InputError
from smartpc.io.fields import AXES

Pinhole = tuple[float, float, float, float]  # the focal lengths and the principal point, in pixels: fx, fy, cx, cy


def deproject(depth: np.ndarray, pinhole: Pinhole) -> np.ndarray:
    """Integers are millimetres and floats metres (REP 118). No return becomes (0, 0, 0), or stays NaN or infinite."""
    if not (np.isfinite(pinhole).all() and min(pinhole[:2]) > 0):
        raise InputError("the CameraInfo has no focal length, so the camera is not calibrated")
    cloud = np.empty(depth.shape, [(axis, "f4") for axis in AXES])
    across, down = _slopes(depth.shape, pinhole)
    if depth.dtype.kind == "f":
        metres = np.maximum(depth, 0, dtype=np.float32)
    else:  # a driver may mark what is too far with the largest value
        metres = np.where(depth == np.iinfo(depth.dtype).max, 0, depth) * np.float32(0.001)
    with np.errstate(invalid="ignore", over="ignore"):
        cloud["x"], cloud["y"], cloud["z"] = metres * across, metres * down, metres
    return cloud


@lru_cache(maxsize=8)
def _slopes(shape: tuple[int, int], pinhole: Pinhole) -> tuple[np.ndarray, np.ndarray]:
    fx, fy, cx, cy = pinhole
    return ((np.arange(shape[1]) - cx) / fx).astype("f4"), ((np.arange(shape[0])[:, None] - cy) / fy).astype("f4")
