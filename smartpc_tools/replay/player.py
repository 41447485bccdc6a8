"""Every frame of a bag through the node's pipeline, once for each adaptation mode."""

import dataclasses
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from smartpc.errors import InputError
from smartpc.mapping.object_map import ObjectMap
from smartpc.pipeline import Pipeline
from smartpc.result import Result
from smartpc.settings import Settings
from smartpc.transforms import Transforms
from smartpc_ros.sources.poses import add_transform
from smartpc_ros.sources.source import Parcel
from smartpc_tools.replay.bags.reader import Bag
from smartpc_tools.replay.bags.records import TRANSFORMS, Record
from smartpc_tools.replay.topics import Feed, Topic

RECORDER_START = 10**9  # nanoseconds that a recorder may take to subscribe to all its topics


@dataclass(frozen=True)
class Step:
    """One frame and its answers."""

    record: Record  # the message that completed it
    results: dict[str, Result]  # by adaptation mode
    seconds: dict[str, float]  # from message to result

    @property
    def result(self) -> Result:
        """That of the first mode."""
        return next(iter(self.results.values()))

    @property
    def cloud(self) -> np.ndarray:
        return self.result.frame.cloud if self.result.frame else np.empty(0)

    @property
    def stamp(self) -> int:
        return self.result.stamp or self.record.time


class Player:
    def __init__(self, bag: Bag, topic: Topic, settings: Settings, modes: Sequence[str] = ()) -> None:
        self.bag, self.topic, self.settings = bag, topic, settings
        self.feed = Feed(bag, topic, settings.camera_info_topic, settings.mask_topic)
        self._transforms = Transforms()
        self.pipelines = {
            mode: Pipeline(dataclasses.replace(settings, adaptation=mode), self._transforms.lookup)
            for mode in modes or [settings.adaptation]
        }
        for pipeline in self.pipelines.values():
            pipeline.warm_up()
        self._warm_up_reading()
        self.classes = pipeline.classifier.classes

    @property
    def map(self) -> ObjectMap:
        """That of the first mode."""
        return next(iter(self.pipelines.values())).mapper.map

    def play(self, on_transforms: Callable[[Record], None] = lambda record: None) -> Iterator[Step]:
        """A frame sees the transforms that were recorded before it, as a live node would have."""
        topics = {*self.feed.topics, *self.bag.topics(TRANSFORMS)}
        self._hear_first_transforms(topics)
        for record in self.bag.records(topics):
            if record.msgtype == TRANSFORMS:
                self._hear(record)
                on_transforms(record)
            elif step := self._answer(record):
                yield step
        for pipeline in self.pipelines.values():
            pipeline.catch_up()

    def _warm_up_reading(self) -> None:
        """rosbags compiles a parser on first use, which would count as the first frame's latency."""
        with suppress(InputError, StopIteration):
            next(self.bag.records([self.topic.name])).message()

    def _hear_first_transforms(self, topics: set[str]) -> None:
        """The robot had its frames before the recording began, even where their first messages follow a cloud."""
        start = None
        for record in self.bag.records(topics) if topics > self.feed.topics else ():
            start = record.time if start is None else start
            if record.time > start + RECORDER_START:
                break
            if record.msgtype == TRANSFORMS:
                self._hear(record, only_new_frames=True)

    def _hear(self, record: Record, only_new_frames: bool = False) -> None:
        name = record.topic.rpartition("/")[2]
        if name in ("tf", "tf_static"):
            with suppress(InputError):  # a live node never gets a damaged message either
                for stamped in record.message().transforms:
                    if not (only_new_frames and stamped.child_frame_id.lstrip("/") in self._transforms):
                        add_transform(self._transforms, stamped, name == "tf_static")

    def _answer(self, record: Record) -> Step | None:
        start = time.perf_counter()
        parcel: Parcel | None = None
        results, seconds = {}, {}
        try:
            if not (parcel := self.feed.hear(record)):
                return None
            frame = parcel.frame()
            reading = time.perf_counter() - start
            for mode, pipeline in self.pipelines.items():
                start = time.perf_counter()
                results[mode] = pipeline(frame, record.time)
                seconds[mode] = reading + time.perf_counter() - start
        except InputError as error:
            stamp, frame_id = (parcel.stamp, parcel.frame_id) if parcel else (0, "")
            refusals = dict.fromkeys(self.pipelines, Result.refused(stamp, frame_id, str(error)))
            return Step(record, refusals, {})
        return Step(record, results, seconds)
