"""Transform messages into the tree of frames."""

from typing import Any

from smartpc.transforms import Transforms
from smartpc_ros.sources.kinds import stamp_of


def add_transform(transforms: Transforms, stamped: Any, is_static: bool) -> None:
    t, q = stamped.transform.translation, stamped.transform.rotation
    frames = stamped.header.frame_id.lstrip("/"), stamped.child_frame_id.lstrip("/")
    transforms.add(*frames, stamp_of(stamped.header), (t.x, t.y, t.z, q.x, q.y, q.z, q.w), is_static)
