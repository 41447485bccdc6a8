"""A test's side of a real node, over real DDS. Importing it skips the test module where there is no ROS."""

import contextlib
import json
import signal
from pathlib import Path

import pytest

pytest.importorskip("rclpy", reason="needs ROS 2")

from diagnostic_msgs.msg import DiagnosticArray
from lifecycle_msgs.srv import ChangeState, GetState
from rcl_interfaces.srv import SetParametersAtomically
from rclpy.parameter import Parameter
from rclpy.qos import QoSProfile, ReliabilityPolicy
from sensor_msgs.msg import PointCloud2
from std_msgs.msg import String

from smartpc.io.fields import join_objects, make_cloud
from smartpc_tools.driver.client import Client, cloud_message
from support.shapes import SECOND

CONFIG = Path(__file__).parents[2] / "config"


def labelled(objects, second=1, frame_id="lidar"):
    return cloud_message(join_objects(objects), round(second * SECOND), frame_id)


def single(points, second=1, frame_id="lidar", **fields):
    return cloud_message(make_cloud(points, **fields), round(second * SECOND), frame_id)


def column(record, key):
    return [each[key] for each in record["objects"]]


class Rig(Client):
    def __init__(self, topic="objects", name="/smartpc"):
        super().__init__()
        self.name, self.topic = name, topic
        self.clouds = self.publisher()
        self.labels = self.collect(String, f"{name}/labels")
        self._diagnostics = self.collect(DiagnosticArray, "/diagnostics")
        self._services, self._sent = {}, 0

    def publisher(self, reliability=ReliabilityPolicy.RELIABLE, depth=5000):
        return self.node.create_publisher(PointCloud2, self.topic, QoSProfile(depth=depth, reliability=reliability))

    def settle(self, publisher=None):
        """The records up to the answer to a new empty cloud, so that a missing or a second answer shows."""
        self._sent += 1
        (publisher or self.clouds).publish(labelled([], self._sent, "end"))
        last = {"stamp": {"sec": self._sent, "nanosec": 0}, "frame_id": "end", "objects": []}
        self.wait(lambda: self.labels and json.loads(self.labels[-1].data) == last)
        records = [json.loads(message.data) for message in self.labels]
        self.labels.clear()
        return [record for record in records if record["frame_id"] not in ("", "end")]

    def send(self, *messages):
        for message in messages:
            self.clouds.publish(message)
        return self.settle()

    @contextlib.contextmanager
    def frozen(self):
        """The node stands still meanwhile, as on a machine that is busy with something else."""
        self.child.process.send_signal(signal.SIGSTOP)
        try:
            yield
        finally:
            self.child.process.send_signal(signal.SIGCONT)

    def ask(self, message):
        (record,) = self.send(message)
        return record

    def call(self, kind, service, node=None, **request):
        path = f"{node or self.name}/{service}"
        if path not in self._services:
            self._services[path] = self.node.create_client(kind, path)
            self._wait_until_known_to(node or self.name)
        self.wait(self._services[path].service_is_ready)
        future = self._services[path].call_async(kind.Request(**request))
        self.wait(future.done)
        return future.result()

    def _wait_until_known_to(self, node):
        """DDS drops the reply to a client that the server has yet to discover. It discovers them in their order."""
        probe = self.node.create_client(GetState, f"{node}/get_state")

        def is_answered():
            future = probe.call_async(GetState.Request())
            with contextlib.suppress(TimeoutError):
                self.wait(future.done, 0.5)
            return future.done()

        self.wait(probe.service_is_ready)
        self.wait(is_answered)
        self.node.destroy_client(probe)

    def try_to_set(self, node=None, **values):
        parameters = [Parameter(name, value=value).to_parameter_msg() for name, value in values.items()]
        return self.call(SetParametersAtomically, "set_parameters_atomically", node, parameters=parameters).result

    def set(self, node=None, **values):
        result = self.try_to_set(node, **values)
        assert result.successful, result.reason

    def change_state(self, label):
        transition = ChangeState.Request().transition
        transition.label = label
        return self.call(ChangeState, "change_state", transition=transition).success

    def state(self):
        return self.call(GetState, "get_state").current_state.label

    def diagnosis(self, condition=lambda status: True, node=None):
        """The next status that meets the condition, as a dict of its level, message and values."""
        self._diagnostics.clear()

        def found():
            while self._diagnostics:
                (status,) = self._diagnostics.popleft().status
                values = {"level": status.level, "message": status.message} | {v.key: v.value for v in status.values}
                if status.name == (node or self.name) and condition(values):
                    return values
            return None

        return self.wait(found)
