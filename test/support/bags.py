"""Small bags, and the `smartpc` command run on them."""

import json
from dataclasses import dataclass

import numpy as np
from rosbags import rosbag1, rosbag2
from scipy.spatial.transform import Rotation

from smartpc.io.fields import join_objects
from smartpc.transforms import Transforms
from smartpc_ros.clouds import encode
from smartpc_ros.sources.kinds import CLOUD
from smartpc_ros.sources.poses import add_transform
from smartpc_tools.cli import main
from smartpc_tools.replay.bags.records import TRANSFORMS, Record, build, header, serialise, typestore

SECOND = 10**9


def blob(place=0.0, size=(0.2, 0.3, 0.6), points=300, seed=0):
    inside = np.random.default_rng(seed).uniform(-1, 1, (points, 3))
    surface = inside / np.abs(inside).max(axis=1, keepdims=True) * size / 2
    return (surface + np.array([2, 3 * place, 0])).astype(np.float32)


def as_message(cloud, stamp=0, frame_id="base_link"):
    types = typestore().types
    return encode(cloud, header(stamp, frame_id), types[CLOUD], types["sensor_msgs/msg/PointField"])


def cloud_record(cloud, stamp, frame_id="base_link", topic="/objects"):
    return Record(topic, CLOUD, stamp, serialise(as_message(cloud, stamp, frame_id), CLOUD))


def two_objects(frames=5, start=SECOND, topic="/objects"):
    """Objects 4 and 7, at 10 Hz."""
    clouds = (join_objects([blob(0, seed=i), blob(1, (0.5, 0.5, 0.2), seed=i)], [4, 7]) for i in range(frames))
    return [cloud_record(cloud, start + i * SECOND // 10, topic=topic) for i, cloud in enumerate(clouds)]


def tf_record(parent, child, stamp, shift=(0, 0, 0), turn=(0, 0, 0), topic="/tf"):
    """`turn` is a rotation vector, in degrees."""
    rotation = build("geometry_msgs/msg/Quaternion", *Rotation.from_rotvec(turn, degrees=True).as_quat())
    transform = build("geometry_msgs/msg/Transform", build("geometry_msgs/msg/Vector3", *shift), rotation)
    stamped = build("geometry_msgs/msg/TransformStamped", header(stamp, parent), child, transform)
    return Record(topic, TRANSFORMS, stamp, serialise(build(TRANSFORMS, [stamped]), TRANSFORMS))


def tree_of(records):
    transforms = Transforms()
    for record in records:
        for stamped in record.message().transforms:
            add_transform(transforms, stamped, record.topic == "/tf_static")
    return transforms


def write_ros2(path, records, storage="MCAP", compression="NONE"):
    writer = rosbag2.Writer(path, version=8, storage_plugin=rosbag2.StoragePlugin[storage])
    writer.set_compression(rosbag2.CompressionMode[compression], rosbag2.CompressionFormat.ZSTD)
    return _write(writer, records, typestore(), lambda record: record.data)


def write_ros1(path, records, compression=None):
    writer = rosbag1.Writer(path)
    if compression:
        writer.set_compression(rosbag1.Writer.CompressionFormat[compression])
    return _write(writer, records, typestore(True), lambda record: typestore().cdr_to_ros1(record.data, record.msgtype))


def _write(writer, records, store, data_of):
    with writer:
        kinds = {record.topic: record.msgtype for record in records}
        connections = {topic: writer.add_connection(topic, kind, typestore=store) for topic, kind in kinds.items()}
        for record in records:
            writer.write(connections[record.topic], record.time, data_of(record))
    return writer.path


@dataclass
class Outcome:
    status: int
    out: str
    err: str

    @property
    def records(self):
        return [json.loads(line) for line in self.out.splitlines()]

    def row(self, name):
        """The cells after `name` in a printed table."""
        return next(line[len(name) :].split() for line in self.out.splitlines() if line.startswith(f"{name}  "))


def smartpc(capfd, *arguments):
    capfd.readouterr()
    status = main([str(argument) for argument in arguments])
    return Outcome(status, *capfd.readouterr())
