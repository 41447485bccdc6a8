"""A node's subscriptions to its sensor, and to the CameraInfo and masks that go with it."""

from collections.abc import Callable
from functools import partial
from typing import Any

from rclpy.node import Node

from smartpc.input_settings import InputSettings
from smartpc_ros.node.listener import Listener
from smartpc_ros.sources.kinds import CAMERA_INFO, COMPRESSED_IMAGE, IMAGE, OUTLINES, SENSORS
from smartpc_ros.sources.source import Parcel, Source


class Inputs:
    def __init__(
        self, node: Node, topic: str, mask_topic: str, settings: InputSettings, deliver: Callable[[Parcel], None]
    ) -> None:
        self._node, self._deliver, self._reliability = node, deliver, settings.reliability
        self.source = Source(node.resolve_topic_name(topic), settings.camera_info_topic, mask_topic)
        self.sensor = self._listen(topic, SENSORS, self.source.hear)
        self._outlines = [self._listen(mask_topic, OUTLINES, self.source.hear_outlines)] if mask_topic else []
        self._info: list[Listener] = []

    def follow_publishers(self, reliability: str) -> None:
        self.sensor.reliability = reliability
        for listener in (self.sensor, *self._outlines, *self._info):
            listener.follow_publishers()
        if self.sensor.kind in (IMAGE, COMPRESSED_IMAGE) and not self._info:
            self._info = [self._listen(self.source.info_topic, (CAMERA_INFO,), self.source.hear_info)]

    def silence_hint(self) -> str:
        problems = [f"{listener.topic}: {listener.problem}" for listener in self._outlines if listener.problem]
        return "; ".join(problems) or self.source.lack() or self.sensor.silence_hint()

    def close(self) -> None:
        for listener in (self.sensor, *self._outlines, *self._info):
            listener.close()

    def _listen(self, topic: str, kinds: tuple[str, ...], hear: Callable[[str, Any], Parcel | None]) -> Listener:
        return Listener(
            self._node, topic, kinds, self._reliability if kinds is SENSORS else "auto", partial(self._on, hear)
        )

    def _on(self, hear: Callable[[str, Any], Parcel | None], kind: str, message: Any) -> None:
        if parcel := hear(kind, message):
            self._deliver(parcel)
