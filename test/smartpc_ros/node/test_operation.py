"""QoS, overload, parameters, time and diagnostics, on a running node."""

import sys
from collections import Counter

import numpy as np
import pytest

from support.live import CONFIG, column, labelled, single

# isort: split
from diagnostic_msgs.msg import DiagnosticStatus
from rcl_interfaces.srv import DescribeParameters
from rclpy.qos import ReliabilityPolicy
from rclpy.serialization import serialize_message
from rosgraph_msgs.msg import Clock
from std_srvs.srv import Trigger

from smartpc.settings import Settings
from smartpc_pretrain.corruptions import corrupt
from smartpc_tools.driver.process import NodeProcess
from support.shapes import box, row

# A process of its own, because Fast DDS reads its profile once a process. The empty clouds reveal gaps.
BEST_EFFORT_CAMERA = """
import pathlib, sys, time, rclpy
from sensor_msgs.msg import PointCloud2
rclpy.init()
publisher = rclpy.create_node("camera").create_publisher(PointCloud2, "objects", rclpy.qos.qos_profile_sensor_data)
for cloud in [pathlib.Path(sys.argv[1]).read_bytes(), PointCloud2()] * 600:
    publisher.publish(cloud)
    time.sleep(0.15)
"""
PROFILE_VARIABLES = "FASTDDS_DEFAULT_PROFILES_FILE", "FASTRTPS_DEFAULT_PROFILES_FILE"


def seconds(records):
    return [record["stamp"]["sec"] for record in records]


def thirty_megabytes():
    label = np.zeros(1_875_000, np.uint32)
    label[-400:] = 1
    return single(np.tile(np.float32(box()), (4688, 1))[-len(label) :], label=label)


def large_best_effort_clouds(rig, folder):
    path = folder / "cloud.cdr"
    path.write_bytes(serialize_message(thirty_megabytes()))
    return NodeProcess([sys.executable, "-c", BEST_EFFORT_CAMERA, str(path)], rig.domain)


def test_reliable_and_best_effort_publishers_are_each_answered_once(rig):
    careless = rig.publisher(ReliabilityPolicy.BEST_EFFORT)
    rig.connect(careless, rig.labels)
    rig.wait(lambda: rig.clouds.get_subscription_count() == 2)
    for publisher in (careless, rig.clouds):
        for second in (1, 2, 0, 0, 0):
            publisher.publish(labelled(row(1), second))
        assert seconds(rig.settle(publisher)) == [1, 2, 0, 0, 0]
    rig.node.destroy_publisher(careless)
    rig.wait(lambda: rig.clouds.get_subscription_count() == 1)
    assert rig.settle() == []


def test_a_reliable_cloud_of_thirty_megabytes(rig):
    assert column(rig.ask(thirty_megabytes()), "segment_id") == [1]


def test_best_effort_clouds_of_thirty_megabytes_arrive_with_the_profile(rig, tmp_path, monkeypatch):
    for variable in PROFILE_VARIABLES:
        assert variable in (CONFIG / "fastdds.xml").read_text()
        monkeypatch.setenv(variable, str(CONFIG / "fastdds.xml"))
    with large_best_effort_clouds(rig, tmp_path):
        assert column(rig.next_record(rig.labels), "segment_id") == [1]


def test_clouds_that_dds_loses_are_counted_with_a_hint(rig, tmp_path):
    with large_best_effort_clouds(rig, tmp_path):
        status = rig.diagnosis(lambda status: "DDS is losing" in status["message"])
    rig.labels.clear()
    rig.connect(rig.clouds, rig.labels)
    assert int(status["lost"]) > 0
    assert all(word in status["message"] for word in ("fastdds.xml", *PROFILE_VARIABLES))


def test_overload_drops_the_oldest_frames_and_counts_them(rig):
    before = int(rig.diagnosis()["dropped"])
    rig.set(max_wait=0.0)
    objects = [box((1, index, 0), points=50) for index in range(100)]
    answered = seconds(rig.send(*[labelled(objects, second) for second in range(1, 61)]))
    assert answered == sorted(set(answered)) and answered[-1] == 60 and len(answered) < 60
    rig.diagnosis(lambda status: int(status["dropped"]) - before == 60 - len(answered))
    assert "Overloaded" in rig.child.log


def speck(second):
    """Too small to classify, so that thousands are quickly answered."""
    return single(box(points=5), second)


def counts(rig):
    """Once all that was sent before has been dealt with."""
    rig.settle()
    rig.diagnosis()
    status = rig.diagnosis()
    return Counter({name: int(status[name]) for name in ("answered", "dropped", "dropped_messages", "lost")})


