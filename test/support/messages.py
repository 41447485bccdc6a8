"""Records of a depth camera, an image segmenter and a Livox, serialised by rosbags."""

import io
import struct

import numpy as np
from PIL import Image
from rosbags.typesys import get_types_from_msg
from scipy.spatial.transform import Rotation

from smartpc.simulation.room import COLUMNS, MOUNT, PINHOLE, ROWS
from smartpc_ros.sources.kinds import BOXES, CAMERA_INFO, COMPRESSED_IMAGE, IMAGE, LIVOX
from smartpc_tools.replay.bags.records import Record, build, header, serialise, typestore
from support.bags import tf_record
from support.driving import CAMERA

LIVOX_POINT = LIVOX[0].replace("Msg", "Point")
LIVOX_TYPES = {
    LIVOX_POINT: "uint32 offset_time\nfloat32 x\nfloat32 y\nfloat32 z\nuint8 reflectivity\nuint8 tag\nuint8 line",
    LIVOX[
        0
    ]: "std_msgs/Header header\nuint64 timebase\nuint32 point_num\nuint8 lidar_id\nuint8[3] rsvd\nCustomPoint[] points",
}


def record(topic, kind, stamp, *values, frame_id=CAMERA, late=0):
    return Record(topic, kind, stamp + late, serialise(build(kind, header(stamp, frame_id), *values), kind))


def info_record(stamp, scale=1, topic="/depth/camera_info"):
    fx, fy, cx, cy = np.multiply(PINHOLE, scale) + np.array([0, 0, 1, 1]) * (scale - 1) / 2
    k, roi = (
        np.array([[fx, 0, cx], [0, fy, cy], [0, 0, 1]]),
        build("sensor_msgs/msg/RegionOfInterest", 0, 0, 0, 0, False),
    )
    matrices = np.zeros(5), k.ravel(), np.eye(3).ravel(), np.c_[k, np.zeros(3)].ravel()
    return record(topic, CAMERA_INFO, stamp, ROWS * scale, COLUMNS * scale, "plumb_bob", *matrices, 0, 0, roi)


def image_record(pixels, encoding, stamp, topic="/depth/image", padding=0, late=0):
    rows = np.pad(np.ascontiguousarray(pixels).reshape(len(pixels), -1).view(np.uint8), ((0, 0), (0, padding)))
    layout = *pixels.shape[:2], encoding, int(pixels.dtype.byteorder == ">"), rows.shape[1]
    return record(topic, IMAGE, stamp, *layout, rows.ravel(), late=late)


def compressed_record(millimetres, encoding, stamp, codec="png"):
    scale, offset, png = 100.0 * 101, 1 - 100.0 * 101 / 10, io.BytesIO()
    Image.fromarray(
        millimetres if encoding == "16UC1" else (scale / (millimetres / 1000) + offset).round().astype("u2")
    ).save(png, "png")
    data = np.frombuffer(struct.pack("<i2f", 0, scale, offset) + png.getvalue(), np.uint8)
    return record("/depth/image/compressedDepth", COMPRESSED_IMAGE, stamp, f"{encoding}; compressedDepth {codec}", data)


def boxes_record(boxes, stamp, late=0):
    def detection(left, top, right, bottom):
        center = build(
            "vision_msgs/msg/Pose2D", build("vision_msgs/msg/Point2D", (left + right) / 2, (top + bottom) / 2), 0.0
        )
        box = build("vision_msgs/msg/BoundingBox2D", center, right - left, bottom - top)
        return build("vision_msgs/msg/Detection2D", header(stamp, CAMERA), [], box, "")

    return record("/masks", BOXES, stamp, [detection(*map(float, box)) for box in boxes], late=late)


def livox_record(points, stamp, frame_id="livox_frame"):
    for store in (typestore(), typestore(True)):
        for name, definition in LIVOX_TYPES.items():
            store.register(get_types_from_msg(definition, name))
    rows = [build(LIVOX_POINT, 0, *point, 60, 0, 1) for point in points.tolist()]
    return record("/livox/lidar", LIVOX[0], stamp, stamp, len(rows), 0, np.zeros(3, "u1"), rows, frame_id=frame_id)


def pose_records(stamp, robot=(0, 0, 0)):
    turn = Rotation.from_matrix(MOUNT[:3, :3]).as_rotvec(degrees=True)
    return [tf_record("odom", "base_link", stamp, robot), tf_record("base_link", CAMERA, stamp, MOUNT[:3, 3], turn)]
