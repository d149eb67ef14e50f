"""Fetches what a latched publisher sent before the node started."""

from rclpy.node import Node

from .polled import PolledSubscription
from .rclpy_internals import Delivery

_DEPTH = 10
# A publisher replays its history oldest first, so a message is the last only once no more follow.
_QUIET_SECONDS = 0.1


class LatchedReader:
    """A transient-local subscription beside a volatile one, which gets no history.

    It exists only while it is needed, since it is incompatible with volatile publishers.
    """

    def __init__(self, node: Node, message_type: type, name: str) -> None:
        self._node, self._type, self._name = node, message_type, name
        self._subscription: PolledSubscription | None = None
        self._newest: Delivery | None = None
        self._quiet_at = 0.0

    def read(self, seconds: float) -> Delivery | None:
        """Keep calling it. Gives the newest message, once, when the history has all come."""
        if self._subscription is None:
            self._subscription = PolledSubscription(
                self._node, self._type, self._name, _DEPTH, "reliable", "transient_local"
            )
        for delivery in self._subscription.take():
            self._quiet_at = seconds + _QUIET_SECONDS
            if self._newest is None or _sent_ns(delivery) >= _sent_ns(self._newest):
                self._newest = delivery
        if seconds < self._quiet_at:
            return None
        newest, self._newest = self._newest, None
        return newest

    def close(self) -> None:
        if self._subscription is not None:
            self._subscription.close()
            self._subscription = self._newest = None


def _sent_ns(delivery: Delivery) -> int:
    return int(delivery[1]["source_timestamp"])
