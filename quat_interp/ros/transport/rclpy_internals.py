"""Every use of what rclpy does not promise to keep, and the check that it is still there.

The executor spends more on one message than a whole tick costs, so the tick goes round it.
"""

from collections.abc import Callable, Iterable
from functools import partial, reduce
from typing import Any

from rclpy.impl.implementation_singleton import rclpy_implementation as _rcl
from rclpy.node import Node
from rclpy.time import Time

try:
    from rclpy.event_handler import PublisherEventCallbacks, SubscriptionEventCallbacks
except ImportError:  # Humble
    from rclpy.qos_event import PublisherEventCallbacks, SubscriptionEventCallbacks

Delivery = tuple[bytes, dict[str, Any]]
"""A serialised message with the middleware's account of it (`received_timestamp` and so on)."""

RCLError = _rcl.RCLError
UnknownROSArgsError = _rcl.UnknownROSArgsError

_USED_IN_RCL = (
    "Subscription.take_message",
    "Publisher.publish_raw",
    "Publisher.get_subscription_count",
    "Node.get_count_publishers",
    "WaitSet.clear_entities",
    "WaitSet.add_subscription",
    "WaitSet.wait",
)
_USED_IN_NODE = (
    "_parameter_overrides",
    "_time_source._on_parameter_event",
    "_time_source.ros_time_is_active",
    "_clock._set_ros_time_is_active",
)


def check(node: Node) -> None:
    """Raise ImportError now, before a robot follows the output, if this rclpy lacks something."""
    for owner, names in ((_rcl, _USED_IN_RCL), (node, _USED_IN_NODE)):
        for name in names:
            try:
                reduce(getattr, name.split("."), owner)
            except AttributeError:
                raise ImportError(
                    f"this release of rclpy is not supported: it has no {name}"
                ) from None


def parameter_overrides(node: Node) -> dict[str, Any]:
    """Every parameter given at the start. ROS shows those that nobody declares nowhere else."""
    return dict(node._parameter_overrides)


def detach_time_source(node: Node) -> None:
    """Keep rclpy from following `use_sim_time`: it would spend three ticks on each /clock."""
    node.remove_on_set_parameters_callback(node._time_source._on_parameter_event)
    node._time_source.ros_time_is_active = False


def set_ros_clock(node: Node, simulated_ns: int | None) -> None:
    """Make `node.get_clock()` show this time, or for None the system's."""
    clock = node._clock
    clock._set_ros_time_is_active(simulated_ns is not None)
    if simulated_ns is not None:
        clock.set_ros_time_override(Time(nanoseconds=simulated_ns, clock_type=clock.clock_type))


def count_publishers(node: Node, resolved_topic: str) -> int:
    return int(node.handle.get_count_publishers(resolved_topic))


def raw_taker(subscription: Any) -> Callable[[], Delivery | None]:
    """A function that takes the subscription's next message, if there is one."""
    return partial(subscription.handle.take_message, subscription.msg_type, True)


def raw_sender(publisher: Any) -> Callable[[bytes], None] | None:
    """A function that publishes bytes, or None while nobody subscribes."""
    handle = publisher.handle
    return handle.publish_raw if handle.get_subscription_count() else None


def no_subscription_events() -> Any:
    """An executor that waits on a subscription's QoS event spins while a message is unread."""
    return SubscriptionEventCallbacks(use_default_callbacks=False)


def on_incompatible_subscriber(callback: Callable[[Any], None]) -> Any:
    return PublisherEventCallbacks(incompatible_qos=callback, use_default_callbacks=False)


class WaitSet:
    """Sleeps until a message arrives. For one thread."""

    def __init__(self, node: Node, capacity: int) -> None:
        self._wait_set = _rcl.WaitSet(capacity, 0, 0, 0, 0, 0, node.context.handle)

    def wait(self, subscriptions: Iterable[Any], seconds: float) -> None:
        """Block, without the GIL, until one of them has something to take or the time is up."""
        wait_set = self._wait_set
        wait_set.clear_entities()
        for subscription in subscriptions:
            wait_set.add_subscription(subscription.handle)
        wait_set.wait(int(seconds * 1e9))
