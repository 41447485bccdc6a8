"""Hears reliable and best-effort publishers alike, and each message once.

A reliable subscription hears nothing from a best-effort publisher, and a best-effort one loses large clouds that a
reliable publisher would have sent again. So there is a reliable one, and a second while some publisher needs it.
"""

import importlib
from collections import deque
from collections.abc import Callable
from functools import partial
from typing import Any

from rclpy.node import Node
from rclpy.qos import HistoryPolicy, QoSProfile, ReliabilityPolicy
from rclpy.subscription import Subscription

from smartpc.errors import InputError
from smartpc_ros.node.events import SubscriptionEventCallbacks
from smartpc_ros.sources.kinds import CLOUD, IMAGE, LIVOX, stamp_of, unreadable
from smartpc_ros.sources.livox import LivoxScan

MAX_TAKEN = 512  # messages in one turn of the executor, so that a flood doesn't starve diagnostics
MAX_UNPAIRED = 8192  # more messages than Fast DDS holds for a subscription
RELIABLE, BEST_EFFORT = ReliabilityPolicy.RELIABLE, ReliabilityPolicy.BEST_EFFORT
HAS_MESSAGE_INFO = hasattr(Subscription, "CallbackType")  # Humble has none
LARGE_CLOUDS = (
    "Fast DDS loses best-effort clouds above 0.5 MB, unless their publisher runs with FASTDDS_DEFAULT_PROFILES_FILE "
    "and FASTRTPS_DEFAULT_PROFILES_FILE (its older name) set to this package's config/fastdds.xml"
)


