"""The time that the engine runs on, and waiting for it."""

import struct
import time
from collections.abc import Sequence

from rclpy.node import Node
from rosgraph_msgs.msg import Clock

from .inlet import Inlet
from .waiter import Waiter

_STEP_NS = 1_000_000  # The system clock has stepped when it is this far from where it should be.
_LAST_STAMP_NS = 2**31 * 1_000_000_000
_LONGEST_WAIT = 0.02  # Inputs are read, and a stop is noticed, at least this often.
_SHORTEST_WAIT = 2e-5  # Even an overloaded tick lets services and diagnostics run.


class Timeline:
    """Simulated time as it is; otherwise the system time without its steps.

    A step of the system clock moves `shift_ns` instead, so the motion stays smooth in real time.
    A stamp is a time on this line plus `shift_ns`.
    """

    def __init__(self, node: Node) -> None:
        self._node = node
        self._waiter = Waiter(node)
        self._origin_ns = _system_minus_monotonic()
        self._clock_inlet: Inlet | None = None
        self._simulated_ns = 0
        self.simulated = False
        self.shift_ns = 0
        self.choose_source()

    def choose_source(self) -> None:
        """Follow `use_sim_time`."""
        if self.simulated == self._node.get_clock().ros_time_is_active:
            return
        self.simulated, self._simulated_ns, self.shift_ns = not self.simulated, 0, 0
        if self._clock_inlet is not None:
            self._clock_inlet.close()
            self._clock_inlet = None
            return
        # We read /clock in place of rclpy, whose executor would cost three ticks a message.
        for subscription in list(self._node.subscriptions):
            if subscription.msg_type is Clock:
                self._node.destroy_subscription(subscription)
        self._clock_inlet = Inlet(self._node, Clock, "/clock", 1, "best_effort")

    def now(self) -> int:
        """Nanoseconds, or 0 while there is no simulated time yet."""
        if self.simulated:
            return self._simulated_ns
        now_ns = time.monotonic_ns() + self._origin_ns
        if abs(time.time_ns() - now_ns - self.shift_ns) > _STEP_NS:
            # Or we were preempted between the two readings: measure with care.
            shift_ns = _system_minus_monotonic() - self._origin_ns
            if abs(shift_ns - self.shift_ns) > _STEP_NS:
                self.shift_ns = shift_ns
        return now_ns

    def wait_until(self, deadline_ns: int, inlets: Sequence[Inlet]) -> None:
        """Return by the deadline or when simulated time moves; sooner for a message on `inlets`."""
        if self._clock_inlet is not None:
            self._waiter.wait([self._clock_inlet], _LONGEST_WAIT)
            for data, _ in self._clock_inlet.take():
                whole, nanoseconds = struct.unpack_from("<iI", data.ljust(12, b"\0"), 4)
                if 0 <= (time_ns := whole * 1_000_000_000 + nanoseconds) < _LAST_STAMP_NS:
                    self._simulated_ns = time_ns
            return
        seconds = (deadline_ns - self._origin_ns - time.monotonic_ns()) * 1e-9
        if seconds > _LONGEST_WAIT:
            # Never leave a sliver, whose overshoot would make the tick late.
            seconds = min(seconds / 2, _LONGEST_WAIT)
        if inlets and seconds > _SHORTEST_WAIT:
            self._waiter.wait(inlets, seconds)
        else:
            time.sleep(max(seconds, _SHORTEST_WAIT))


def _system_minus_monotonic() -> int:
    readings = [(time.monotonic_ns(), time.time_ns(), time.monotonic_ns()) for _ in range(3)]
    before, system, after = min(readings, key=lambda reading: reading[2] - reading[0])
    return system - (before + after) // 2
