"""Sleeps until a message arrives."""

from collections.abc import Sequence

from rclpy.impl.implementation_singleton import rclpy_implementation
from rclpy.node import Node

from .inlet import Inlet

_MOST_SUBSCRIPTIONS = 12


class Waiter:
    """For one thread."""

    def __init__(self, node: Node) -> None:
        self._wait_set = rclpy_implementation.WaitSet(
            _MOST_SUBSCRIPTIONS, 0, 0, 0, 0, 0, node.context.handle
        )

    def wait(self, inlets: Sequence[Inlet], seconds: float) -> None:
        """Block, without the GIL, until one of them has something to take or the time is up."""
        wait_set = self._wait_set
        wait_set.clear_entities()
        for inlet in inlets:
            for handle in inlet.handles:
                wait_set.add_subscription(handle)
        wait_set.wait(int(seconds * 1e9))
