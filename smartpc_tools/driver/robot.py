"""A robot's end of the node's topics: it sends poses and raw depth, and hears labels and the map."""

import array
import json
from typing import Any

import numpy as np
from geometry_msgs.msg import TransformStamped
from scipy.spatial.transform import Rotation
from sensor_msgs.msg import CameraInfo, Image
from std_msgs.msg import String

from smartpc.simulation.room import COLUMNS, MOUNT, PINHOLE, ROWS
from smartpc_ros.node.cloud_node import header_of
from smartpc_ros.node.map_keeper import LATCHED
from smartpc_ros.sources.kinds import stamp_of
from smartpc_tools.driver.client import Client

CAMERA = "camera_optical_frame"


def image_message(pixels: np.ndarray, encoding: str, stamp: int) -> Image:
    height, width = pixels.shape
    data = array.array("B", pixels.tobytes())
    return Image(
        header=header_of(stamp, CAMERA), height=height, width=width, encoding=encoding, step=pixels[0].nbytes, data=data
    )


class Robot:
    """For a node with a `depth_camera` segmenter."""

    def __init__(self, client: Client) -> None:
        self._client, (fx, fy, cx, cy) = client, PINHOLE
        self._calibration = CameraInfo(height=ROWS, width=COLUMNS, k=[fx, 0.0, cx, 0.0, fy, cy, 0.0, 0.0, 1.0])
        self.depth = client.node.create_publisher(Image, "points", 10)
        self._info = client.node.create_publisher(CameraInfo, "camera_info", 10)
        self._poses = client.node.create_publisher(TransformStamped, "transforms", 10)
        self.labels = client.collect(String, "smartpc/labels")
        self._maps = client.collect(String, "smartpc/map", keep=1, qos=LATCHED)

    def connect(self) -> None:
        """After each start of the node."""
        self._maps.clear()
        self._client.wait(self._poses.get_subscription_count)
        self._client.connect(self.depth, self.labels, probe=Image())
        self.calibrate()

    def calibrate(self) -> None:
        self._client.wait(self._info.get_subscription_count)
        self._info.publish(self._calibration)
        self._send_pose("base_link", CAMERA, MOUNT, 0)
        self._client.pause(0.2)

    def look(self, pose: np.ndarray, image: Image) -> dict[str, Any]:
        """Returns the record on ~/labels."""
        self._send_pose("odom", "base_link", pose, stamp_of(image.header))
        self._client.pause(0.002)  # a robot's odometry is ahead of its camera too
        self.depth.publish(image)
        return self._client.next_record(self.labels)

    def map(self) -> list[dict[str, Any]]:
        """The objects on ~/map, as last published."""
        return json.loads(self._client.wait(lambda: self._maps)[-1].data)["objects"]

    def _send_pose(self, parent: str, child: str, pose: np.ndarray, stamp: int) -> None:
        message = TransformStamped(header=header_of(stamp, parent), child_frame_id=child)
        shift, turn = message.transform.translation, message.transform.rotation
        shift.x, shift.y, shift.z = pose[:3, 3].tolist()
        turn.x, turn.y, turn.z, turn.w = Rotation.from_matrix(pose[:3, :3]).as_quat().tolist()
        self._poses.publish(message)
