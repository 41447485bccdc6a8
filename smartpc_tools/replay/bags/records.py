"""Serialised messages. Their types are built in, so a bag needs no definitions of its own."""

from dataclasses import dataclass
from functools import cache
from typing import Any

from rosbags.serde import SerdeError
from rosbags.typesys import Stores, get_types_from_msg, get_typestore
from rosbags.typesys.store import Typestore

from smartpc.errors import InputError
from smartpc.frame import Frame
from smartpc_ros.clouds import encode
from smartpc_ros.sources.kinds import BOXES, CLOUD, LIVOX
from smartpc_ros.sources.livox import LivoxScan

TRANSFORMS = "tf2_msgs/msg/TFMessage"
OLD_TRANSFORMS = "tf/msg/tfMessage"  # the same layout, from before tf2
VISION_MSGS = {
    "Point2D": "float64 x, float64 y",
    "Pose2D": "Point2D position, float64 theta",
    "BoundingBox2D": "Pose2D center, float64 size_x, float64 size_y",
    "ObjectHypothesis": "string class_id, float64 score",
    "ObjectHypothesisWithPose": "ObjectHypothesis hypothesis, geometry_msgs/PoseWithCovariance pose",
    "Detection2D": "std_msgs/Header header, ObjectHypothesisWithPose[] results, BoundingBox2D bbox, string id",
    "Detection2DArray": "std_msgs/Header header, Detection2D[] detections",
}


@dataclass(frozen=True)
class Record:
    topic: str
    msgtype: str
    time: int  # when it was recorded, in nanoseconds
    data: bytes
    is_ros1: bool = False

    def message(self) -> Any:
        if self.msgtype in LIVOX:
            return LivoxScan.of(self.data, self.is_ros1)
        if self.msgtype == BOXES and self.is_ros1:
            raise InputError(f"{self.topic} holds ROS 1's vision_msgs, which can't be read")
        store = typestore(self.is_ros1)
        try:
            return (store.deserialize_ros1 if self.is_ros1 else store.deserialize_cdr)(self.data, self.msgtype)
        except (SerdeError, ValueError) as error:
            raise InputError(f"a message on {self.topic} is damaged") from error

    def cdr(self) -> bytes:
        """As ROS 2 serialises it."""
        return serialise(self.message(), self.msgtype) if self.is_ros1 else self.data


@cache
def typestore(is_ros1: bool = False) -> Typestore:
    store = get_typestore(Stores.ROS1_NOETIC if is_ros1 else Stores.ROS2_JAZZY)
    if TRANSFORMS not in store.types:
        store.register(get_types_from_msg("geometry_msgs/TransformStamped[] transforms", TRANSFORMS))
    for name, fields in VISION_MSGS.items():
        store.register(get_types_from_msg(fields.replace(", ", "\n"), f"vision_msgs/msg/{name}"))
    return store


def serialise(message: Any, msgtype: str) -> bytes:
    return bytes(typestore().serialize_cdr(message, msgtype))


def serialise_cloud(frame: Frame) -> bytes:
    types = typestore().types[CLOUD], typestore().types["sensor_msgs/msg/PointField"]
    return serialise(encode(frame.cloud, header(frame.stamp, frame.frame_id), *types), CLOUD)


def build(msgtype: str, *values: Any) -> Any:
    return typestore().types[msgtype](*values)


def header(stamp: int, frame_id: str) -> Any:
    return build("std_msgs/msg/Header", build("builtin_interfaces/msg/Time", *divmod(stamp, 10**9)), frame_id)
