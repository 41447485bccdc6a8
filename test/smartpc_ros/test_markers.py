from dataclasses import replace

import numpy as np
import pytest
from rosbags.typesys import Stores, get_typestore

from smartpc.prediction import Prediction
from smartpc.result import Detection, Result
from smartpc.upright import Orientation
from smartpc_ros.markers import serialise_markers
from support.shapes import box

serialization = pytest.importorskip("rclpy.serialization", reason="needs ROS 2")
from visualization_msgs.msg import Marker, MarkerArray  # noqa: E402

CLASSES = ["mug", "chaise longue", "café"]


def detection(track_id, label, spheres, center=(1, 0, 0)):
    prediction = Prediction.unusable(box(center), len(CLASSES), "")
    prediction.spheres = np.random.default_rng(spheres).uniform(0.1, 1, (spheres, 4))
    return Detection(track_id, None, label, 0.876, prediction.scores, prediction, box(), np.arange(400))


DETECTIONS = [
    detection(0, "mug", 3),
    detection(-1, "unknown", 0),
    detection(2**31 + 7, "café", 5),
    detection(1, "chaise longue", 2),
]


def markers_of(result):
    return serialization.deserialize_message(serialise_markers(result, CLASSES, 0.5), MarkerArray).markers


def drawn_spheres(markers):
    """x, y, z and radius, in the order of x."""
    origins = [(m, m.pose.position) for m in markers]
    rows = [[o.x + p.x, o.y + p.y, o.z + p.z, m.scale.x / 2] for m, o in origins for p in m.points]
    return np.array(sorted(rows))


@pytest.mark.parametrize("frame_id", ["x" * length for length in range(9)] + ["kamera_ü"])
def test_ros_reads_the_bytes_at_every_alignment(frame_id):
    markers = markers_of(
        Result(3 * 10**9 + 4, frame_id, DETECTIONS, orientation=Orientation(np.eye(3)[2], "", np.eye(4)))
    )
    lists, texts = ([m for m in markers if m.ns == name] for name in ("skeletons", "labels"))
    expected = np.array(sorted(np.concatenate([each.prediction.spheres for each in DETECTIONS]).tolist()))
    assert drawn_spheres(lists)[:, :3] == pytest.approx(expected[:, :3])
    assert all(m.type == Marker.SPHERE_LIST and m.scale.x == m.scale.y == m.scale.z and m.color.a < 1 for m in lists)
    assert [m.text for m in texts] == ["mug\n88%", "unknown", "café\n88%", "chaise longue\n88%"]
    assert all(m.type == Marker.TEXT_VIEW_FACING and m.pose.position.z > 0.25 for m in texts)
    assert len({(m.color.r, m.color.g, m.color.b) for m in markers}) == 4
    assert len({(m.ns, m.id) for m in markers}) == len(markers)
    for marker in markers:
        header = marker.header
        assert marker.frame_locked
        assert (header.frame_id, header.stamp.sec, header.stamp.nanosec) == (frame_id, 3, 4)
        assert (marker.action, marker.pose.orientation.w, marker.lifetime.nanosec) == (Marker.ADD, 1, 5 * 10**8)


def test_a_skeleton_is_a_few_lists_and_each_radius_is_close():
    mug = detection(0, "mug", 128)
    markers, spheres = markers_of(Result(0, "map", [mug])), np.array(sorted(mug.prediction.spheres.tolist()))
    assert len(markers) == 5
    assert drawn_spheres(markers) == pytest.approx(spheres, abs=np.ptp(spheres[:, 3]) / 8 + 1e-9)


def test_no_list_is_left_over_when_the_radii_change():
    varied, alike = detection(0, "mug", 128), detection(0, "mug", 3)
    alike.prediction.spheres[:, 3] = 0.2
    shown = {(m.ns, m.id): m for each in (varied, alike) for m in markers_of(Result(0, "map", [each]))}
    assert drawn_spheres(shown.values()) == pytest.approx(np.array(sorted(alike.prediction.spheres.tolist())))
    assert all(marker.scale.x > 0 for marker in shown.values())


def test_markers_outlast_a_slow_sensors_period():
    result = Result(0, "map", DETECTIONS)
    assert {marker.lifetime.sec for marker in markers_of(replace(result, period=2.0))} == {5}


def test_an_empty_result_erases_nothing():
    assert markers_of(Result(0, "map")) == []


@pytest.mark.parametrize("distribution", [Stores.ROS2_HUMBLE, Stores.ROS2_JAZZY, Stores.LATEST])
def test_other_distributions_read_the_same_bytes(distribution):
    data = serialise_markers(Result(0, "map", DETECTIONS), CLASSES, 0.5)
    markers = get_typestore(distribution).deserialize_cdr(data, "visualization_msgs/msg/MarkerArray").markers
    ours = markers_of(Result(0, "map", DETECTIONS))
    assert [(m.id, m.text, m.frame_locked) for m in markers] == [(m.id, m.text, True) for m in ours]
    assert drawn_spheres(markers).tolist() == drawn_spheres(ours).tolist()


def test_unusable_objects_in_separate_messages_do_not_replace_each_other():
    sightings = [("left", 1.05), ("left", 2.05), ("right", 1.05), ("left", 1.06)]
    results = [Result(0, camera, [detection(-1, "unknown", 0, (x, 0.05, 0.05))]) for camera, x in sightings]
    ids = [markers_of(result)[0].id for result in results]
    assert len(set(ids)) == 3 and ids[0] == ids[-1]


def test_what_would_overflow_in_rviz_is_left_out():
    assert markers_of(Result(0, "map", [detection(-1, "unknown", 0, (1e36, 0, 0))])) == []
