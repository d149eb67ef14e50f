"""Subscriptions that the tick reads itself.

rclpy's executor spends more on one message than a whole tick costs, and a flood would keep it,
and so the GIL, busy for good. Taking from the subscription directly also gives arrival times.
"""

import time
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

from .merging import Delivery, Merger
from .qos_events import SubscriptionEventCallbacks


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
        self.handles: list[Any] = []
        self._merger = Merger(memory=4 * depth + 1000)
        self._type_name = f"{message_type.__module__.split('.')[0]}/msg/{message_type.__name__}"
        self._trusted_until = 0.0
        self.publishers = 0  # As of the last survey.
        self.mismatch: str | None = None
        self._subscribe("reliable" if reliability == "auto" else reliability)
        self.topic: str = self._subscriptions[0].topic_name

    def take(self) -> list[Delivery]:
        """What has arrived since the last call, oldest first."""
        handles = self.handles
        deliveries = self._drain(handles[0])
        if len(handles) == 1:
            return deliveries
        lossy = self._drain(handles[1])
        return self._merger.merge(deliveries, lossy) if deliveries or lossy else []

    def survey(self) -> None:
        """Look for publishers that are not heard; subscribe anew for them, or set `mismatch`.

        QoS events would tell us, but an executor waiting on one spins while a message is unread.
        """
        count, now = self._node.handle.get_count_publishers(self.topic), time.monotonic()
        # One publisher may have taken another's place, so an equal count is not trusted for long.
        if count == self.publishers and (not count or now < self._trusted_until):
            return
        self.publishers, self._trusted_until, mismatch = count, now + 1.0, None
        for publisher in self._node.get_publishers_info_by_topic(self.topic):
            offered = publisher.qos_profile
            lossy = offered.reliability == ReliabilityPolicy.BEST_EFFORT
            if lossy and self._may_add_best_effort and len(self.handles) == 1:
                self._subscribe("best_effort")
            verdict, reason = qos_check_compatible(offered, self._subscriptions[-1].qos_profile)
            if publisher.topic_type != self._type_name:
                mismatch = f"it sends {publisher.topic_type}, not {self._type_name}"
            elif verdict == QoSCompatibility.ERROR:
                policy = "reliability" if "reliable" in reason else "durability"
                mismatch = f"its QoS {policy} does not match target_{policy}"
        self.mismatch = mismatch

    def close(self) -> None:
        for subscription in self._subscriptions:
            self._node.destroy_subscription(subscription)

    def _drain(self, handle: Any) -> list[Delivery]:
        deliveries: list[Delivery] = []
        while delivery := self._take_one(handle):
            deliveries.append(delivery)
            if len(deliveries) == self._depth:  # A flood must not keep the tick here.
                break
        return deliveries

    def _take_one(self, handle: Any) -> Delivery | None:
        delivery: Delivery | None = handle.take_message(self._type, True)
        return delivery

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
        self.handles.append(subscription.handle)
