"""The node: parameters, services and the slow timers, around the loop that does the work."""

from collections.abc import Callable
from functools import partial
from typing import Any

from rclpy.clock import Clock, ClockType
from rclpy.node import Node
from std_srvs.srv import Trigger

from .diagnostics import Diagnostics
from .loop import Loop
from .outputs import tf_message
from .parameters import accept_changes, declare_settings
from .tf2_check import Tf2Check


class InterpNode(Node):
    """Spin it in one thread and call `loop.run()` in another."""

    def __init__(self) -> None:
        super().__init__("quat_interp")
        self.loop = loop = Loop(self, declare_settings(self))
        self._check = Tf2Check()
        self._check_timer: Any = None
        self._steady = Clock(clock_type=ClockType.STEADY_TIME)  # Goes on when /clock pauses.
        self._schedule_check()
        diagnostics = Diagnostics(self, loop, self._check)
        self.create_timer(1.0, diagnostics.report, clock=self._steady)
        accept_changes(self, self._apply)
        for command in (loop.hold, loop.resume, loop.reset):
            self.create_service(Trigger, f"~/{command.__name__}", partial(self._serve, command))
        diagnostics.say_what_is_awaited()

    def _apply(self, changes: dict[str, Any]) -> None:
        self.loop.configure(changes)
        if "tf2_check_period" in changes:
            self._schedule_check()

    def _serve(self, command: Callable[[], str], request: Any, response: Any) -> Any:
        response.success, response.message = True, command()
        self.get_logger().info(response.message)
        return response

    def _schedule_check(self) -> None:
        if self._check_timer is not None:
            self.destroy_timer(self._check_timer)
            self._check_timer = None
        period = self.loop.shared.settings.tf2_check_period
        if period and self._check.state != "unavailable":
            self._check_timer = self.create_timer(
                max(period, 0.01), self._run_check, clock=self._steady
            )

    def _run_check(self) -> None:
        loop, check = self.loop, self._check
        with loop.lock:
            live = [(body, body.sample) for body in loop.bodies() if body.sample is not None]
            if not live:
                return
            body, sample = live[check.checks % len(live)]
            segment, sent = body.smoother.segment, tf_message(loop.packed_stamp, [body])
        check.run(segment, sent, sample, loop.shared.settings.tf2_check_tolerance)
        if check.state == "failed":
            loop.journal.warn("tf2_check", str(check.failure))
