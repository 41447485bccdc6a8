"""The quick way to a large cloud's points, where x, y and z are float32 side by side, as most sensors have them."""

from typing import Any

import numpy as np

from smartpc.jit import kernel

EXPONENT, MAGNITUDE = 0x7F800000, 0x7FFFFFFF  # a float's bits; compiled arithmetic here assumes finite values


def packed_coordinates(cloud: np.ndarray) -> tuple[np.ndarray, np.ndarray] | None:
    """As `coordinates`, in one pass. None for any other layout."""
    fields: Any = cloud.dtype.fields or {}
    start = fields["x"][1] if "x" in fields else 0
    is_packed = all(fields.get(axis, ())[:2] == (np.float32, start + 4 * i) for i, axis in enumerate("xyz"))
    if not (is_packed and cloud.flags.c_contiguous and start % 4 == cloud.itemsize % 4 == 0):
        return None
    words = np.frombuffer(cloud.reshape(-1).view(np.uint8), np.uint32)
    words.flags.writeable = False  # so that there is one kind of array to compile for
    points, rows = np.empty((cloud.size, 3), np.uint32), np.empty(cloud.size, np.int64)
    count = _copy_measured(words[start // 4 :], cloud.itemsize // 4, points, rows)
    return points[:count].view(np.float32), rows[:count]


@kernel
def _copy_measured(words: np.ndarray, stride: int, points: np.ndarray, rows: np.ndarray) -> int:
    count, flat = np.uint64(0), points.reshape(-1)
    one, two, three = np.uint64(1), np.uint64(2), np.uint64(3)
    for row in range(len(rows)):
        at = np.uint64(row * stride)
        x, y, z = words[at], words[at + one], words[at + two]
        flat[three * count], flat[three * count + one], flat[three * count + two], rows[count] = x, y, z, row
        largest = max(x & MAGNITUDE, y & MAGNITUDE, z & MAGNITUDE)
        count += np.uint64((largest > 0) & (largest < EXPONENT))
    return int(count)
