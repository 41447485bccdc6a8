import pytest

from smartpc_ros.view_frame import view_frame
from support.bags import tf_record, tree_of

OPTICAL = "front_camera_depth_optical_frame"
REALSENSE = [("front_camera_link", "front_camera_depth_frame"), ("front_camera_depth_frame", OPTICAL)]


@pytest.mark.parametrize(
    ("links", "fixed_frame", "chosen"),
    [
        ([], "", OPTICAL),
        (REALSENSE, "", "front_camera_link"),
        ([*REALSENSE, ("odom", "base_link")], "odom", "front_camera_link"),
        ([*REALSENSE, ("base_link", "front_camera_link")], "", "base_link"),
        ([*REALSENSE, ("tripod", "front_camera_link")], "tripod", "tripod"),
    ],
)
def test_the_frame_for_rviz_is_one_that_tf_joins_to_the_clouds(links, fixed_frame, chosen):
    transforms = tree_of(tf_record(parent, child, 0, topic="/tf_static") for parent, child in links)
    assert view_frame(f"/{OPTICAL}", fixed_frame, transforms.lookup) == chosen
