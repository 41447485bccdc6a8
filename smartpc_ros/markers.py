"""A result, or the map, as a serialised visualization_msgs/MarkerArray.

The bytes are written directly, as building a message object for each sphere would take longer than classifying.

A result's markers are never deleted: each replaces its predecessor by id, or expires. So nothing flickers, and one
message's markers leave another's alone.
"""

import colorsys
import math
import struct
import zlib
from collections.abc import Sequence

import numpy as np

from smartpc.bands import BANDS, banded
from smartpc.mapping.storage import Snapshot
from smartpc.prediction import UNKNOWN
from smartpc.result import Detection, Result

CDR_LITTLE_ENDIAN = b"\0\1\0\0"
TRUE, FALSE, NO_ITEMS, NO_TEXT = b"\1\0\0\0", bytes(4), bytes(4), b"\1" + bytes(7)
NO_IMAGE = bytes(8) + NO_TEXT + NO_TEXT + NO_ITEMS
NO_COLOURS_OR_TEXTURE, NO_MESH = NO_ITEMS + NO_TEXT + NO_IMAGE + NO_ITEMS, NO_TEXT + NO_TEXT + NO_ITEMS + FALSE
SPHERE_LIST, TEXT_VIEW_FACING, DELETEALL = 7, 9, 3
POINT_SIZE = 24  # bytes
MAX_MAP_OBJECTS = 300
GREY = (0.65, 0.65, 0.65)
SPHERE_ALPHA = 0.55
SMALLEST_TEXT, LARGEST_TEXT = 0.025, 0.6  # metres
UNTRACKED_CELL = 0.1  # metres
FARTHEST = 1e9  # metres; RViz computes in float32, where a wild point's square overflows
FRAMES_SHOWN = 2.5  # markers outlast one missed frame of a slow sensor
Triple = Sequence[float]


class _Array:
    """Markers, in the order of Marker.msg. CDR starts a float64 at a multiple of 8 bytes."""

    def __init__(self, stamp: int, frame_id: str, lifetime: float) -> None:
        header = _time(stamp) + _string(frame_id)
        self._heads = {name: header + _string(name) for name in ("", "skeletons", "labels")}
        self._duration = _time(round(lifetime * 1e9)) + TRUE  # frame_locked, or RViz drops a stamp that is ahead of tf
        self._body, self._count = bytearray(4), 0

    def add(
        self, namespace: str, number: int, kind: int, look: bytes, points: bytes = b"", text: str = "", action: int = 0
    ) -> None:
        """`look` is from `_look`, and `points` are float64."""
        body, self._count = self._body, self._count + 1
        body += self._heads[namespace] + struct.pack("<I2i", number % 2**32, kind, action)
        body += bytes(len(body) % 8) + look + self._duration + struct.pack("<I", len(points) // POINT_SIZE)
        if points:
            body += bytes(len(body) % 8) + points
        body += NO_COLOURS_OR_TEXTURE + (_string(text) if text else NO_TEXT) + NO_MESH

    def __bytes__(self) -> bytes:
        return b"".join([CDR_LITTLE_ENDIAN, struct.pack("<I", self._count), memoryview(self._body)[4:]])


def serialise_markers(result: Result, classes: Sequence[str], lifetime: float) -> bytes:
    markers = _Array(result.stamp, result.frame_id, max(lifetime, FRAMES_SHOWN * result.period))
    up = None if result.up is None else result.up.tolist()
    for detection in result.detections:
        box, colour = detection.prediction, _colour(detection.label, classes)
        center, size = box.center.tolist(), box.size.tolist()
        if math.hypot(*center, *size) < FARTHEST:
            caption = UNKNOWN if detection.label == UNKNOWN else f"{detection.label}\n{detection.score:.0%}"
            _add_spheres(markers, detection.id, center, box.spheres, box.center, colour)
            _add_label(markers, _text_id(detection, result.frame_id), caption, center, size, up, colour)
    return bytes(markers)


def serialise_map_markers(snapshot: Snapshot) -> bytes:
    """Those seen last, which stay until the next array deletes them all."""
    markers = _Array(0, snapshot.frame_id or "map", 0)
    markers.add("", 0, 0, _look((0, 0, 0), (0, 0, 0), (0, 0, 0), 0), action=DELETEALL)
    for entry in sorted(snapshot.entries, key=lambda entry: entry.last_seen)[-MAX_MAP_OBJECTS:]:
        shape, colour, center = entry.shape, _colour(entry.label, snapshot.classes), entry.shape.center.tolist()
        _add_spheres(markers, entry.id, center, shape.spheres, np.zeros(3), colour)
        _add_label(markers, entry.id, f"{entry.label}\n#{entry.id}", center, shape.size.tolist(), (0, 0, 1), colour)
    return bytes(markers)


def _colour(label: str, classes: Sequence[str]) -> Triple:
    """Golden-ratio steps keep the hues of neighbouring classes apart."""
    is_named = label != UNKNOWN and label in classes
    return colorsys.hsv_to_rgb(classes.index(label) * 0.618034 % 1, 0.65, 1.0) if is_named else GREY


def _add_spheres(
    markers: _Array, number: int, center: Triple, spheres: np.ndarray, origin: np.ndarray, colour: Triple
) -> None:
    """A list for each band of radii, since RViz is slow with a marker for each sphere.

    An empty one is sent too, to replace what its band held in the last frame.
    """
    for band, (radius, points) in enumerate(banded(spheres, origin) if len(spheres) else ()):
        look = _look(center, [2 * radius] * 3, colour, SPHERE_ALPHA)
        markers.add("skeletons", number * BANDS + band, SPHERE_LIST, look, points.astype("<f8", copy=False).tobytes())


def _add_label(
    markers: _Array, number: int, text: str, center: Triple, size: Triple, up: Triple | None, colour: Triple
) -> None:
    length, _, tallness = size
    height = min(max(0.12 * max(length, tallness), SMALLEST_TEXT), LARGEST_TEXT)
    rise = (
        tallness / 2 + min(length / 5, 1) + 1.3 * height
    )  # seen from above, an object's far edge rises behind its top
    position = center if up is None else [value + rise * share for value, share in zip(center, up, strict=True)]
    scale = height / 2, 0, height  # x is the width of a space, which rviz2 would otherwise make over a metre
    markers.add("labels", number, TEXT_VIEW_FACING, _look(position, scale, colour, 1), text=text)


def _look(position: Triple, scale: Triple, colour: Triple, alpha: float) -> bytes:
    return struct.pack("<10d4f", *position, 0, 0, 0, 1, *scale, *colour, alpha)


def _text_id(detection: Detection, frame_id: str) -> int:
    """An untracked object goes by its place, as the next message may give its id to a neighbour."""
    if detection.id >= 0:
        return detection.id
    cell = np.floor(detection.prediction.center / UNTRACKED_CELL)
    return -1 - zlib.crc32(frame_id.encode() + cell.tobytes()) // 2


def _time(nanoseconds: int) -> bytes:
    sec, nanosec = divmod(nanoseconds, 10**9)
    return struct.pack("<2I", sec % 2**32, nanosec)


def _string(text: str) -> bytes:
    encoded = text.encode() + b"\0"
    return struct.pack("<I", len(encoded)) + encoded + bytes(-len(encoded) % 4)
