"""A PointCloud2 as a numpy view of its buffer."""

from functools import lru_cache
from typing import Any

import numpy as np

from smartpc.errors import InputError

MAX_POINTS = 10_000_000  # a 4K depth image has 8.3 million
MAX_FIELDS = 256

# PointField.datatype. The last three came with ROS 2 Kilted.
DATATYPES = {1: "i1", 2: "u1", 3: "i2", 4: "u2", 5: "i4", 6: "u4", 7: "f4", 8: "f8", 9: "i8", 10: "u8", 11: "b1"}


def decode(message: Any) -> np.ndarray:
    """A read-only structured array of shape (height, width), for a message of rclpy or rosbags. Nothing is copied."""
    height, width, point_step = int(message.height), int(message.width), int(message.point_step)
    if height * width == 0:
        return np.empty((0, 0), [(axis, "f4") for axis in "xyz"])
    if height * width > MAX_POINTS:
        raise InputError(f"the cloud has {height * width:,} points, over the limit of {MAX_POINTS:,}")

    data = np.frombuffer(message.data, np.uint8)
    row_size = width * point_step
    # Some drivers leave row_step at 0, or keep that of the cloud which they filtered.
    row_step = int(message.row_step) if height > 1 and message.row_step else row_size
    if row_step < row_size:
        raise InputError(f"row_step is {row_step} bytes, but a row of {width} points takes {row_size}")
    needed = (height - 1) * row_step + row_size
    if len(data) < needed:
        raise InputError(f"the cloud's buffer is too short: {len(data)} bytes, where {width} x {height} needs {needed}")

    cloud: np.ndarray = np.ndarray((height, width), _point_dtype(message), data, strides=(row_step, point_step))
    cloud.flags.writeable = False
    return cloud


def _point_dtype(message: Any) -> np.dtype:
    if len(message.fields) > MAX_FIELDS:
        raise InputError(f"the cloud has {len(message.fields)} fields, over the limit of {MAX_FIELDS}")
    fields = tuple((each.name, int(each.offset), each.datatype, int(each.count)) for each in message.fields)
    return _dtype_of(fields, int(message.point_step), ">" if message.is_bigendian else "<")


@lru_cache(maxsize=16)
def _dtype_of(fields: tuple[tuple[str, int, int, int], ...], point_step: int, byte_order: str) -> np.dtype:
    layout: dict[str, tuple[np.dtype, int]] = {}
    for name, offset, datatype, count in fields:
        if name in ("", "_") or name in layout:  # PCL names its padding "_"
            continue
        if datatype not in DATATYPES:
            raise InputError(f"field '{name}' has the unknown datatype {datatype}")
        dtype = np.dtype(byte_order + DATATYPES[datatype])
        if offset + dtype.itemsize * max(count, 1) > point_step:  # hand-made fields often leave the count at 0
            raise InputError(f"field '{name}' ends beyond the point_step of {point_step} bytes")
        layout[name] = np.dtype((dtype, count)) if count > 1 else dtype, offset

    missing = [axis for axis in "xyz" if axis not in map(str.lower, layout)]
    if missing:
        raise InputError(f"the cloud has no {', '.join(missing)}; its fields are: {', '.join(layout) or 'none'}")
    formats, offsets = zip(*layout.values(), strict=True)
    return np.dtype({"names": list(layout), "formats": formats, "offsets": offsets, "itemsize": point_step})
