"""Made-up input for the benchmark and the soak. Its sizes are realistic; its shapes are only boxes."""

import numpy as np

from smartpc.io.fields import join_objects, make_cloud

IMAGE_SHAPE = (480, 640)
NOISE, STRETCH = 0.002, 1.3  # the former in metres


def objects_in_a_row(count: int, points: int, seed: int = 0) -> list[np.ndarray]:
    rng = np.random.default_rng(seed)
    inside = rng.uniform(-1, 1, (count, points, 3))
    boxes = inside / np.abs(inside).max(axis=2, keepdims=True) * rng.uniform(0.1, 0.4, (count, 1, 3))
    boxes[..., 0] += 1 + np.arange(count)[:, None]
    return list(boxes.astype(np.float32))


def two_frames(count: int, points: int, is_still: bool) -> list[np.ndarray]:
    """Of the same objects, each frame with its own noise. They may also have changed, so that each is named afresh."""
    rng, objects = np.random.default_rng(0), objects_in_a_row(count, points)
    return [
        join_objects([rng.normal(cloud * (1, stretch, stretch), NOISE).astype("f4") for cloud in objects])
        for stretch in (1, 1 if is_still else STRETCH)
    ]


def depth_image(objects: list[np.ndarray]) -> np.ndarray:
    """An organised cloud of 20 bytes a point, with a `label` for each object in a column of its own."""
    points, label = np.ones((*IMAGE_SHAPE, 3), np.float32), np.zeros(IMAGE_SHAPE, np.uint32)
    width = IMAGE_SHAPE[1] // len(objects)
    for index, cloud in enumerate(objects):
        rows = min(len(cloud) // width, IMAGE_SHAPE[0])
        region = np.s_[:rows, index * width : (index + 1) * width]
        points[region], label[region] = cloud[: rows * width].reshape(rows, width, 3), index + 1
    colour = np.zeros(label.size, np.float32)
    return make_cloud(points.reshape(-1, 3), rgb=colour, label=label.ravel()).reshape(IMAGE_SHAPE)
