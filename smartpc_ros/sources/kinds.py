"""The message types that can be read, and what to do about those that can't."""

from typing import Any

CLOUD, CAMERA_INFO = "sensor_msgs/msg/PointCloud2", "sensor_msgs/msg/CameraInfo"
IMAGE, COMPRESSED_IMAGE = "sensor_msgs/msg/Image", "sensor_msgs/msg/CompressedImage"
LIVOX = "livox_ros_driver2/msg/CustomMsg", "livox_ros_driver/msg/CustomMsg", "livox_interfaces/msg/CustomMsg"
BOXES = "vision_msgs/msg/Detection2DArray"
SENSORS, OUTLINES = (CLOUD, IMAGE, COMPRESSED_IMAGE, *LIVOX), (IMAGE, BOXES)

REMEDIES = {
    "LaserScan": "A 2D scan shows no shapes, so use a depth camera or a 3D LiDAR",
    "PointCloud": "Convert it to a PointCloud2",
    "CompressedPointCloud2": "Decompress it with point_cloud_transport's republish",
    "VelodyneScan": "Run velodyne_transform_node, and use its velodyne_points",
    "PacketMsg": "Run ouster_ros's os_cloud node, and use its points",
    "DisparityImage": "Run stereo_image_proc's point_cloud_node, and use its points2",
}


def unreadable(topic: str, kind: str, readable: tuple[str, ...]) -> str:
    names = ", ".join(dict.fromkeys(each.rpartition("/")[2] for each in readable))
    remedy = REMEDIES.get(kind.rpartition("/")[2], f"Use a topic of one of these types: {names}")
    return f"{topic} carries {kind}, which can't be read. {remedy}"


def stamp_of(header: Any) -> int:
    return int(header.stamp.sec) * 10**9 + int(header.stamp.nanosec)
