"""A subscription that its owner reads, in place of the executor.

A flood would keep the executor, and so the GIL, busy for good. Taking from the subscription
directly also gives arrival times.
"""

import time
from collections.abc import Callable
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

from . import rclpy_internals
from .merging import Merger
from .rclpy_internals import Delivery

# One publisher may have taken another's place, so an unchanged count is trusted only this long.
_COUNT_TRUSTED_SECONDS = 1.0


class _NeverExecuted(ReentrantCallbackGroup):
    def can_execute(self, entity: Any) -> bool:
        return False


class PolledSubscription:
    """One input topic. `name` is as the code gives it, and `topic` is that after remapping.

    With reliability "auto" it subscribes reliably, and `survey` adds a best-effort subscription
    once a publisher offers no more. Reliable publishers then reach both; each of their messages
    is still given out once.
    """

    def __init__(
        self,
        node: Node,
        message_type: type,
        name: str,
        depth: int,
        reliability: str = "auto",
        durability: str = "volatile",
    ) -> None:
        self._node, self._type, self.name, self._depth = node, message_type, name, depth
        self._durability = DurabilityPolicy[durability.upper()]
        self._may_add_best_effort = reliability == "auto"
        self.subscriptions: list[Any] = []
        self._takers: list[Callable[[], Delivery | None]] = []
        self._merger = Merger(memory=4 * depth + 1000)
        self.type_name = f"{message_type.__module__.split('.')[0]}/msg/{message_type.__name__}"
        self._trusted_until = 0.0
        self.publishers = 0  # As of the last survey.
        self.mismatch: str | None = None
        self.wrong_type: str | None = None  # What a publisher sends in place of `type_name`.
        self.misses_history = False  # A publisher is latched, and this subscription is not.
        self._subscribe("reliable" if reliability == "auto" else reliability)
        self.topic: str = self.subscriptions[0].topic_name
        self.is_remapped = self.topic != node.resolve_topic_name(name, only_expand=True)

    @property
    def has_added_best_effort(self) -> bool:
        return len(self.subscriptions) > 1

    def take(self) -> list[Delivery]:
        """What has arrived since the last call, oldest first."""
        takers = self._takers
        deliveries = self._drain(takers[0])
        if len(takers) == 1:
            return deliveries
        lossy = self._drain(takers[1])
        return self._merger.merge(deliveries, lossy) if deliveries or lossy else []

    def survey(self) -> None:
        """Look for publishers that are not heard; subscribe anew for them, or set `mismatch`."""
        count, now = self.count_publishers(), time.monotonic()
        if count == self.publishers and (not count or now < self._trusted_until):
            return
        self.publishers, self._trusted_until, mismatch = count, now + _COUNT_TRUSTED_SECONDS, None
        self.misses_history, self.wrong_type = False, None
        for publisher in self.publishers_info():
            offered = publisher.qos_profile
            lossy = offered.reliability == ReliabilityPolicy.BEST_EFFORT
            if lossy and self._may_add_best_effort and len(self._takers) == 1:
                self._subscribe("best_effort")
            verdict, reason = qos_check_compatible(offered, self.subscriptions[-1].qos_profile)
            if publisher.topic_type != self.type_name:
                mismatch = f"it sends {publisher.topic_type}, not {self.type_name}"
                self.wrong_type = publisher.topic_type
            elif verdict == QoSCompatibility.ERROR:
                policy = "reliability" if "reliable" in reason else "durability"
                mismatch = f"its QoS {policy} does not match target_{policy}"
                self.wrong_type = None
            elif offered.durability == DurabilityPolicy.TRANSIENT_LOCAL and not lossy:
                self.misses_history = self._durability == DurabilityPolicy.VOLATILE
        self.mismatch = mismatch

    def count_publishers(self) -> int:
        """As of now, where `publishers` may be a quarter of a second old."""
        return rclpy_internals.count_publishers(self._node, self.topic)

    def publishers_info(self) -> list[Any]:
        # Not `topic`: rclpy remaps the name that it is given.
        return list(self._node.get_publishers_info_by_topic(self.name))

    def close(self) -> None:
        for subscription in self.subscriptions:
            self._node.destroy_subscription(subscription)

    def _drain(self, take: Callable[[], Delivery | None]) -> list[Delivery]:
        deliveries: list[Delivery] = []
        while delivery := take():
            deliveries.append(delivery)
            if len(deliveries) == self._depth:  # A flood must not keep the tick here.
                break
        return deliveries

    def _subscribe(self, reliability: str) -> None:
        qos = QoSProfile(
            depth=self._depth,
            reliability=ReliabilityPolicy[reliability.upper()],
            durability=self._durability,
        )
        subscription = self._node.create_subscription(
            self._type,
            self.name,
            lambda message: None,
            qos,
            callback_group=_NeverExecuted(),
            event_callbacks=rclpy_internals.no_subscription_events(),
            raw=True,
        )
        self.subscriptions.append(subscription)
        self._takers.append(rclpy_internals.raw_taker(subscription))
