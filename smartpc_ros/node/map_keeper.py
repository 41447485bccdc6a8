"""The node's map: it loads, publishes and saves it, in a thread of its own so that a large one holds up no frame."""

import threading
import time
from pathlib import Path

from rclpy.qos import DurabilityPolicy, QoSProfile
from std_msgs.msg import String
from visualization_msgs.msg import MarkerArray

from smartpc.errors import InputError
from smartpc.mapping.storage import Snapshot, is_map_file, load_map
from smartpc.outputs import Output
from smartpc.pipeline import Pipeline
from smartpc_ros.markers import serialise_map_markers
from smartpc_ros.node.cloud_node import CloudNode

LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
PUBLISH_EVERY, SAVE_EVERY = 0.5, 30.0  # seconds
BUSY = 0.05  # the share of its time that the thread may work, however large the map


class MapKeeper:
    def __init__(self, node: CloudNode, pipeline: Pipeline, in_use: threading.Lock) -> None:
        self._node, self._mapper, self._in_use = node, pipeline.mapper, in_use
        self._file = None
        if node.settings.map_file:
            path = Path(node.settings.map_file).expanduser()
            if path.exists() and path.stat().st_size:
                self._mapper.map = load_map(path)
            self._file = Output(path, overwrite=True, is_ours=is_map_file)
        self._text = node.create_publisher(String, "~/map", LATCHED)
        self._markers = node.create_publisher(MarkerArray, "~/map_markers", LATCHED)
        self.status, self._published, self._saved = "", -1, self._mapper.map.version
        self._saving, self._closing = threading.Lock(), threading.Event()
        self._thread = threading.Thread(target=self._keep, name="map")
        self._thread.start()

    def save(self) -> str:
        if self._file is None:
            raise InputError("there is no `map_file` to save to")
        with self._saving:
            snapshot = self._snapshot()
            snapshot.save(self._file)
            self._saved = snapshot.version
        return f"Wrote {len(snapshot.entries)} objects to {self._file.path}."

    def clear(self) -> str:
        with self._in_use:
            self._mapper.clear()
        return "The map is empty."

    def close(self) -> None:
        self._closing.set()
        self._thread.join()
        self._save_changes()
        for publisher in (self._text, self._markers):
            self._node.destroy_publisher(publisher)

    def _keep(self) -> None:
        pause, last_save, was_drawn = 0.0, time.monotonic(), False
        while not self._closing.wait(pause):
            began, is_watched = time.thread_time(), bool(self._markers.get_subscription_count())
            if self._mapper.map.version != self._published or is_watched > was_drawn:
                self._publish(was_drawn := is_watched)
            if time.monotonic() - last_save > SAVE_EVERY:
                self._save_changes()
                last_save = time.monotonic()
            pause = max(PUBLISH_EVERY, (time.thread_time() - began) / BUSY)

    def _publish(self, with_markers: bool) -> None:
        snapshot = self._snapshot()
        self._text.publish(String(data=snapshot.text()))
        if with_markers:
            self._markers.publish(serialise_map_markers(snapshot))
        self._published = snapshot.version
        self.status = (
            f"{len(snapshot.entries)} objects in {snapshot.frame_id}" if snapshot.frame_id else "no fixed frame"
        )

    def _save_changes(self) -> None:
        try:
            if self._file and self._mapper.map.version != self._saved:
                self.save()
        except (InputError, OSError) as error:
            self._node.complain(f"The map was not saved: {error}")

    def _snapshot(self) -> Snapshot:
        with self._in_use:
            return Snapshot.of(self._mapper.map)
