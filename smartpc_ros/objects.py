"""The cloud on `objects`, which the segmenter makes."""

import numpy as np

from smartpc.frame import WHOLENESS, Segments
from smartpc.io.fields import join_objects, with_fields
from smartpc_ros.sources.source import UP_FIELDS


def objects_cloud(objects: Segments) -> np.ndarray:
    cloud, sizes = join_objects(objects.clouds, objects.ids), [len(points) for points in objects.clouds]
    fields = {
        WHOLENESS: np.repeat(np.ones(len(sizes)) if objects.wholeness is None else objects.wholeness, sizes).astype(
            "f4"
        )
    }
    if objects.support_up is not None:
        fields |= {name: np.full(len(cloud), objects.support_up[i], "f4") for i, name in enumerate(UP_FIELDS)}
    return with_fields(cloud, fields)
