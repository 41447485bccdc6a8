"""What a source makes of a message or a file, and the objects found in it."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from smartpc.io.fields import column, find_field
from smartpc.io.objects import split_objects
from smartpc.preprocess.thinning import stacked
from smartpc.settings import Settings

WHOLENESS = "wholeness"  # the field in which the segmenter node passes it on
# A segmenter may repeat its support plane's normal in these fields: there it can't arrive late, and bags record it.
UP_FIELDS = ("up_x", "up_y", "up_z")
LEAST_TRUST = 0.4  # not zero, since the segmenter also doubts kinds of object that it never met
SMALLEST_IMAGE = 320 * 240
IMAGE_FILLED = 0.4  # a share of the pixels; a segmenter that keeps clouds organised blanks all but the object


@dataclass(frozen=True)
class Frame:
    cloud: np.ndarray  # structured, of any shape: x, y, z and whatever else the source had
    stamp: int = 0  # nanoseconds; 0 where the source has none
    frame_id: str = ""
    up: np.ndarray | None = None  # where the source itself knows it
    mask: np.ndarray | None = None  # an image of instance ids for an organised cloud; 0 is no object
    boxes: np.ndarray | None = None  # or (N, 4) boxes in its pixels: left, top, right, bottom
    is_partial: bool = False  # the sensor's next scan will fill its gaps


@dataclass(frozen=True)
class Segments:
    """The objects of one frame, before they are named."""

    clouds: list[np.ndarray]  # (N, 3), N >= 1, finite
    rows: list[np.ndarray]  # each point's flat index in the frame's cloud
    ids: list[int] | None  # None: the frame is one object, and its neighbours come in other frames
    support_up: np.ndarray | None = None  # the normal of the ground or table
    is_scene: bool = False  # a whole depth image, which nobody has segmented
    problems: list[str] = field(default_factory=list)  # what the user should put right
    floor: np.ndarray | None = None  # a point on it, where it was surely seen
    wholeness: np.ndarray | None = None  # each one's chance of being one whole object, where the segmenter tells

    @cached_property
    def stacked(self) -> tuple[np.ndarray, np.ndarray]:
        return stacked(self.clouds)

    @property
    def trust(self) -> np.ndarray | float:
        """What each one's scores are multiplied by: a fragment of one thing often looks like the whole of another."""
        return 1.0 if self.wholeness is None else LEAST_TRUST + (1 - LEAST_TRUST) * self.wholeness[:, None]


def split_frame(frame: Frame, settings: Settings) -> Segments:
    """For a frame that another program has segmented. Raises InputError."""
    objects = split_objects(frame.cloud, settings.id_field, settings.background_ids or None)
    is_scene = not (objects.id_field or settings.id_field) and _is_filled_image(frame.cloud, objects.clouds)
    ids = objects.ids if objects.id_field else None
    wholeness = _wholeness(frame.cloud, objects.rows)
    return Segments(objects.clouds, objects.rows, ids, frame.up, is_scene, objects.problems, wholeness=wholeness)


def support_up(cloud: np.ndarray) -> np.ndarray | None:
    if not cloud.size or not set(UP_FIELDS) <= set(cloud.dtype.names or ()):
        return None
    up = np.array([cloud[name].flat[0] for name in UP_FIELDS], float)
    return up if 0.5 < np.abs(up).max() < 2 else None


def _wholeness(cloud: np.ndarray, rows: list[np.ndarray]) -> np.ndarray | None:
    if not find_field(cloud, WHOLENESS):
        return None
    return np.nan_to_num(column(cloud, WHOLENESS)[[own[0] for own in rows]].astype(float), nan=1).clip(0, 1)


def _is_filled_image(cloud: np.ndarray, objects: list[np.ndarray]) -> bool:
    is_image = cloud.ndim == 2 and min(cloud.shape) > 1 and cloud.size >= SMALLEST_IMAGE
    return is_image and len(objects[0]) > IMAGE_FILLED * cloud.size
