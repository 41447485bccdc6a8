"""The quick way to a cloud's points, where x, y and z are float32 side by side, as most sensors have them."""

from functools import lru_cache
from typing import Any

import numpy as np

from smartpc.jit import kernel

EXPONENT, MAGNITUDE = 0x7F800000, 0x7FFFFFFF  # a float's bits; compiled arithmetic here assumes finite values


def packed_coordinates(cloud: np.ndarray, rows: np.ndarray | None) -> tuple[np.ndarray, np.ndarray] | None:
    """As `coordinates`, in one pass. None for any other layout."""
    if (start := _first_word(cloud.dtype)) is None or not cloud.flags.c_contiguous:
        return None
    words = np.frombuffer(cloud.reshape(-1).view(np.uint8), np.uint32)
    words.flags.writeable = False  # so that there is one kind of array to compile for
    kept = np.empty(cloud.size, np.int64) if rows is None else rows.astype(np.int64)
    points = np.empty((len(kept), 3), np.uint32)
    count = _copy_measured(words[start:], cloud.itemsize // 4, points, kept, rows is None)
    return points[:count].view(np.float32), kept[:count]


@lru_cache(maxsize=64)
def _first_word(point: np.dtype) -> int | None:
    fields: Any = point.fields or {}
    start = fields["x"][1] if "x" in fields else 0
    is_packed = all(fields.get(axis, ())[:2] == (np.float32, start + 4 * i) for i, axis in enumerate("xyz"))
    return start // 4 if is_packed and start % 4 == point.itemsize % 4 == 0 else None


@kernel
def _copy_measured(words: np.ndarray, stride: int, points: np.ndarray, rows: np.ndarray, is_all: bool) -> int:
    """Of all the points, or of those in `rows`. Either way, `rows` then begins with the ones copied."""
    count, flat = np.uint64(0), points.reshape(-1)
    one, two, three = np.uint64(1), np.uint64(2), np.uint64(3)
    for i in range(len(rows)):
        row = i if is_all else rows[i]
        at = np.uint64(row * stride)
        if not is_all and at >= np.uint64(len(words)):
            raise IndexError("a row is outside the cloud")
        z = words[at + two]
        if z & EXPONENT != EXPONENT:
            x, y = words[at], words[at + one]
            if x & EXPONENT != EXPONENT and y & EXPONENT != EXPONENT and (x | y | z) & MAGNITUDE:
                flat[three * count], flat[three * count + one], flat[three * count + two], rows[count] = x, y, z, row
                count += one
    return int(count)
