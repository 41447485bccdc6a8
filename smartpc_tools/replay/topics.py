"""Which of a bag's topics make its frames."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

from smartpc.errors import InputError
from smartpc_ros.sources.images import is_depth
from smartpc_ros.sources.kinds import (
    CAMERA_INFO,
    CLOUD,
    COMPRESSED_IMAGE,
    IMAGE,
    LIVOX,
    OUTLINES,
    REMEDIES,
    SENSORS,
    unreadable,
)
from smartpc_ros.sources.source import Parcel, Source
from smartpc_tools.replay.bags.reader import Bag
from smartpc_tools.replay.bags.records import Record


@dataclass(frozen=True)
class Topic:
    name: str
    kind: str
    messages: int


class Feed:
    """Turns a bag's records into parcels, as the node's subscriptions would."""

    def __init__(self, bag: Bag, sensor: Topic, info_topic: str = "", mask_topic: str = "") -> None:
        self._bag, self.source = bag, Source(sensor.name, info_topic, mask_topic)
        self._listeners = {(sensor.name, sensor.kind): self.source.hear}
        if sensor.kind in (IMAGE, COMPRESSED_IMAGE):
            info = _named(bag, self.source.info_topic, (CAMERA_INFO,), "--camera-info-topic")
            self._listeners[info.name, info.kind] = self.source.hear_info
        if mask_topic:
            outlines = _named(bag, mask_topic, OUTLINES, "--mask-topic")
            self._listeners[outlines.name, outlines.kind] = self.source.hear_outlines
        self.topics = {name for name, _ in self._listeners}

    def hear(self, record: Record) -> Parcel | None:
        """Raises InputError for a damaged message."""
        listener = self._listeners.get((record.topic, record.msgtype))
        return listener and listener(record.msgtype, record.message())

    def parcels(self) -> Iterator[Parcel]:
        for record in self._bag.records(self.topics):
            with suppress(InputError):
                if parcel := self.hear(record):
                    yield parcel


def choose_topic(bag: Bag, wanted: str | None = None, mask_topic: str = "") -> Topic:
    """By default the only topic of clouds, or else of Livox scans, or else of depth images."""
    if wanted:
        return _named(bag, wanted, SENSORS, "--topic")
    for kinds in ((CLOUD,), LIVOX, (IMAGE,), (COMPRESSED_IMAGE,)):
        topics = [topic for topic in _usable(bag, kinds) if topic.name.lstrip("/") != mask_topic.lstrip("/")]
        if len(topics) > 1:
            raise InputError(f"{bag.path} has several topics to replay; choose one:{_options(topics, '--topic')}")
        if topics:
            return topics[0]
    others = ", ".join(sorted({topic for topic, _ in bag.counts})) or "none"
    remedies = [unreadable(name, kind, SENSORS) for name, kind in bag.counts if kind.rpartition("/")[2] in REMEDIES]
    lack = f"{bag.path} has no PointCloud2 messages, depth images or Livox scans; its topics: {others}"
    raise InputError("; ".join([lack, *remedies, *bag.warnings]))


def _named(bag: Bag, wanted: str, kinds: tuple[str, ...], option: str) -> Topic:
    named = [
        Topic(*key, count) for key, count in bag.counts.items() if count and key[0].lstrip("/") == wanted.lstrip("/")
    ]
    if readable := [topic for topic in named if topic.kind in kinds]:
        return readable[0]
    problem = unreadable(wanted, named[0].kind, kinds) if named else f"{bag.path} has no messages on {wanted}"
    options = _options(_usable(bag, kinds), option)
    lack = f", and no {kinds[0].rpartition('/')[2]} elsewhere; record it too" * (not named)
    raise InputError(problem + (f"; choose one:{options}" if options else lack))


def _usable(bag: Bag, kinds: tuple[str, ...]) -> list[Topic]:
    topics = [Topic(name, kind, bag.counts[name, kind]) for kind in kinds for name in bag.topics(kind)]
    return [
        each
        for each in topics
        if kinds is OUTLINES or each.kind not in (IMAGE, COMPRESSED_IMAGE) or _is_depth(bag, each)
    ]


def _is_depth(bag: Bag, topic: Topic) -> bool:
    with suppress(InputError, StopIteration):
        message = next(bag.records([topic.name])).message()
        return is_depth(message) and (getattr(message, "encoding", "") != "mono16" or "depth" in topic.name)
    return False


def _options(topics: list[Topic], option: str) -> str:
    return "".join(f"\n  {option} {topic.name}  ({topic.messages} messages)" for topic in topics)
