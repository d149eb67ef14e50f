"""Once a second: what the node is waiting for, what is wrong, and its figures."""

import time
from typing import Any

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue
from rclpy.node import Node
from rclpy.time import Time

from ..motion import Status
from .loop import Loop
from .rivals import find_rivals
from .tf2_check import Tf2Check

_RATE_SHORTFALL = 0.9


class Diagnostics:
    def __init__(self, node: Node, loop: Loop, check: Tf2Check) -> None:
        self._node, self._loop, self._check = node, loop, check
        self._publisher = node.create_publisher(DiagnosticArray, "/diagnostics", 10)
        self._name = node.get_fully_qualified_name()
        self._then, self._ticks_then, self._refused_then = time.monotonic(), 0, 0
        self._slow_reports = self._stalls_then = 0
        self._awaited = ""

    def say_what_is_awaited(self) -> str:
        with self._loop.lock:
            awaited = self._waiting_for()
        if awaited != self._awaited:
            self._awaited = awaited
            self._node.get_logger().info(awaited or f"Publishing {self._describe_output()}")
        return awaited

    def report(self) -> None:
        loop, check = self._loop, self._check
        with loop.lock:
            loop.fleet.drop_silent(loop.now_ns)
            bodies = loop.bodies()
            refused, ticks, now = dict(loop.journal.refused), loop.pacer.ticks, time.monotonic()
        statuses = []
        for body in bodies:
            with loop.lock:  # Body by body, so that a large fleet does not hold up the tick.
                statuses.append(body.smoother.status())
        rate = (ticks - self._ticks_then) / (now - self._then)

        lasting = self._engine_problems(statuses) | find_rivals(self._node, loop)
        lasting |= self._rate_problem(rate, now - self._then)
        for inlet in loop.inputs.inlets:
            if why := inlet.mismatch:
                lasting[inlet.topic] = f"A publisher on {inlet.topic} cannot be heard: {why}"
        loop.journal.update_standing(lasting)
        warnings = [self.say_what_is_awaited(), *lasting.values()]
        if newly_refused := sum(refused.values()) - self._refused_then:
            warnings.append(f"Refused {newly_refused} targets")
        with loop.lock:
            idle = (s.stale or s.target_age is None for s in statuses)
            overdue = (b for b, is_idle in zip(bodies, idle, strict=True) if is_idle and b.waiting)
            lacking = next(((b.waiting[0][1], b.parent) for b in overdue), None)
        ages = [status.target_age for status in statuses if status.target_age is not None]
        stale = sum(status.stale for status in statuses)
        if lacking:
            warnings.append(f"Targets wait for tf from {lacking[0]!r} to {lacking[1]!r}")
        elif any(status.stale and status.streaming for status in statuses):
            warnings.append("The stream of targets has stopped")
        stalls = max(status.stalls for status in statuses)
        if stalls > self._stalls_then:
            text = f"The tick stalled, and the output resumed from rest ({stalls} stalls so far)"
            loop.journal.warn("stall", text)
            warnings.append(text)
        self._stalls_then = stalls
        self._then, self._ticks_then, self._refused_then = now, ticks, sum(refused.values())

        figures = {
            "rate": f"{rate:.1f}",
            "missed_ticks": loop.pacer.missed,
            "stalls": stalls,
            "target_age": f"{max(ages):.3f}" if ages else "none",
            "stale": bool(stale),
            "settled": bool(loop.outputs.settled),
            "holding": loop.shared.holding,
            "held_back_by": next((s.held_back_by for s in statuses if s.held_back_by), "none"),
            "bodies": len(bodies) - 1,
            "refused": sum(refused.values()),
            **{f"refused_{cause}": count for cause, count in sorted(refused.items())},
            "norm_drift": f"{max(status.norm_drift for status in statuses):.3g}",
            "renormalizations": sum(status.renormalizations for status in statuses),
            "tf2_check": check.state if loop.shared.settings.tf2_check_period else "off",
            "tf2_checks": check.checks,
            "tf2_check_failures": check.failures,
            "tf2_check_error": f"{check.error:.3g}" if check.checks else "none",
        }
        self._publish(check.failure, [text for text in warnings if text], figures)
        if check.state != "failed" or not loop.shared.settings.tf2_check_period:
            check.failure = None

    def _publish(self, error: str | None, warnings: list[str], figures: dict[str, Any]) -> None:
        if not self._publisher.get_subscription_count():
            return
        loop = self._loop
        status = DiagnosticStatus(name=self._name, hardware_id="none")
        status.level = status.ERROR if error else status.WARN if warnings else status.OK
        normal = "Holding" if loop.shared.holding else "Following"
        status.message = "; ".join([error, *warnings] if error else warnings) or normal
        status.values = [KeyValue(key=k, value=str(v).lower()) for k, v in figures.items()]
        message = DiagnosticArray(status=[status])
        message.header.stamp = Time(nanoseconds=loop.now_ns + loop.timeline.shift_ns).to_msg()
        self._publisher.publish(message)

    def _waiting_for(self) -> str:
        loop, main = self._loop, self._loop.main
        if loop.timeline.simulated and not loop.timeline.now():
            return "Waiting for /clock, because use_sim_time is true"
        if main.sample is not None or loop.fleet.bodies:
            return ""
        start_frame = loop.shared.settings.start_frame
        if main.awaiting_start and main.parent:
            why = f": {main.start_trouble}" if main.start_trouble else ""
            return f"Waiting for tf to give start_frame {start_frame!r} in {main.parent!r}{why}"
        topics = ", ".join(inlet.topic for inlet in loop.inputs.inlets)
        then = f", then for start_frame {start_frame!r} in its frame" if main.awaiting_start else ""
        return f"Waiting for a target on {topics}{then}"

    def _describe_output(self) -> str:
        main, settings = self._loop.main, self._loop.shared.settings
        if main.sample is None:
            return (
                f"the frames from target_tf on /tf at {min(settings.tf_rate, settings.rate):g} Hz"
            )
        text = f"{main.child!r} in {main.parent!r} at {settings.rate:g} Hz"
        if main.sample.position is None:
            text += "; smoothed_pose waits for a position, from a target or start_position"
        return text

    def _engine_problems(self, statuses: list[Status]) -> dict[str, str]:
        problems, settings = {}, self._loop.shared.settings
        for status in statuses:
            if limit := status.held_back_by:
                problems[limit] = (
                    f"The limits are holding the output back: raise {limit}"
                    f" (now {getattr(settings, limit):g}) if the robot allows"
                )
            if status.clock_offset is not None:
                problems["clock_offset"] = (
                    f"Target stamps are {status.clock_offset:+.3f} s from this node's clock;"
                    " following them by arrival time. Check use_sim_time and clock sync"
                )
        if self._loop.fleet.bodies and not settings.tf_rate:
            problems["tf_rate"] = "Frames from target_tf have no output, because tf_rate is 0"
        return problems

    def _rate_problem(self, rate: float, seconds: float) -> dict[str, str]:
        wanted = self._loop.shared.settings.rate
        slow = rate + 1 / seconds < _RATE_SHORTFALL * wanted and not self._loop.timeline.simulated
        self._slow_reports = self._slow_reports + 1 if slow else 0
        if self._slow_reports < 2:
            return {}
        return {"rate": f"Ticking at {rate:.0f} Hz, short of rate {wanted:g}: the CPU is too busy"}
