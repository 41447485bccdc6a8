"""Poses over /tf where its messages are installed, and over `transforms` everywhere."""

import numpy as np
import pytest

from support.live import column, labelled

# isort: split
from geometry_msgs.msg import TransformStamped
from rclpy.qos import DurabilityPolicy, QoSProfile
from scipy.spatial.transform import Rotation

from support.shapes import box, camera_pose, row, seen_from


def link(parent, child, pose, second):
    message = TransformStamped(child_frame_id=child)
    message.header.frame_id, message.header.stamp.sec = parent, second
    shift, turn = message.transform.translation, message.transform.rotation
    shift.x, shift.y, shift.z = pose[:3, 3].tolist()
    turn.x, turn.y, turn.z, turn.w = Rotation.from_matrix(pose[:3, :3]).as_quat().tolist()
    return message


def senders(rig, topic):
    """Of moving and of static transforms."""
    if topic == "transforms":
        publisher = rig.node.create_publisher(TransformStamped, topic, 100)
        rig.wait(publisher.get_subscription_count)
        return publisher.publish, publisher.publish
    kind = pytest.importorskip("tf2_msgs.msg", reason="needs tf2_msgs").TFMessage
    latched = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
    publishers = rig.node.create_publisher(kind, "/tf", 100), rig.node.create_publisher(kind, "/tf_static", latched)
    rig.wait(lambda: all(each.get_subscription_count() for each in publishers))
    return [lambda message, each=each: each.publish(kind(transforms=[message])) for each in publishers]


@pytest.mark.parametrize("topic", ["transforms", "/tf"])
def test_up_and_tracking_follow_tf_when_it_is_late_and_when_a_bag_loops(rig, topic):
    send_moving, send_static = senders(rig, topic)
    mount = camera_pose(pitch=35)
    send_static(link("base_link", "eye_optical_frame", mount, 0))

    def drive(second, step):
        base = np.eye(4)
        base[:3, :3], base[0, 3] = Rotation.from_euler("z", 30 * (-1) ** step, degrees=True).as_matrix(), -step
        send_moving(link("odom", "base_link", base, second))
        rig.pause(0.05)
        rig.state()  # two round trips through the executor, which has by then read the transform
        rig.state()
        return base @ mount

    def look(pose, second):
        record = rig.ask(labelled([seen_from(pose, cloud) for cloud in row(3)], second, "eye_optical_frame"))
        assert column(record, "center")[0] == pytest.approx(seen_from(pose, [1, 0, 0]), abs=0.03)
        assert column(record, "size")[0][2] == pytest.approx(0.5, abs=0.03)  # the height, so up is right
        return column(record, "id")

    def is_heard():
        drive(99, 0)
        return column(rig.ask(labelled([box((0, 0, 1))], 99, "eye_optical_frame")), "id") != [-1]

    rig.set(fixed_frame="odom")
    rig.wait(is_heard)
    rig.set(fixed_frame="")
    ids = look(drive(100, 0), 100)
    for step in (1, 2, 3):
        pose = drive(100 + step, step)
        assert look(pose, 100 + step) == ids
    assert look(pose, 104) == ids  # its transform never comes
    for step in (0, 1):
        assert look(drive(10 + step, step), 10 + step) == ids
    rig.diagnosis(lambda status: status["up"] == "tf, toward odom")