class Listener:
    """It takes whichever of the `readable` types the topic's publishers have, and delivers that with each message."""

    def __init__(
        self, node: Node, topic: str, readable: tuple[str, ...], reliability: str, deliver: Callable[[str, Any], None]
    ) -> None:
        self.topic = node.resolve_topic_name(topic)
        self._readable, self.kind, self._type = readable, readable[0], _message_type(readable[0])
        self.problem = ""
        self.reliability = reliability
        self._lost = 0
        self._missed = self._missed_before = 0  # by the best-effort subscription, less what the reliable one made good
        self._connected: set[ReliabilityPolicy] = set()  # the subscriptions that have heard something
        self._node, self._name, self._deliver = node, topic, deliver
        self._subscriptions: dict[ReliabilityPolicy, Any] = {}
        # What each subscription has delivered and the other has yet to hear.
        self._unpaired: dict[ReliabilityPolicy, deque[int]] = {
            policy: deque(maxlen=MAX_UNPAIRED) for policy in (RELIABLE, BEST_EFFORT)
        }
        self.follow_publishers()

    def offers(self) -> list[ReliabilityPolicy]:
        return [info.qos_profile.reliability for info in self._node.get_publishers_info_by_topic(self.topic)]

    def count_lost(self) -> int:
        """Messages that DDS knows it didn't deliver. One that may yet be sent again counts from the next call."""
        given_up = max(min(self._missed, self._missed_before), 0)
        self._lost += given_up
        self._missed = self._missed_before = self._missed - given_up
        return self._lost

    def silence_hint(self) -> str:
        offers = self.offers()
        if self.problem:
            return self.problem
        if not offers:
            return f"nobody publishes it. {self._alternatives()}"
        if BEST_EFFORT not in offers:
            return "its publisher is silent"
        if self.reliability == "reliable":
            return "its publisher is best effort, so set `reliability` to auto"
        return f"its publisher is silent, or its clouds are being lost. {LARGE_CLOUDS}"

    def _alternatives(self) -> str:
        topics = [
            topic
            for topic, kinds in self._node.get_topic_names_and_types()
            if ({CLOUD, *LIVOX} & set(kinds) or (IMAGE in kinds and "depth" in topic))
            and self._node.count_publishers(topic)
        ]
        own = {publisher.topic_name for publisher in self._node.publishers}
        if others := [topic for topic in topics if topic not in own and not topic.endswith("/skeletons")]:
            return f"There are clouds or depth images on {', '.join(sorted(others))}"
        return "Nor are there clouds or depth images on another topic"

    def follow_publishers(self) -> None:
        self._follow_type()
        if self.reliability == "auto":
            self._keep([RELIABLE, BEST_EFFORT] if BEST_EFFORT in self.offers() else [RELIABLE])
        else:
            self._keep([ReliabilityPolicy[self.reliability.upper()]])

    def close(self) -> None:
        self._keep([])

    def _follow_type(self) -> None:
        kinds = sorted({info.topic_type for info in self._node.get_publishers_info_by_topic(self.topic)})
        self.problem = ""
        if kinds and self.kind not in kinds:
            kind = next((kind for kind in kinds if kind in self._readable), "")
            try:
                message_type = _message_type(kind)
            except (ImportError, ValueError):
                lacking = f"it carries {kind}, so source the workspace that has {kind.partition('/')[0]} first"
                self.problem = lacking if kind else unreadable("it", kinds[0], self._readable)
            else:
                self._keep([])  # DDS allows a participant one type for each topic
                self.kind, self._type = kind, message_type

    def _keep(self, policies: list[ReliabilityPolicy]) -> None:
        for policy in [policy for policy in self._subscriptions if policy not in policies]:
            for each in self._subscriptions:
                self._drain(each)
            self._node.destroy_subscription(self._subscriptions.pop(policy))
            self._connected.discard(policy)
        for policy in policies:
            if policy not in self._subscriptions:
                self._subscriptions[policy] = self._node.create_subscription(
                    self._type,
                    self._name,
                    partial(self._on_message, policy)
                    if HAS_MESSAGE_INFO
                    else partial(self._on_message, policy, info={}),
                    # DDS overwrites a full queue without a word, so keep all: the inbox drops frames, and counts them.
                    QoSProfile(history=HistoryPolicy.KEEP_ALL, reliability=policy),
                    event_callbacks=SubscriptionEventCallbacks(
                        incompatible_qos=self._on_mismatch, message_lost=partial(self._on_lost, policy)
                    ),
                    raw=self.kind in LIVOX,
                )
        if len(policies) < 2:
            self._lost += max(self._missed, 0)
            self._missed = 0
            for unpaired in self._unpaired.values():
                unpaired.clear()

    def _on_mismatch(self, _event: Any) -> None:
        # The event can come before the publisher shows in the graph.
        if self.reliability == "auto" and self._subscriptions:
            self._keep([RELIABLE, BEST_EFFORT])

    def _on_lost(self, policy: ReliabilityPolicy, event: Any) -> None:
        if policy not in self._connected:  # sent before the two had found each other
            return
        if len(self._subscriptions) < 2:
            self._lost += event.total_count_change
        elif policy == BEST_EFFORT:  # it hears every publisher, so its losses include the other's
            self._missed += event.total_count_change

    def _on_message(self, policy: ReliabilityPolicy, message: Any, info: dict) -> None:
        self._pass_on(policy, message, info)
        self._drain(policy)

    def _drain(self, policy: ReliabilityPolicy) -> None:
        """The executor takes one message a turn, which under load would leave a backlog that nobody counts."""
        if subscription := self._subscriptions.get(policy):
            with subscription.handle:
                for _ in range(MAX_TAKEN):
                    if not (taken := subscription.handle.take_message(self._type, self.kind in LIVOX)):
                        break
                    self._pass_on(policy, *taken)

    def _pass_on(self, policy: ReliabilityPolicy, message: Any, info: dict) -> None:
        self._connected.add(policy)
        try:
            message = LivoxScan.of(message) if self.kind in LIVOX else message
        except InputError:
            self._lost += 1
            return
        if len(self._subscriptions) == 2:
            sent = info["source_timestamp"] if HAS_MESSAGE_INFO else 0
            data, header = getattr(message, "data", b""), message.header
            fingerprint = hash(
                (sent, stamp_of(header), header.frame_id, len(data), bytes(data[:: len(data) // 512 | 1]))
            )
            others = self._unpaired[BEST_EFFORT if policy == RELIABLE else RELIABLE]
            if fingerprint in others:
                others.remove(fingerprint)
                self._missed += policy == BEST_EFFORT
                return
            self._unpaired[policy].append(fingerprint)
            self._missed -= policy == RELIABLE
        self._deliver(self.kind, message)


def _message_type(kind: str) -> Any:
    package, _, name = kind.split("/")
    return getattr(importlib.import_module(f"{package}.msg"), name)
