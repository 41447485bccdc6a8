"""The `smartpc` node: frames in; labels, skeletons, markers, detections and a map out."""

import json
import threading
import time
from collections.abc import Sequence
from importlib.util import find_spec

from rclpy.publisher import Publisher
from sensor_msgs.msg import PointCloud2, PointField
from std_msgs.msg import String
from visualization_msgs.msg import MarkerArray

from smartpc.io.objects import ID_FIELDS, MAX_OBJECTS
from smartpc.pipeline import Pipeline
from smartpc.precompile import prepare_first_start
from smartpc.records import labels_record, objects_cloud, skeletons_cloud
from smartpc.result import Result
from smartpc.settings import Settings
from smartpc.upright import Lookup
from smartpc_ros.clouds import encode
from smartpc_ros.markers import serialise_markers
from smartpc_ros.node.cloud_node import CloudNode, header_of
from smartpc_ros.node.map_keeper import MapKeeper
from smartpc_ros.node.services import create_services
from smartpc_ros.sources.kinds import CLOUD
from smartpc_ros.sources.source import Parcel
from smartpc_ros.view_frame import ANNOUNCEMENT, view_frame

DEPTH = MAX_OBJECTS  # a frame that came one object a message is answered in as many
TF_DELAY = 1.0  # seconds that tf gets to arrive after the first cloud


class ClassifierNode(CloudNode[Settings]):
    def __init__(self) -> None:
        super().__init__("smartpc", Settings)
        self._labels = self.create_publisher(String, "~/labels", DEPTH)
        self._markers = self.create_publisher(MarkerArray, "~/markers", DEPTH)
        self._skeletons = self.create_publisher(PointCloud2, "~/skeletons", DEPTH)
        self._detections: Publisher | None = None
        self._objects: Publisher | None = None
        if find_spec("vision_msgs"):
            from vision_msgs.msg import Detection3DArray

            self._detections = self.create_publisher(Detection3DArray, "~/detections", DEPTH)
        self._in_use = threading.Lock()
        self._up_source, self._drift = "", 0.0
        self._first_cloud: tuple[str, float] | None = None  # its frame and arrival
        self._announcer = self.every(0.5, self._announce)

    def input_topics(self) -> tuple[str, str]:
        return "points" if self.settings.cuts_scenes else "objects", self.settings.mask_topic

    def load(self, lookup: Lookup) -> None:
        prepare_first_start(self.settings)
        self._pipeline, self._find_transform = Pipeline(self.settings, lookup), lookup
        self._pipeline.warm_up()
        self._map = MapKeeper(self, self._pipeline, self._in_use)
        self._own_services = create_services(self, self._pipeline, self._map, self._in_use)
        if self.settings.cuts_scenes:
            self._objects = self.create_publisher(PointCloud2, "objects", 2)
        classifier = self._pipeline.classifier
        self.get_logger().info(f"Loaded {self.settings.model} on {classifier.device} ({classifier.engine})")

    def unload(self) -> None:
        for service in self._own_services:
            self.destroy_service(service)
        self._map.close()
        if self._objects:
            self.destroy_publisher(self._objects)
        self._first_cloud = self._objects = None
        del self._pipeline, self._map

    def answer(self, parcel: Parcel, arrival: float) -> Sequence[str]:
        settings, frame = self.settings, parcel.frame()
        if frame.frame_id and not self._first_cloud:
            self._first_cloud = frame.frame_id, arrival
        with self._in_use:
            self._pipeline.change(settings)
            result, classes = self._pipeline(frame, round(arrival * 1e9)), self._pipeline.classifier.classes
        if result.detections:
            self._up_source = result.orientation.source
        self._publish(result, classes)
        return result.problems

    def catch_up(self) -> None:
        with self._in_use:
            self._pipeline.catch_up()

    def refuse(self, parcel: Parcel) -> None:
        self._publish(Result(parcel.stamp, parcel.frame_id), [])

    def is_whole_frame(self, parcel: Parcel) -> bool:
        if parcel.kind != CLOUD or self.settings.cuts_scenes:
            return True
        if self.settings.id_field not in ("", "auto"):
            return self.settings.id_field != "none"
        return any(field.name.lower() in ID_FIELDS for field in parcel.message.fields)

    def details(self) -> dict[str, str]:
        classifier = self._pipeline.classifier
        if self._in_use.acquire(timeout=0.02):  # a slow frame mustn't hold up the executor
            try:
                self._drift = classifier.drift
            finally:
                self._in_use.release()
        return {
            "model": self.settings.model,
            "device": classifier.device,
            "engine": classifier.engine,
            "adaptation": self.settings.adaptation,
            "drift": f"{self._drift:.4f}",
            "up": self._up_source,
            "map": self._map.status,
        }

    def _publish(self, result: Result, classes: list[str]) -> None:
        self._labels.publish(String(data=json.dumps(labels_record(result))))
        if self._markers.get_subscription_count():
            self._markers.publish(serialise_markers(result, classes, self.settings.marker_lifetime))
        for publisher, make in (
            (self._skeletons, skeletons_cloud),
            (self._objects, lambda r: objects_cloud(r.objects)),
        ):
            if publisher and publisher.get_subscription_count():
                publisher.publish(
                    encode(make(result), header_of(result.stamp, result.frame_id), PointCloud2, PointField)
                )
        if self._detections and self._detections.get_subscription_count():
            from smartpc_ros.node.detections import detections_message

            header = header_of(result.stamp, result.frame_id)
            self._detections.publish(detections_message(result, header, classes, self.settings.top_classes))

    def _announce(self) -> None:
        if self._first_cloud and time.monotonic() - self._first_cloud[1] > TF_DELAY:
            self._announcer.cancel()
            frame = view_frame(self._first_cloud[0], self.settings.fixed_frame, self._find_transform)
            self.get_logger().info(ANNOUNCEMENT.format(frame))
