"""The other end of a node's topics, in a ROS domain of its own: for the benchmark, the soak and tests."""

import contextlib
import json
import time
from collections import deque
from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np
import rclpy
from rclpy.executors import SingleThreadedExecutor
from rclpy.signals import SignalHandlerOptions
from sensor_msgs.msg import PointCloud2, PointField

from smartpc_ros.clouds import encode
from smartpc_ros.node.cloud_node import header_of
from smartpc_tools.driver.process import NodeProcess, free_domain, keep_to_loopback, start_node

T = TypeVar("T")


def cloud_message(cloud: np.ndarray, stamp: int = 0, frame_id: str = "base_link") -> PointCloud2:
    return encode(cloud, header_of(stamp, frame_id), PointCloud2, PointField)


class Client:
    def __init__(self) -> None:
        keep_to_loopback()
        self.domain = free_domain()
        self._context = rclpy.Context()
        rclpy.init(
            args=[], context=self._context, domain_id=self.domain, signal_handler_options=SignalHandlerOptions.NO
        )
        self.node = rclpy.create_node(
            "client", context=self._context, enable_rosout=False, start_parameter_services=False
        )
        self._executor = SingleThreadedExecutor(context=self._context)
        self._executor.add_node(self.node)
        self._children = contextlib.ExitStack()
        self._watched: list[NodeProcess] = []

    def start(self, executable: str = "classifier_node", **parameters: Any) -> NodeProcess:
        return self.watch(start_node(self.domain, executable, **parameters))

    def watch(self, child: NodeProcess) -> NodeProcess:
        """Waiting fails if it ends, and it is stopped with the client."""
        self._watched.append(self._children.enter_context(child))
        return child

    def stop(self, child: NodeProcess) -> int:
        self._watched.remove(child)
        return child.stop()

    def collect(self, kind: Any, topic: str, raw: bool = False, keep: int | None = None, qos: Any = 5000) -> deque:
        """Where the topic's messages will gather, while the client waits."""
        messages: deque = deque(maxlen=keep)
        self.node.create_subscription(kind, topic, lambda message: messages.append(message), qos, raw=raw)
        return messages

    def wait(self, condition: Callable[[], T], timeout: float = 180.0) -> T:
        deadline = time.monotonic() + timeout
        while not (met := condition()):
            for child in self._watched:
                child.check()
            if time.monotonic() > deadline:
                raise TimeoutError(f"the node didn't answer in {timeout:g} s")
            self._executor.spin_once(0.02)
        return met

    def pause(self, seconds: float) -> None:
        """Collects messages meanwhile."""
        deadline = time.monotonic() + seconds
        while (left := deadline - time.monotonic()) > 0:
            self._executor.spin_once(left)

    def connect(self, publisher: Any, *answers: deque, probe: Any = None) -> None:
        """Sends empty clouds, or `probe`, until every topic has an answer. Discovery is then complete both ways."""
        self.wait(publisher.get_subscription_count)

        def is_answered() -> bool:
            publisher.publish(probe or PointCloud2())
            with contextlib.suppress(TimeoutError):
                self.wait(lambda: all(answers), 0.25)
            return all(answers)

        self.wait(is_answered)
        self.pause(0.1)
        for messages in answers:
            messages.clear()

    def next_record(self, labels: deque) -> dict[str, Any]:
        """From ~/labels. It passes over late answers to the clouds that made the connection, which have no frame."""
        while not (record := json.loads(self.wait(lambda: labels).popleft().data))["frame_id"]:
            pass
        return record

    def __enter__(self) -> "Client":
        return self

    def __exit__(self, *_: object) -> None:
        self._children.close()
        self._executor.shutdown()
        self.node.destroy_node()
        self._context.shutdown()
