from argparse import Namespace

import numpy as np
import pytest

from smartpc.io.fields import make_cloud
from smartpc.settings import Settings
from smartpc_tools.replay.bags.reader import Bag
from smartpc_tools.replay.modes import choose_modes
from smartpc_tools.replay.sensor import choose_sensor
from smartpc_tools.replay.topics import choose_topic
from support.bags import SECOND, blob, cloud_record, write_ros2

AHEAD = blob(size=(1, 2, 1))
AROUND = np.concatenate([AHEAD, -AHEAD])


@pytest.mark.parametrize(
    ("cloud", "frame_id", "preset", "why"),
    [
        (make_cloud(AROUND), "left_optical", "depth_camera", "an optical one"),
        (make_cloud(AHEAD, ring=np.zeros(300, np.uint16)), "camera_init", "lidar", "'ring' field"),
        (make_cloud(np.resize(AROUND, (200 * 300, 3))).reshape(200, 300), "head", "depth_camera", "300 x 200"),
        (make_cloud(AROUND), "kinect", "depth_camera", "'kinect' in its name"),
        (make_cloud(AHEAD), "livox_frame", "lidar", "'livox' in its name"),
        (make_cloud(AHEAD), "head", "depth_camera", "to one side"),
        (make_cloud(AHEAD * 10), "head", "lidar", "over 8 m away"),
        (make_cloud(AROUND), "organized", "lidar", "all around"),
    ],
)
def test_the_kind_of_sensor_is_told_from_its_first_cloud_with_points(tmp_path, cloud, frame_id, preset, why):
    records = [cloud_record(each, SECOND, frame_id) for each in (make_cloud(AHEAD[:0]), cloud)]
    with Bag(write_ros2(tmp_path / "bag", records)) as bag:
        chosen, explanation = choose_sensor(Namespace(segment="auto", model=None), bag, choose_topic(bag), None, None)
    assert chosen == preset and why in explanation
    assert f"The model is {'street' if preset == 'lidar' else 'indoor'}" in explanation


@pytest.mark.parametrize(
    "modes",
    [
        ["stream:memory=1000"],
        ["none", "stream:memory=1000,strength=1"],
        ["bn:views=24,augmentation=flip", "none", "bn:views=2", "stream:memory=5"],
    ],
)
@pytest.mark.parametrize("comma", [",", ", "])
def test_a_list_of_modes_keeps_each_one_s_settings_together(modes, comma):
    assert choose_modes(Namespace(adaptation=comma.join(modes)), Settings()) == modes