def test_frames_of_three_hundred_messages_are_kept_or_dropped_whole_and_counted_once(rig):
    before = counts(rig)
    rig.set(max_wait=0.0)
    with rig.frozen():
        for message in [message for second in range(1, 7) for message in [speck(second)] * 300]:
            rig.clouds.publish(message)
    answered = Counter(seconds(rig.settle()))
    grown = counts(rig) - before
    assert set(answered.values()) == {300} and 6 in answered
    assert (grown["dropped"], grown["dropped_messages"]) == (6 - len(answered), 1800 - answered.total())


@pytest.mark.parametrize("count", [600, 2000])
def test_a_burst_from_a_deep_queue_is_all_answered(rig, count):
    rig.set(max_wait=0.1)
    assert len(rig.send(*[speck(1)] * count)) == count


@pytest.mark.parametrize("reliability", [ReliabilityPolicy.RELIABLE, ReliabilityPolicy.BEST_EFFORT])
def test_what_a_shallow_queue_loses_of_a_burst_is_counted(rig, reliability):
    publisher, message = rig.publisher(reliability, depth=10), speck(1)
    rig.connect(publisher, rig.labels)
    rig.wait(lambda: rig.clouds.get_subscription_count() == (1 if reliability == ReliabilityPolicy.RELIABLE else 2))
    before = counts(rig)
    with rig.frozen():
        for _ in range(2000):
            publisher.publish(message)
    answered = len(rig.settle())
    answered += len(rig.settle(publisher) + rig.settle())  # only a publisher's next message reveals a gap
    assert answered < 2000
    # Fast DDS empties the queue of a process that stands still for seconds, and only a reliable publisher sends again.
    assert answered or reliability == ReliabilityPolicy.BEST_EFFORT
    status = rig.diagnosis(lambda status: int(status["lost"]) - before["lost"] >= 2000 - answered)
    assert int(status["lost"]) - before["lost"] == 2000 - answered


def test_diagnostics_show_the_drift_and_reset_forgets_it(rig, modelnet_test):
    noisy = corrupt(
        modelnet_test.subset(np.random.default_rng(0).permutation(len(modelnet_test))[:120]).clouds, "uniform"
    )
    rig.send(*[labelled([cloud + np.array([3, 8 * number, 0])], 1) for number, cloud in enumerate(noisy)])
    rig.diagnosis(lambda status: float(status["drift"]) > 0)
    assert rig.call(Trigger, "reset").success
    rig.diagnosis(lambda status: float(status["drift"]) == 0)


def test_diagnostics_tell_how_it_is_going(rig):
    rig.set(max_latency=0.001)
    rig.ask(labelled(row(1)))
    status = rig.diagnosis(lambda status: status["up"])
    assert (status["device"], status["adaptation"], status["up"]) == ("cpu", "stream", "the z axis")

    heavy = labelled(row(50))
    status = rig.diagnosis(lambda status: status["level"] == DiagnosticStatus.ERROR or not rig.send(*[heavy] * 10))
    assert "more than max_latency" in status["message"]
    assert float(status["rate_hz"]) > 0 and float(status["latency_p99_ms"]) >= float(status["latency_p50_ms"]) > 5


def test_parameters_are_described_checked_and_live(rig):
    descriptors = rig.call(DescribeParameters, "describe_parameters", names=list(Settings.rules())).descriptors
    assert [each.description for each in descriptors] == [rule.description for rule in Settings.rules().values()]
    assert next(each for each in descriptors if each.name == "smoothing").floating_point_range[0].to_value == 0.99
    for name, value in {"smoothing": 1.5, "threshold": 7, "up": [0.0, 1.0], "id_field": 3, "model": "street"}.items():
        result = rig.try_to_set(**{name: value})
        assert not result.successful and name in result.reason

    assert column(rig.ask(labelled(row(1))), "label") != ["unknown"]
    rig.set(threshold=1, smoothing=0)
    assert column(rig.ask(labelled(row(1))), "label") == ["unknown"]


def test_sim_time_that_stands_still_or_loops(rig):
    clock = rig.node.create_publisher(Clock, "/clock", 10)
    rig.set(use_sim_time=True, input_timeout=0.1)
    try:
        rig.wait(clock.get_subscription_count)
        ids = []
        for second in (500, 501, 502, 500, 501):
            clock.publish(Clock(clock=labelled([], second).header.stamp))
            ids.append(column(rig.ask(labelled(row(2), second)), "id"))
        assert ids == [ids[0]] * 5
        status = rig.diagnosis(lambda status: "No input on /objects" in status["message"])
        assert status["level"] != DiagnosticStatus.OK
    finally:
        rig.set(use_sim_time=False)


@pytest.mark.parametrize("frame_id", ["/ros1_style", 'a "quoted" frame', "kamera_ü"])
def test_odd_frame_names_come_back_as_they_went(rig, frame_id):
    record = rig.ask(labelled(row(1), frame_id=frame_id))
    assert (record["frame_id"], len(record["objects"])) == (frame_id, 1)
