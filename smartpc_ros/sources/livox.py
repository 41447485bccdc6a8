"""Livox's CustomMsg, from its bytes: making a Python object of each point would take longer than naming the scan."""

import struct
from dataclasses import dataclass
from types import SimpleNamespace

import numpy as np

from smartpc.errors import InputError
from smartpc_ros.clouds.decoder import MAX_POINTS

POINT = np.dtype({"names": ["x", "y", "z", "intensity"], "formats": ["<f4"] * 3 + ["u1"], "offsets": [4, 8, 12, 16]})
POINT_BYTES = 19  # CDR pads all but the last to 20


@dataclass(frozen=True)
class LivoxScan:
    header: SimpleNamespace
    data: bytes
    cloud: np.ndarray

    @classmethod
    def of(cls, data: bytes, is_ros1: bool = False) -> "LivoxScan":
        """Raises InputError."""
        try:  # the first four bytes are CDR's own, or ROS 1's sequence number
            sec, nanosec, length = struct.unpack_from("<iII", data, 4)
            frame_id = bytes(data[16 : 16 + length]).rstrip(b"\0").decode()
            start = 16 + length + (0 if is_ros1 else -(12 + length) % 8) + 16  # past timebase, point_num and the ids
            (count,), step = struct.unpack_from("<I", data, start), POINT_BYTES + (not is_ros1)
            if count > MAX_POINTS:
                raise ValueError(f"{count:,} points")
            cloud: np.ndarray = np.ndarray(count, POINT, data, start + 4, (step,))
        except (struct.error, ValueError, TypeError) as error:
            raise InputError(f"the Livox scan is damaged ({error})") from error
        return cls(SimpleNamespace(stamp=SimpleNamespace(sec=sec, nanosec=nanosec), frame_id=frame_id), data, cloud)
