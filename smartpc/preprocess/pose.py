"""Where an object is, which way it faces, and the frame in which the network sees it."""

import math

import numpy as np
from numpy.typing import ArrayLike

from smartpc.errors import InputError
from smartpc.jit import step
from smartpc.preprocess.cleaning import median
from smartpc.preprocess.neighbors import FAR

HEADINGS = 32  # tried over a quarter turn
_Z_UP = np.eye(3)
_ANGLES = np.arange(2 * HEADINGS) * (math.pi / 2 / HEADINGS)
_COS, _SIN = np.cos(_ANGLES).astype(np.float32), np.sin(_ANGLES).astype(np.float32)


def upright_rotation(up: ArrayLike | None) -> np.ndarray:
    """The smallest rotation that takes `up` to +z."""
    if up is None:
        return _Z_UP
    vector = np.asarray(up, dtype=np.float64)
    if vector.shape != (3,) or not 0 < (length := math.hypot(*vector)) < math.inf:
        raise InputError(f"up must be three finite numbers, not all zero; got {up}")
    x, y, z = (vector / length).tolist()
    if z < -1 + 1e-9:
        return np.diag([1.0, -1.0, -1.0])
    k = 1 / (1 + z)
    return np.array([[1 - x * x * k, -x * y * k, -x], [-x * y * k, 1 - y * y * k, -y], [x, y, z]])


@step
def to_local(raw: np.ndarray, n: int, upright: np.ndarray, cloud: np.ndarray, origin: np.ndarray) -> float:
    """Writes float64 points to `cloud` as float32, upright, centred and of spread near 1. Returns that unit.

    Medians set the origin and the unit, so that neither map coordinates nor a wild point cost precision.
    """
    probes = np.empty(9, np.float64)
    for axis in range(3):
        for i in range(len(probes)):
            probes[i] = raw[i * n // len(probes), axis]
        origin[axis] = median(probes)
    for i in range(len(probes)):
        row = raw[i * n // len(probes)]
        probes[i] = abs(row[0] - origin[0]) + abs(row[1] - origin[1]) + abs(row[2] - origin[2])
    unit = median(probes)
    if unit < 1e-100:  # most points coincide
        unit = 1e-100
        for i in range(n):
            unit = max(unit, abs(raw[i, 0] - origin[0]) + abs(raw[i, 1] - origin[1]) + abs(raw[i, 2] - origin[2]))
    for i in range(n):
        x, y, z = raw[i, 0] - origin[0], raw[i, 1] - origin[1], raw[i, 2] - origin[2]
        for axis in range(3):
            value = (upright[axis, 0] * x + upright[axis, 1] * y + upright[axis, 2] * z) / unit
            cloud[axis, i] = min(max(value, -1e12), 1e12)  # squares must stay under FAR
    return unit


@step
def fit_box(cloud: np.ndarray, n: int, any_heading: bool, box: np.ndarray) -> None:
    """Writes the centre, size and the cosine and sine of the heading of an upright box around the cloud.

    With `any_heading` it is the box of least perimeter, long side first: unlike the least area,
    that follows the two sides of a corner seen from outside.
    """
    low, high = np.empty(2 * HEADINGS, np.float32), np.empty(2 * HEADINGS, np.float32)
    for a in range(len(low)):
        low[a], high[a] = FAR, -FAR
    bottom, top = FAR, -FAR
    for i in range((n + 1) // 2):  # two points share each reading of the extremes
        x, y, other_x, other_y = cloud[0, i], cloud[1, i], cloud[0, n - 1 - i], cloud[1, n - 1 - i]
        for a in range(len(low)):
            along, other = x * _COS[a] + y * _SIN[a], other_x * _COS[a] + other_y * _SIN[a]
            low[a], high[a] = min(low[a], min(along, other)), max(high[a], max(along, other))
    for i in range(n):
        bottom, top = min(bottom, cloud[2, i]), max(top, cloud[2, i])

    best, least = 0, FAR
    for a in range(HEADINGS if any_heading else 1):
        perimeter = high[a] - low[a] + high[a + HEADINGS] - low[a + HEADINGS]
        if perimeter < least:
            best, least = a, perimeter
    first, second = best, best + HEADINGS
    u, v = (low[first] + high[first]) / 2, (low[second] + high[second]) / 2
    box[0], box[1] = u * _COS[first] + v * _COS[second], u * _SIN[first] + v * _SIN[second]
    box[2] = (bottom + top) / 2
    if any_heading and high[second] - low[second] > high[first] - low[first]:
        first, second = second, first
    box[3], box[4], box[5] = high[first] - low[first], high[second] - low[second], top - bottom
    box[6], box[7] = math.cos(_ANGLES[first]), math.sin(_ANGLES[first])


@step
def normalize(cloud: np.ndarray, n: int, box: np.ndarray) -> float:
    """Moves the cloud into the box's frame, then to y up and the unit sphere. Returns the radius that it had."""
    radius = 0.0
    for i in range(n):
        x, y, z = cloud[0, i] - box[0], cloud[1, i] - box[1], cloud[2, i] - box[2]
        cloud[0, i], cloud[1, i], cloud[2, i] = -(x * box[6] + y * box[7]), z, y * box[6] - x * box[7]
        radius = max(radius, x * x + y * y + z * z)
    radius = radius**0.5
    for axis in range(3):
        for i in range(n):
            cloud[axis, i] *= np.float32(1 / radius)
    return radius
