"""The node: parameters, services and the slow timers, around the loop that does the work."""

from collections.abc import Callable
from functools import partial
from typing import Any

from rclpy.clock import Clock, ClockType
from rclpy.node import Node
from std_srvs.srv import Trigger

from ..settings.params_file import NODE_NAME, USE_SIM_TIME, split_off_foreign
from . import parameters
from .bodies.body import tf_message
from .health import reporter
from .health.tf2_check import Tf2Check
from .loop import Loop
from .transport import rclpy_internals

_SHORTEST_CHECK_PERIOD = 0.01  # Seconds. More checks than that would starve the tick.


class InterpNode(Node):
    """Spin it in one thread and call `loop.run()` in another."""

    def __init__(self) -> None:
        super().__init__(NODE_NAME)
        rclpy_internals.check(self)
        self.loop = loop = Loop(self, parameters.declare_settings(self))
        self._check = Tf2Check()
        self._check_timer: Any = None
        self._steady = Clock(clock_type=ClockType.STEADY_TIME)  # Goes on when /clock pauses.
        self._schedule_check()
        health = reporter.Reporter(self, loop, self._check)
        self.create_timer(reporter.PERIOD, health.report, clock=self._steady)
        parameters.refuse_unused_qos_overrides(self)
        parameters.accept_changes(self, self._apply)
        for command in (loop.hold, loop.resume, loop.reset):
            self.create_service(Trigger, f"~/{command.__name__}", partial(self._serve, command))
        health.log_waiting_state()
        loop.on_output_change = self.create_guard_condition(health.log_waiting_state).trigger

    def _apply(self, request: dict[str, Any]) -> None:
        loop = self.loop
        changes, _ = split_off_foreign(request)
        use_sim_time = USE_SIM_TIME.parse(request.get(USE_SIM_TIME.name, loop.clock.use_sim_time))
        loop.configure(parameters.check_frames(loop.context.settings.changed(**changes)))
        loop.clock.use_sim_time = use_sim_time
        loop.clock.update_ros_clock()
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
        period = self.loop.context.settings.tf2_check_period
        if period and self._check.state != "unavailable":
            self._check_timer = self.create_timer(
                max(period, _SHORTEST_CHECK_PERIOD), self._run_check, clock=self._steady
            )

    def _run_check(self) -> None:
        """Check one body. They take turns, with the main body last."""
        loop, check = self.loop, self._check
        with loop.lock:
            main, others = loop.main, loop.tf_bodies.output.shown
            count = len(others) + (main.sample is not None)
            if not count:
                return
            turn = check.checks % count
            if turn == len(others):
                ids, sample, segment = main.ids, main.sample, main.smoother.segment
            else:
                ids = others[turn].ids
                sample, segment = loop.tf_bodies.motion_of(others[turn])
            if sample is None:
                return
            sent = tf_message(loop.packed_stamp, ids, sample)
        check.run(segment, sent, sample, loop.context.settings.tf2_check_tolerance)
