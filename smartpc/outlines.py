"""The objects that an image segmenter or a 2D detector has outlined, without the background that outlines catch."""

import math
from collections.abc import Sequence

import numpy as np

from smartpc.errors import InputError
from smartpc.frame import Frame, Segments
from smartpc.io.fields import coordinates, make_cloud
from smartpc.io.objects import MAX_OBJECTS, split_objects

EDGE = 1 / 160  # of the image's width: how far a mask may reach past its object
STEP, SLOPE = 0.015, 2.5  # an edge pixel's range may differ by this share, and by this many times its way to the middle
BEHIND = 1.1  # times the range of a pixel within that reach
INSIDE, LEAST_FIT = 0.7, 0.1  # of a cluster's pixels, in a box; and intersection over union of the two outlines
BESIDE = 0.5  # of an object's diagonal: a cluster that is within this of its range may be another part of it


def masked_objects(frame: Frame, mask: np.ndarray, background_ids: Sequence[int]) -> Segments:
    """Raises InputError."""
    mask = _fitted(mask, _image_shape(frame))
    pixels = np.flatnonzero((mask > 0) & ~np.isin(mask, background_ids))
    points, pixels = coordinates(frame.cloud, pixels)
    objects = split_objects(make_cloud(points, instance_id=mask.ravel()[pixels].astype(np.int64)))
    clouds, rows = [], []
    for cloud, own in zip(objects.clouds, objects.rows, strict=True):
        kept = _without_background(cloud, pixels[own], mask.shape[1])
        clouds.append(cloud[kept])
        rows.append(pixels[own][kept])
    return Segments(clouds, rows, objects.ids, frame.up, problems=objects.problems)


def boxed_objects(frame: Frame, boxes: np.ndarray, clusters: Segments) -> Segments:
    """Each box gets the cluster that fits it best, and the others beside that one which lie in the box."""
    width = _image_shape(frame)[1]
    if len(boxes) > MAX_OBJECTS:
        raise InputError(f"there are {len(boxes)} boxes, over the limit of {MAX_OBJECTS} objects a frame")
    inside, fits = np.zeros((2, len(clusters.rows), len(boxes)))
    for i, rows in enumerate(clusters.rows):
        pixels = np.column_stack(np.divmod(rows[:: 1 + len(rows) // 500], width)[::-1]) + 0.5
        inside[i] = ((pixels[:, None] >= boxes[:, :2]) & (pixels[:, None] <= boxes[:, 2:])).all(axis=2).mean(axis=0)
        fits[i] = _overlap(np.concatenate([pixels.min(axis=0), pixels.max(axis=0)]), boxes) * (inside[i] > 0.5)
    mains: dict[int, int] = {}
    for cluster, box in zip(*np.unravel_index(np.argsort(-fits, axis=None), fits.shape), strict=True):
        if fits[cluster, box] > LEAST_FIT and box not in mains and cluster not in mains.values():
            mains[int(box)] = int(cluster)
    clouds, all_rows = [], []
    for box, main in sorted(mains.items()):
        free = [int(i) for i in np.flatnonzero(inside[:, box] > INSIDE) if i not in mains.values()]
        is_short = fits[main, box] < INSIDE
        parts = [main] + [i for i in free if is_short and _is_part(clusters.clouds[i], clusters.clouds[main])]
        clouds.append(np.concatenate([clusters.clouds[i] for i in parts]))
        all_rows.append(np.concatenate([clusters.rows[i] for i in parts]))
    return Segments(clouds, all_rows, sorted(mains), clusters.support_up, False, clusters.problems, clusters.floor)


def _image_shape(frame: Frame) -> tuple[int, int]:
    if frame.cloud.ndim != 2 or min(frame.cloud.shape) < 2:
        raise InputError("masks and boxes need a depth image or an organised cloud, and this cloud has only one row")
    return frame.cloud.shape


def _fitted(mask: np.ndarray, shape: tuple[int, int]) -> np.ndarray:
    """A network often gives its masks at a size of its own."""
    if mask.shape == shape:
        return mask
    if not math.isclose(mask.shape[0] * shape[1], mask.shape[1] * shape[0], rel_tol=0.02):
        raise InputError(
            f"the mask is {mask.shape[1]} x {mask.shape[0]} and the depth {shape[1]} x {shape[0]}, so they don't show "
            "the same view; use depth that is aligned to the colour image"
        )
    return mask[np.ix_(*(((np.arange(n) + 0.5) * m / n).astype(int) for m, n in zip(mask.shape, shape, strict=True)))]


def _without_background(points: np.ndarray, pixels: np.ndarray, width: int) -> np.ndarray:
    """Marks the mask's middle, and the pixels at its edge whose range continues the middle's."""
    from scipy import ndimage  # slow to import, and most inputs have no masks

    down, across = (values - values.min() for values in np.divmod(pixels, width))
    ranges, image = np.linalg.norm(points, axis=1), np.zeros((down.max() + 1, across.max() + 1), np.float32)
    image[down, across] = ranges
    window = 2 * math.ceil(EDGE * width) + 1
    is_front = image < BEHIND * ndimage.minimum_filter(np.where(image, image, np.inf), window)  # not seen between legs
    middle = ndimage.minimum_filter(image > 0, window, mode="constant") & is_front
    if not middle.any():
        return is_front[down, across]
    nearest = ndimage.distance_transform_cdt(~middle, return_distances=False, return_indices=True)[:, down, across]
    way = np.hypot(nearest[0] - down, nearest[1] - across) / width  # about radians
    return is_front[down, across] & (np.abs(ranges - image[tuple(nearest)]) <= ranges * (STEP + SLOPE * way))


def _overlap(box: np.ndarray, boxes: np.ndarray) -> np.ndarray:
    shared = (np.minimum(box[2:], boxes[:, 2:]) - np.maximum(box[:2], boxes[:, :2])).clip(0).prod(axis=1)
    return shared / (np.prod(box[2:] - box[:2]) + (boxes[:, 2:] - boxes[:, :2]).prod(axis=1) - shared + 1e-9)


def _is_part(points: np.ndarray, main: np.ndarray) -> bool:
    apart = np.linalg.norm(points.mean(axis=0)) - np.linalg.norm(main.mean(axis=0))
    return bool(abs(apart) < BESIDE * np.linalg.norm(np.ptp(main, axis=0)))
