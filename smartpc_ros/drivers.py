"""What each sensor's own ROS 2 driver publishes when it is launched with its defaults."""

from typing import NamedTuple


class Driver(NamedTuple):
    segmenter: str
    topic: str


DRIVERS = {
    "realsense": Driver("depth_camera", "/camera/camera/depth/image_rect_raw"),
    "orbbec": Driver("depth_camera", "/camera/depth/image_raw"),
    "zed": Driver("depth_camera", "/zed/zed_node/depth/depth_registered"),
    "gazebo": Driver("depth_camera", "/rgbd_camera/points"),  # its depth image is in a frame that is not optical
    "velodyne": Driver("lidar", "/velodyne_points"),
    "ouster": Driver("lidar", "/ouster/points"),
    "livox": Driver("lidar", "/livox/lidar"),
}
