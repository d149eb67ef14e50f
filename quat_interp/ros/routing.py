"""The input topics, and where each one's messages go."""

import time
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

from geometry_msgs.msg import TwistStamped
from nav_msgs.msg import Path
from rclpy.node import Node
from sensor_msgs.msg import JointState
from std_msgs.msg import Bool
from trajectory_msgs.msg import JointTrajectory

from tf2_msgs.msg import TFMessage

from ..motion import TargetRefused
from .bodies.main_body import MainBody
from .bodies.tf_bodies import TfBodies
from .topics import INPUTS
from .transport.polled import PolledSubscription
from .transport.rclpy_internals import Delivery
from .transport.subscriptions import Received, Subscriptions
from .transport.target_topics import POSE_TOPICS
from .wire import decode
from .wire.targets import Target, Waypoints

STREAM_DEPTH = 50  # The longest burst that is taken whole.
MOST_PER_SECOND = 2000  # Stream targets. More would take the time that the tick needs.
_PATH_DEPTH = 10  # Each path replaces the one before, and may be megabytes long.
_LEAST_TF_DEPTH = 100


class _Route(NamedTuple):
    """`handle` is given the subscription, the time of arrival and the message."""

    message_type: type
    handle: Callable[[PolledSubscription, int, Delivery], None]
    depth: int = STREAM_DEPTH
    is_stream: bool = True  # In a flood, all but its newest messages may be skipped.


class FloodLimit:
    """A token bucket for the targets of streams."""

    def __init__(self) -> None:
        self._allowance, self._allowed_at = 0.0, 0.0

    def surplus(self, count: int, seconds: float) -> int:
        """How many of `count` targets to skip: none of a burst, the oldest of a flood."""
        earned = (seconds - self._allowed_at) * MOST_PER_SECOND
        allowance = min(self._allowance + earned, STREAM_DEPTH)
        used = min(count, max(int(allowance), 1))
        self._allowance, self._allowed_at = max(allowance - used, 0.0), seconds
        return count - used


class Router:
    """`own_tf` is the last message that we sent on /tf, which may come back on target_tf."""

    def __init__(
        self, node: Node, main: MainBody, tf_bodies: TfBodies, engage: Callable[[int, bool], None]
    ) -> None:
        self._main, self._tf_bodies, self._clock = main, tf_bodies, main.context.clock
        settings = main.context.settings
        # Each body may come in a message of its own.
        tf_depth = max(settings.max_bodies, _LEAST_TF_DEPTH)
        routes = {
            **{name: _Route(kind, partial(self._offer, read)) for name, kind, read in POSE_TOPICS},
            "target_path": _Route(
                Path, partial(self._offer, decode.path), _PATH_DEPTH, is_stream=False
            ),
            "target_twist": _Route(TwistStamped, self._jog),
            "target_gripper": _Route(
                JointState,
                partial(self._decode_and_call, decode.joint_state, main.set_gripper),
                is_stream=False,
            ),
            "target_gripper_path": _Route(
                JointTrajectory,
                partial(self._decode_and_call, decode.joint_trajectory, main.set_gripper_path),
                _PATH_DEPTH,
                is_stream=False,
            ),
            "target_tf": _Route(TFMessage, self._collect_transforms, tf_depth, is_stream=False),
            "engage": _Route(
                Bool, partial(self._decode_and_call, decode.flag, engage), is_stream=False
            ),
        }
        qos = settings.target_reliability, settings.target_durability
        inputs = {
            name: PolledSubscription(
                node, routes[name].message_type, name, routes[name].depth, *qos
            )
            for name in INPUTS
        }
        self._routes = {inputs[name]: route for name, route in routes.items()}
        self.subscriptions = Subscriptions(list(self._routes))
        self._tf_input, self.button = inputs["target_tf"], inputs["engage"]
        self.own_tf = b""
        self._earliest_ns = 0
        self._flood_limit = FloodLimit()
        self._transforms: list[tuple[int, Delivery]] = []

    def deliver(self, taken: list[Received], earliest_ns: int, now_ns: int) -> None:
        """Pass messages on in order of arrival, which is held between the two times given."""
        clock, routes, self._earliest_ns = self._clock, self._routes, earliest_ns
        streamed = sum(routes[source].is_stream for _, source, _ in taken)
        surplus = self._flood_limit.surplus(streamed, time.monotonic())
        for received_ns, source, delivery in taken:
            route = routes[source]
            if surplus and route.is_stream:
                surplus -= 1
                continue
            # The middleware's times are the system's, also in a simulation.
            known = received_ns and not clock.simulated
            arrival_ns = clock.from_stamp(received_ns) if known else now_ns
            route.handle(source, min(max(arrival_ns, earliest_ns), now_ns), delivery)
        if self._transforms:
            transforms, self._transforms = self._transforms, []
            self._tf_bodies.hear(self._tf_input, transforms)

    def _offer(
        self,
        read: Callable[[bytes], Target | Waypoints],
        source: PolledSubscription,
        arrival_ns: int,
        delivery: Delivery,
    ) -> None:
        main, what, (data, info) = self._main, f"a target on {source.topic}", delivery
        try:
            target = read(data)
        except TargetRefused as error:
            main.refuse(error.cause, what, error)
            main.report_undecodable(arrival_ns, decode.header_stamp(data))
            return
        if self._clock.simulated and self._earliest_ns < target.stamp_ns < arrival_ns:
            arrival_ns = target.stamp_ns  # It came between two /clock messages, and says when.
        main.sources.note(time.monotonic(), source.topic, source.publishers, info, target)
        if main.offer(arrival_ns, target, what):
            main.heard_on = source.topic

    def _jog(self, source: PolledSubscription, arrival_ns: int, delivery: Delivery) -> None:
        self._main.sources.note(
            time.monotonic(), source.topic, source.publishers, delivery[1], None
        )
        self._decode_and_call(decode.twist, self._main.jog, source, arrival_ns, delivery)
        if self._main.heard_ns == arrival_ns:
            self._main.heard_on = source.topic

    def _decode_and_call(
        self,
        read: Callable[[bytes], Any],
        take: Callable[[int, Any], None],
        source: PolledSubscription,
        arrival_ns: int,
        delivery: Delivery,
    ) -> None:
        try:
            take(arrival_ns, read(delivery[0]))
        except TargetRefused as error:
            self._main.refuse(error.cause, f"a message on {source.topic}", error)

    def _collect_transforms(
        self, source: PolledSubscription, arrival_ns: int, delivery: Delivery
    ) -> None:
        if delivery[0] != self.own_tf:
            self._transforms.append((arrival_ns, delivery))
