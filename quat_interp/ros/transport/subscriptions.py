"""The node's input topics, read together and in order of arrival."""

from collections.abc import Sequence
from itertools import cycle
from operator import itemgetter
from typing import Any

from .polled import PolledSubscription
from .rclpy_internals import Delivery

Received = tuple[int, PolledSubscription, Delivery]
"""A message with the system time at which it arrived; 0 where the middleware does not say."""


class Subscriptions:
    """`to_wait_on` holds the rclpy subscriptions of the topics that have a publisher."""

    def __init__(self, inputs: Sequence[PolledSubscription]) -> None:
        self.inputs = inputs
        self.to_wait_on: list[Any] = []
        self._to_survey = cycle(inputs)
        self._connected: list[PolledSubscription] = []
        self._newly_heard: PolledSubscription | None = None  # Is surveyed next, out of turn.

    def survey(self) -> None:
        """Note which topics have publishers. Reading the graph is slow, so topics take turns."""
        next(self._to_survey).survey()
        if self._newly_heard:
            self._newly_heard.survey()
            self._newly_heard = None
        self._connected = [each for each in self.inputs if each.publishers]
        self.to_wait_on = [one for each in self._connected for one in each.subscriptions]

    def take(self, sweep: bool) -> list[Received]:
        """New messages, from topics with a publisher; a `sweep` looks at the others too."""
        taken = []
        for subscription in self.inputs if sweep else self._connected:
            arrival_ns = 0  # It only rises, so that sorting keeps each topic's own order.
            for delivery in subscription.take():
                arrival_ns = max(delivery[1]["received_timestamp"], arrival_ns)
                taken.append((arrival_ns, subscription, delivery))
                if not subscription.publishers:
                    self._newly_heard = subscription
        if len(taken) > 1:
            taken.sort(key=itemgetter(0))
        return taken
