"""Once a second: takes a snapshot of the node, and logs and publishes its diagnosis."""

import time
from collections import deque
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import islice

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue
from rclpy.node import Node
from rclpy.time import Time

from ..bodies.body import Body, FramedBody
from ..bodies.main_body import MainBody
from ..loop import Loop
from ..topics import TARGETS
from ..transport.publishers import create_publisher
from . import diagnostics
from .diagnostics import BodyState, MainState, Report, Snapshot, Tf2State
from .shared_outputs import OutputMonitor, find_frame
from .tf2_check import Tf2Check

PERIOD = 1.0  # Seconds, as REP 107 has it.
_DEPTH = 10
_BODIES_AT_ONCE = 50  # Their states hold up the tick for about 0.5 ms.


class Reporter:
    def __init__(self, node: Node, loop: Loop, check: Tf2Check) -> None:
        self._node, self._loop, self._check = node, loop, check
        self._publisher = create_publisher(node, loop.log, DiagnosticArray, "/diagnostics", _DEPTH)
        self._commands = [OutputMonitor(node, each, loop.lock) for each in loop.publishers.commands]
        self._tf = OutputMonitor(node, loop.publishers.tf, loop.lock)
        targets = [each for each in loop.subscriptions.inputs if each.name in TARGETS]
        remapped = [each for each in targets if each.is_remapped]
        self._target_topics = [each.topic for each in remapped or targets]
        self._explained: set[str] = set()  # The inputs whose best-effort publisher was logged.
        self._history = deque([self._snapshot()], maxlen=diagnostics.SLOW_REPORTS + 1)
        self._awaited = ""

    def log_waiting_state(self) -> None:
        loop = self._loop
        with loop.lock:
            any_other = list(islice(loop.tf_bodies.bodies.values(), 1))
            others = loop.tf_bodies.states(any_other) if any_other else []
            now = self._snapshot_of([_state_of(loop.main), *others], {})
        if diagnostics.has_just_lost_start(self._history[-1], now):
            return
        if (awaited := diagnostics.waiting_for(now)) != self._awaited:
            self._awaited = awaited
            self._node.get_logger().info(awaited or diagnostics.describe_output(now))

    def report(self) -> None:
        self.log_waiting_state()  # First, because it compares with the last report.
        self._history.append(self._snapshot())
        self._log_best_effort()
        report = diagnostics.diagnose(self._history)
        for problem in report.problems:
            if problem.kind:
                self._loop.log.log_once(problem.kind, problem.text, problem.is_error)
        if self._publisher.get_subscription_count():
            self._publish(report, self._loop.clock.to_stamp(self._history[-1].now_ns))

    def _log_best_effort(self) -> None:
        for source in self._loop.subscriptions.inputs:
            is_heard = source.has_added_best_effort and source.publishers and not source.mismatch
            if is_heard and source.name not in self._explained:
                self._explained.add(source.name)
                self._node.get_logger().info(
                    f"Receiving best-effort on {source.topic} too. Its publisher may warn that"
                    " no messages will be sent because of RELIABILITY, but they do arrive"
                )

    def _snapshot(self) -> Snapshot:
        loop = self._loop
        with loop.lock:
            states, others = [_state_of(loop.main)], list(loop.tf_bodies.bodies.values())
            competing = _find_competing([loop.main])
        for first in range(0, len(others), _BODIES_AT_ONCE):
            with loop.lock:
                states += loop.tf_bodies.states(some := others[first : first + _BODIES_AT_ONCE])
                competing = competing or _find_competing(some)
            time.sleep(0)  # Or the tick would not get the lock.
        findings = {"competing_sources": self._name_sources(*competing)} if competing else {}
        findings.update(self._graph_findings(states))
        with loop.lock:
            states[0] = _state_of(loop.main)  # Again, to be of one tick with the rest of its state.
            return self._snapshot_of(states, findings | loop.log.take_incidents())

    def _snapshot_of(self, states: list[BodyState], findings: dict[str, str]) -> Snapshot:
        """Call with the loop's lock held."""
        loop, check = self._loop, self._check
        return Snapshot(
            settings=loop.context.settings,
            bodies=states,
            seconds=time.monotonic(),
            now_ns=loop.clock.now(),
            ticks=loop.pacer.ticks,
            missed_ticks=loop.pacer.missed,
            dropouts=loop.dropouts.count,
            simulated=loop.clock.simulated,
            holding=loop.context.holding,
            settled=loop.publishers.settled,
            input_topics=self._target_topics,
            main=_main_state_of(loop.main),
            button_topic=loop.router.button.topic,
            button_is_awaited=loop.holds.button_is_awaited,
            button_timed_out=loop.holds.button_timed_out,
            held_by_service=loop.holds.by_service,
            refused=dict(loop.log.refused),
            findings=findings,
            tf2=Tf2State(check.state, check.checks, check.failures, check.error, check.failure),
        )

    def _name_sources(self, child: str, topics: list[str]) -> str:
        senders = {
            f"{info.node_name} on {source.topic}"
            for source in self._loop.subscriptions.inputs
            if source.topic in topics
            for info in source.publishers_info()
        }
        return f"Several sources send targets for {child!r} at once: {', '.join(sorted(senders))}"

    def _graph_findings(self, bodies: list[BodyState]) -> Iterator[tuple[str, str]]:
        inputs = self._loop.subscriptions.inputs
        for source in inputs:
            if why := source.mismatch:
                if fit := next(
                    (each for each in inputs if each.type_name == source.wrong_type), None
                ):
                    why += f". The input for that type is {fit.name}"
                yield source.topic, f"Cannot receive from a publisher on {source.topic}: {why}"
        for monitor in self._commands:
            if monitor.check(bodies[0].has_output, lambda messages: "any message"):
                yield monitor.topic, f"Another node also publishes {monitor.topic}"
        frames = {body.child for body in bodies if body.has_output}
        sends_tf = bool(frames and self._loop.context.settings.tf_rate)
        if frame := self._tf.check(sends_tf, partial(find_frame, frames)):
            text = (
                f"Another node also publishes the frame {frame!r} on {self._tf.topic}:"
                " give each its own child_frame or body_suffix"
            )
            yield "shared_frame", text

    def _publish(self, report: Report, stamp_ns: int) -> None:
        status = DiagnosticStatus(
            name=self._node.get_fully_qualified_name(),
            hardware_id="none",
            level=getattr(DiagnosticStatus, report.level),
            message=report.message,
            values=[KeyValue(key=key, value=value) for key, value in report.values.items()],
        )
        message = DiagnosticArray(status=[status])
        message.header.stamp = Time(nanoseconds=stamp_ns).to_msg()
        self._publisher.publish(message)


def _main_state_of(main: MainBody) -> MainState:
    return MainState(
        has_target=main.smoother.has_target,
        topic=main.heard_on,
        follows_path=main.follows_path,
        is_outside=main.is_outside,
        awaiting_start=main.awaiting_start,
        start_frame=main.robot.name,
        robot_tf_error=main.robot.tf_error,
        robot_waits=main.robot.waits,
        is_displaced=main.is_displaced,
    )


def _find_competing(bodies: Iterable[FramedBody]) -> tuple[str, list[str]] | None:
    """The first body that several sources steer, and their topics."""
    seconds = time.monotonic()
    for body in bodies:
        if topics := body.sources.topics(seconds):
            return body.child, topics
    return None


def _state_of(body: Body) -> BodyState:
    sample = body.sample
    return BodyState(
        body.child,
        body.parent,
        body.smoother.status(),
        has_output=sample is not None,
        has_position=sample is not None and sample.position is not None,
        refusal=body.refusal,
        stream_ended=body.stream_ended,
    )
