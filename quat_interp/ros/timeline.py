"""The time that the engine runs on, and waiting for it."""

import threading
import time

from rclpy.clock import JumpThreshold, ROSClock
from rclpy.duration import Duration

_STEP_NS = 1_000_000  # The system clock has stepped when it is this far from where it should be.
_LAST_STAMP_NS = 2**31 * 1_000_000_000
_LONGEST_WAIT = 0.02  # Inputs are read, and a stop is noticed, at least this often.
_SHORTEST_WAIT = 2e-5  # Even an overloaded tick lets services and diagnostics run.


class Timeline:
    """Simulated time as it is; otherwise the system time without its steps.

    A step of the system clock moves `shift_ns` instead, so the motion stays smooth in real time.
    A stamp is a time on this line plus `shift_ns`.
    """

    def __init__(self, clock: ROSClock) -> None:
        self._clock = clock
        self._origin_ns = _system_minus_monotonic()
        self._changed = threading.Event()
        self.simulated: bool = clock.ros_time_is_active
        self.shift_ns = 0
        every_change = JumpThreshold(
            min_forward=Duration(nanoseconds=1),
            min_backward=Duration(nanoseconds=-1),
            on_clock_change=True,
        )
        self._jump_handle = clock.create_jump_callback(every_change, post_callback=self._on_change)

    def now(self) -> int:
        """Nanoseconds, or 0 while there is no usable simulated time."""
        if self.simulated:
            self.shift_ns = 0
            simulated_ns: int = self._clock.now().nanoseconds
            return simulated_ns if simulated_ns < _LAST_STAMP_NS else 0
        now_ns = time.monotonic_ns() + self._origin_ns
        if abs(time.time_ns() - now_ns - self.shift_ns) > _STEP_NS:
            # Or we were preempted between the two readings: measure with care.
            shift_ns = _system_minus_monotonic() - self._origin_ns
            if abs(shift_ns - self.shift_ns) > _STEP_NS:
                self.shift_ns = shift_ns
        return now_ns

    def wait_until(self, deadline_ns: int) -> None:
        """Return at the deadline, when simulated time moves, or after a short while."""
        if self.simulated:
            self._changed.wait(_LONGEST_WAIT)
            self._changed.clear()
            return
        seconds = (deadline_ns - self._origin_ns - time.monotonic_ns()) * 1e-9
        if seconds > _LONGEST_WAIT:
            # Never leave a sliver, whose overshoot would make the tick late.
            seconds = min(seconds / 2, _LONGEST_WAIT)
        time.sleep(seconds if seconds > _SHORTEST_WAIT else _SHORTEST_WAIT)

    def _on_change(self, jump: object) -> None:
        self.simulated = self._clock.ros_time_is_active
        self._changed.set()


def _system_minus_monotonic() -> int:
    readings = [(time.monotonic_ns(), time.time_ns(), time.monotonic_ns()) for _ in range(3)]
    before, system, after = min(readings, key=lambda reading: reading[2] - reading[0])
    return system - (before + after) // 2
