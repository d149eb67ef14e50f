"""Subscriptions that the tick reads itself.

rclpy's executor spends more on one message than a whole tick costs, and a flood would keep it,
and so the GIL, busy for good. Taking from the subscription directly also gives arrival times.
"""

from collections import deque
from typing import Any

from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.node import Node
from rclpy.qos import (
    DurabilityPolicy,
    QoSCompatibility,
    QoSProfile,
    ReliabilityPolicy,
    qos_check_compatible,
)
from rclpy.subscription import Subscription

from .qos_events import SubscriptionEventCallbacks

Delivery = tuple[bytes, dict[str, Any]]
"""A serialised message with the middleware's account of it (`received_timestamp` and so on)."""


class _LeftToTheTick(ReentrantCallbackGroup):
    def can_execute(self, entity: Any) -> bool:
        return False


class Inlet:
    """One input topic.

    With reliability "auto" it subscribes reliably, and `survey` adds a best-effort subscription
    once a publisher offers no more. Reliable publishers then reach both; each of their messages
    is still given out once.
    """

    def __init__(
        self,
        node: Node,
        message_type: type,
        topic: str,
        depth: int,
        reliability: str = "auto",
        durability: str = "volatile",
    ) -> None:
        self._node, self._type, self._name, self._depth = node, message_type, topic, depth
        self._durability = DurabilityPolicy[durability.upper()]
        self._may_add_best_effort = reliability == "auto"
        self._subscriptions: list[Subscription] = []
        self._handles: list[Any] = []
        self._seen: deque[int] = deque(maxlen=4 * depth + 1000)
        self._seen_set: set[int] = set()
        self._type_name = f"{message_type.__module__.split('.')[0]}/msg/{message_type.__name__}"
        self._counts = 0, 0
        self.mismatch: str | None = None
        self._subscribe("reliable" if reliability == "auto" else reliability)
        self.topic: str = self._subscriptions[0].topic_name

    def publisher_count(self) -> int:
        count: int = self._handles[-1].get_publisher_count()
        return count

    def take(self) -> list[Delivery]:
        """What has arrived since the last call, oldest first."""
        handles = self._handles
        deliveries = self._drain(handles[0])
        if len(handles) == 1:
            return deliveries
        return self._merge(deliveries, self._drain(handles[1]))

    def survey(self) -> None:
        """Look for publishers that are not heard; subscribe anew for them, or set `mismatch`.

        QoS events would tell us, but an executor waiting on one spins while a message is unread.
        """
        counts = self._node.count_publishers(self.topic), self.publisher_count()
        if counts == self._counts:
            return
        self._counts, self.mismatch = counts, None
        for publisher in self._node.get_publishers_info_by_topic(self.topic):
            offered = publisher.qos_profile
            lossy = offered.reliability == ReliabilityPolicy.BEST_EFFORT
            if lossy and self._may_add_best_effort and len(self._handles) == 1:
                self._subscribe("best_effort")
            verdict, reason = qos_check_compatible(offered, self._subscriptions[-1].qos_profile)
            if publisher.topic_type != self._type_name:
                self.mismatch = f"it sends {publisher.topic_type}, not {self._type_name}"
            elif verdict == QoSCompatibility.ERROR:
                policy = "reliability" if "reliable" in reason else "durability"
                self.mismatch = f"its QoS {policy} does not match target_{policy}"

    def close(self) -> None:
        for subscription in self._subscriptions:
            self._node.destroy_subscription(subscription)

    def _drain(self, handle: Any) -> list[Delivery]:
        deliveries: list[Delivery] = []
        while delivery := handle.take_message(self._type, True):
            deliveries.append(delivery)
            if len(deliveries) == self._depth:  # A flood must not keep the tick here.
                break
        return deliveries

    def _merge(self, reliable: list[Delivery], best_effort: list[Delivery]) -> list[Delivery]:
        if not (reliable or best_effort):
            return reliable
        # A resent message that comes with a successor we already gave out is out of date.
        for index in reversed(range(len(reliable))):
            if _identity(reliable[index]) in self._seen_set:
                del reliable[: index + 1]
                break
        fresh = []
        for delivery in reliable + best_effort:
            if (identity := _identity(delivery)) not in self._seen_set:
                if len(self._seen) == self._seen.maxlen:
                    self._seen_set.discard(self._seen[0])
                self._seen.append(identity)
                self._seen_set.add(identity)
                fresh.append(delivery)
        return sorted(fresh, key=lambda delivery: delivery[1]["source_timestamp"])

    def _subscribe(self, reliability: str) -> None:
        qos = QoSProfile(
            depth=self._depth,
            reliability=ReliabilityPolicy[reliability.upper()],
            durability=self._durability,
        )
        subscription = self._node.create_subscription(
            self._type,
            self._name,
            lambda message: None,
            qos,
            callback_group=_LeftToTheTick(),
            event_callbacks=SubscriptionEventCallbacks(use_default_callbacks=False),
            raw=True,
        )
        self._subscriptions.append(subscription)
        self._handles.append(subscription.handle)


def _identity(delivery: Delivery) -> int:
    data, info = delivery
    return hash((info["source_timestamp"], len(data), data[:256]))
