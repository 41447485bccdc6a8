import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from smartpc.transforms import Transforms, quaternion_of
from support.bags import SECOND, tf_record, tree_of

HISTORY = [
    tf_record("base_link", "/camera", 0, (0, 0, 1), (0, 30, 0), "/tf_static"),
    tf_record("odom", "base_link", 20 * SECOND, (0, 0, 0), (0, 0, 170)),
    tf_record("odom", "base_link", 21 * SECOND, (2, 0, 0), (0, 0, -170)),
    tf_record("odom", "dock", 20 * SECOND, (5, 0, 0)),
    tf_record("odom", "dock", 22 * SECOND, (5, 4, 0)),
]


def test_interpolates_the_short_way_round_along_a_chain():
    pose = tree_of(HISTORY).lookup("odom", "camera", 20 * SECOND + SECOND // 2)
    assert pose @ [1, 0, 0, 1] == pytest.approx([1 - np.sqrt(0.75), 0, 0.5, 1])


def test_the_latest_is_the_latest_that_every_link_knows():
    assert tree_of(HISTORY).lookup("dock", "base_link", 0)[:3, 3] == pytest.approx([-3, -2, 0])


def test_nothing_is_extrapolated_or_made_up():
    assert tree_of(HISTORY).lookup("odom", "camera", 22 * SECOND) is None
    assert tree_of(HISTORY).lookup("map", "camera", 0) is None
    assert tree_of(HISTORY).lookup("base_link", "camera", 99 * SECOND) is not None


def test_time_may_go_back_and_frames_may_form_a_loop():
    transforms = tree_of(
        [*HISTORY, tf_record("odom", "base_link", SECOND, (7, 0, 0)), tf_record("camera", "odom", SECOND)]
    )
    assert transforms.lookup("odom", "base_link", 0)[0, 3] == pytest.approx(7)
    assert transforms.lookup("map", "camera", 0) is None


def test_a_quaternion_that_is_nearly_of_unit_length_turns_as_in_scipy():
    quaternion, transforms = 1.003 * Rotation.from_rotvec([0.3, -1.1, 2.0]).as_quat(), Transforms()
    transforms.add("odom", "camera", 0, (1, 2, 3, *quaternion), is_static=True)
    expected = np.column_stack([Rotation.from_quat(quaternion).as_matrix(), (1, 2, 3)])
    assert transforms.lookup("odom", "camera", 0)[:3] == pytest.approx(expected)


def test_a_rotation_s_quaternion_gives_it_back_even_at_half_a_turn():
    turns = np.vstack([np.random.default_rng(0).normal(0, 2, (50, 3)), np.pi * np.eye(3), np.zeros(3)])
    for matrix in Rotation.from_rotvec(turns).as_matrix():
        quaternion = quaternion_of(matrix)
        assert np.linalg.norm(quaternion) == pytest.approx(1)
        assert Rotation.from_quat(quaternion).as_matrix() == pytest.approx(matrix)
