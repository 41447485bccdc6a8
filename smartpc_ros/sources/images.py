"""Depth images, masks and boxes as arrays."""

import io
import struct
from typing import Any

import numpy as np

from smartpc.errors import InputError
from smartpc.io.depth import Pinhole
from smartpc_ros.clouds.decoder import MAX_POINTS

DEPTHS = {"16UC1": "u2", "mono16": "u2", "32FC1": "f4"}
MASKS = DEPTHS | {"mono8": "u1", "8UC1": "u1", "16SC1": "i2", "32SC1": "i4"} | dict.fromkeys(("rgb8", "bgr8"), "3u1")
QUANTISATION = struct.Struct("<4x2f")  # what compressedDepth puts before its PNG


def is_depth(message: Any) -> bool:
    return "compressedDepth" in message.format if hasattr(message, "format") else message.encoding in DEPTHS


def read_depth(message: Any) -> np.ndarray:
    """From an Image or a CompressedImage. Raises InputError."""
    form = getattr(message, "format", None) or message.encoding
    if not is_depth(message):
        raise InputError(f"the image is {form}, not depth; use a depth topic: {', '.join(DEPTHS)} or compressedDepth")
    if not hasattr(message, "format"):
        return _pixels(message, DEPTHS[form])
    if "rvl" in form:
        raise InputError("the depth is compressed as rvl; set its publisher's compressedDepth.format to png")
    from PIL import Image

    try:
        scale, offset = QUANTISATION.unpack_from(message.data)
        with Image.open(io.BytesIO(bytes(message.data[QUANTISATION.size :])), formats=["PNG"]) as image:
            _check_size(*image.size)
            depth = np.asarray(image).astype(np.uint16).reshape(image.size[::-1])
    except (OSError, ValueError, SyntaxError, struct.error, Image.DecompressionBombError) as error:
        raise InputError(f"the compressed depth image is damaged ({error})") from error
    return np.where(depth, scale / (depth - np.float32(offset) + 1e-9), np.nan) if form.startswith("32") else depth


def read_pinhole(info: Any, shape: tuple[int, ...]) -> Pinhole:
    """For a rectified image of that shape, which may be binned, or cut to the CameraInfo's region of interest."""
    projection, raw = (np.ravel(getattr(info, name if hasattr(info, name) else name.upper())) for name in "pk")
    fx, fy, cx, cy = (projection[[0, 5, 2, 6]] if projection[0] else raw[[0, 4, 2, 5]]).tolist()
    width, height = info.roi.width or info.width or shape[1], info.roi.height or info.height or shape[0]
    across, down = shape[1] / width, shape[0] / height
    if abs(across - down) > 0.02 * down:
        raise InputError(f"the CameraInfo is for {width} x {height}, and the depth image is {shape[1]} x {shape[0]}")
    return (
        fx * across,
        fy * down,
        (cx - info.roi.x_offset + 0.5) * across - 0.5,
        (cy - info.roi.y_offset + 0.5) * down - 0.5,
    )


def read_mask(message: Any) -> np.ndarray:
    if message.encoding not in MASKS:
        raise InputError(f"the mask is {message.encoding}, not one of {', '.join(MASKS)}")
    pixels = _pixels(message, MASKS[message.encoding])
    return pixels @ np.array([65536, 256, 1], np.int32) if pixels.ndim == 3 else np.nan_to_num(pixels)


def read_boxes(message: Any) -> np.ndarray:
    boxes = [each.bbox for each in message.detections]
    x, y, width, height = np.reshape(
        [(b.center.position.x, b.center.position.y, b.size_x, b.size_y) for b in boxes], (-1, 4)
    ).T
    return np.nan_to_num(np.column_stack([x - width / 2, y - height / 2, x + width / 2, y + height / 2])).clip(0, 1e6)


def _pixels(message: Any, kind: str) -> np.ndarray:
    _check_size(message.width, message.height)
    dtype, data = np.dtype(kind).newbyteorder(">" if message.is_bigendian else "<"), np.frombuffer(message.data, "u1")
    row = message.width * dtype.itemsize
    if (step := message.step or row) < row or len(data) < (message.height - 1) * step + row:
        raise InputError(
            f"the image's {len(data)} bytes in rows of {step} don't hold {message.width} x {message.height}"
        )
    return np.ndarray((message.height, message.width), dtype, data, strides=(step, dtype.itemsize))


def _check_size(width: int, height: int) -> None:
    if not 0 < width * height <= MAX_POINTS:
        raise InputError(f"the image is {width} x {height}; it must have from 1 to {MAX_POINTS:,} pixels")
