"""Finds another node that also sends one of our command topics or one of our frames.

The graph lists silent and dead publishers too, and on /tf it says nothing of frames. So where it
shows another publisher, we listen for a moment, now and then, for messages that are not ours.
"""

from collections.abc import Callable, Collection
from contextlib import suppress
from threading import Lock

from rclpy.node import Node

from ...motion import TargetRefused
from ..transport import rclpy_internals
from ..transport.polled import PolledSubscription
from ..transport.publishers import RawPublisher
from ..wire import decode
from ..wire.targets import frame_name

_CHECKS_BETWEEN = 4  # Listening costs the tick a copy of each message, so mostly we do not.
_DEPTH = 200  # Beside 1 kHz of our own, this still holds a message of a 10 Hz sender.
_MOST_BYTES_DECODED = 200_000  # About 2 ms of work, on a thread that shares the tick's GIL.


class OutputMonitor:
    """Watches one topic. `lock` is the tick's."""

    def __init__(self, node: Node, publisher: RawPublisher, lock: Lock) -> None:
        self._node, self._publisher, self._lock = node, publisher, lock
        self.topic = publisher.topic
        self._subscription: PolledSubscription | None = None
        self._sent: set[int] = set()
        self._sent_before: set[int] = set()
        self._others = self._checks_to_skip = 0

    def check(self, is_publishing: bool, find: Callable[[list[bytes]], str]) -> str:
        """Apply `find` to other publishers' messages since the last check, and return its result.

        We go on listening for as long as it finds something.
        """
        others = (
            rclpy_internals.count_publishers(self._node, self.topic) - 1 if is_publishing else 0
        )
        self._checks_to_skip = 0 if others > self._others else self._checks_to_skip - 1
        self._others = others
        if self._subscription is None:
            if others > 0 and self._checks_to_skip <= 0:
                self._record_sent_messages(True)
                kind, name = self._publisher.message_type, self._publisher.name
                self._subscription = PolledSubscription(
                    self._node, kind, name, _DEPTH, "best_effort"
                )
            return ""
        heard = [data for data, _ in self._subscription.take()]
        with self._lock:
            ours = self._sent_before, self._sent
            self._sent_before, self._sent = self._sent, set()
        theirs = [data for data in heard if not any(_key(data) in keys for keys in ours)]
        if is_publishing and theirs and (found := find(theirs)):
            return found
        self._subscription.close()
        self._subscription = None
        self._checks_to_skip = _CHECKS_BETWEEN
        self._record_sent_messages(False)
        return ""

    def _record_sent_messages(self, on: bool) -> None:
        with self._lock:
            self._publisher.on_sent = (lambda data: self._sent.add(_key(data))) if on else None
            self._publisher.check_subscribers()


def find_frame(frames: Collection[str], messages: list[bytes]) -> str:
    """One of `frames` that these TFMessages give as a child, or ""."""
    budget = _MOST_BYTES_DECODED
    for data in reversed(messages):
        with suppress(TargetRefused):
            for child, _ in decode.transforms(data):
                if (name := frame_name(child)) in frames:
                    return name
        if (budget := budget - len(data)) < 0:
            break
    return ""


def _key(data: bytes) -> int:
    return hash(data[decode.PREAMBLE_BYTES :])  # The middleware may rewrite the preamble.
