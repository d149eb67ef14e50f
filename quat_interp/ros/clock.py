"""The time that the engine runs on, how it relates to stamps, and waiting for it."""

import time
from collections.abc import Sequence
from typing import Any

from rclpy.node import Node
from rosgraph_msgs.msg import Clock

from .transport import rclpy_internals
from .transport.polled import PolledSubscription
from .wire import decode

_STEP_NS = 1_000_000  # The system clock has stepped when it is this far from where it should be.
_LONGEST_WAIT_SECONDS = 0.02  # Inputs are read, and a stop is noticed, at least this often.
_SHORTEST_WAIT_SECONDS = 2e-5  # Even an overloaded tick lets services and diagnostics run.


class NodeClock:
    """Node time: simulated time as it is, and otherwise the system time without its steps.

    A step of the system clock shifts stamps against node time instead, so the motion stays smooth.
    `jumps` counts the moments after which earlier stamps mean nothing.
    """

    def __init__(self, node: Node, most_subscriptions: int) -> None:
        rclpy_internals.detach_time_source(node)
        self._node = node
        self._wait_set = rclpy_internals.WaitSet(node, most_subscriptions)
        self._origin_ns = _system_minus_monotonic()
        self._clock_topic: PolledSubscription | None = None
        self._simulated_ns = self._shift_ns = self.jumps = 0
        self.simulated = False
        self.use_sim_time = node.get_parameter("use_sim_time").value is True
        self.choose_source()

    def choose_source(self) -> bool:
        """Follow `use_sim_time`, on the thread that waits. Returns whether the source changed."""
        if self.simulated == self.use_sim_time:
            return False
        self.simulated, self._simulated_ns, self._shift_ns = not self.simulated, 0, 0
        self.jumps += 1
        if self._clock_topic is None:
            self._clock_topic = PolledSubscription(self._node, Clock, "/clock", 1, "best_effort")
        else:
            self._clock_topic.close()
            self._clock_topic = None
        return True

    def update_ros_clock(self) -> None:
        """Give rclpy the time, which it stamps parameter events with."""
        rclpy_internals.set_ros_clock(self._node, self._simulated_ns if self.use_sim_time else None)

    def now(self) -> int:
        """Nanoseconds, or 0 while there is no simulated time yet."""
        if self.simulated:
            return self._simulated_ns
        now_ns = time.monotonic_ns() + self._origin_ns
        if abs(time.time_ns() - now_ns - self._shift_ns) > _STEP_NS:
            # Or we were preempted between the two readings: measure with care.
            shift_ns = _system_minus_monotonic() - self._origin_ns
            if abs(shift_ns - self._shift_ns) > _STEP_NS:
                self._shift_ns = shift_ns
                self.jumps += 1
        return now_ns

    def to_stamp(self, time_ns: int) -> int:
        return time_ns + self._shift_ns

    def from_stamp(self, stamp_ns: int) -> int:
        """A zero stamp is on no clock, and stays zero."""
        return stamp_ns and stamp_ns - self._shift_ns

    def from_path_stamps(self, stamps_ns: Sequence[int]) -> Sequence[int]:
        """A path counted from zero is on no clock either."""
        if not (self._shift_ns and stamps_ns and stamps_ns[0]):
            return stamps_ns
        return [stamp_ns - self._shift_ns for stamp_ns in stamps_ns]

    def wait_until(self, deadline_ns: int, subscriptions: Sequence[Any]) -> None:
        """Return by the deadline or when simulated time moves; sooner for a message."""
        if self._clock_topic is not None:
            self._wait_set.wait(self._clock_topic.subscriptions, _LONGEST_WAIT_SECONDS)
            for data, _ in self._clock_topic.take():
                if (time_ns := decode.clock(data)) is not None:
                    self.jumps += time_ns < self._simulated_ns
                    self._simulated_ns = time_ns
            return
        seconds = (deadline_ns - self._origin_ns - time.monotonic_ns()) * 1e-9
        if seconds > _LONGEST_WAIT_SECONDS:
            # Never leave a sliver, whose overshoot would make the tick late.
            seconds = min(seconds / 2, _LONGEST_WAIT_SECONDS)
        if subscriptions and seconds > _SHORTEST_WAIT_SECONDS:
            self._wait_set.wait(subscriptions, seconds)
        else:
            time.sleep(max(seconds, _SHORTEST_WAIT_SECONDS))


def _system_minus_monotonic() -> int:
    readings = [(time.monotonic_ns(), time.time_ns(), time.monotonic_ns()) for _ in range(3)]
    before, system, after = min(readings, key=lambda reading: reading[2] - reading[0])
    return system - (before + after) // 2
