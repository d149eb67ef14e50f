"""The tick: read the inputs, step the engines, publish. And the commands that change it."""

import math
import threading
import time
import traceback
from collections.abc import Callable

from rclpy.logging import LoggingSeverity
from rclpy.node import Node
from std_msgs.msg import Bool

from ..motion.ticks import HANDOVER
from ..settings import SettingError, Settings
from .bodies.body import TF_WAIT_SECONDS, BodyContext, tf_message
from .bodies.main_body import MainBody
from .bodies.tf_bodies import TfBodies
from .bodies.tf_lookups import TfLookups, tf2_ros
from .clock import NodeClock
from .health.dropouts import Dropouts
from .health.log import ThrottledLog
from .holds import Holds
from .pacing import Pacer
from .process import Stop
from .routing import Router
from .topics import INPUTS
from .transport.latched import LatchedReader
from .transport.publishers import Publishers
from .wire import encode

_SWEEP_SECONDS = 0.019  # How often to look for new publishers, subscribers and transforms.
_DROP_SECONDS = 0.5  # How often to look for silent bodies, which takes a pass over all of them.
_LONGEST_FEED_SECONDS = 0.01  # Seconds of one tick that the targets of many bodies may take.


class Loop:
    """Other threads hold `lock` to read or change anything in here.

    `on_output_change` is called, with the lock held, soon after the output begins or ends.
    """

    def __init__(self, node: Node, settings: Settings) -> None:
        self.lock = threading.Lock()
        self.log = log = ThrottledLog(node.get_logger())
        self.clock = clock = NodeClock(node, 2 * len(INPUTS))  # Reliable and best-effort.
        self._lookups = lookups = TfLookups(node, clock, log)
        tf_wait_seconds = TF_WAIT_SECONDS if tf2_ros else 0.0
        self.context = BodyContext(settings, clock, log, lookups.target_frame, tf_wait_seconds)
        self.pacer = Pacer(settings.rate, settings.tf_rate)
        self.main = MainBody(self.context, lookups.robot_pose)
        self.tf_bodies = TfBodies(self.context)
        self.publishers = Publishers(node, log, settings.child_frame)
        self.holds = Holds()
        self.dropouts = Dropouts(self.main)
        self.router = Router(node, self.main, self.tf_bodies, self._engage)
        self.subscriptions = self.router.subscriptions
        self._refuse_feedback()
        self._latched_button = LatchedReader(node, Bool, self.router.button.name)
        if self.router.button.is_remapped:
            self.holds.expect_button(has_sender=False)
            self._apply_holds()
        self.on_output_change: Callable[[], None] = lambda: None
        self._has_output = False
        self.now_ns = 0
        self.packed_stamp = b""
        self._clock_jumps = clock.jumps
        self._next_sweep = self._next_drop = 0.0
        self._logged_segment: object = None
        self._debugging = node.get_logger().is_enabled_for(LoggingSeverity.DEBUG)

    def run(self, stop: Stop) -> None:
        """Tick until asked to stop. An error in here must end the process."""
        clock, pacer, lock, subscriptions = self.clock, self.pacer, self.lock, self.subscriptions
        ticked = True
        while not stop.asked:
            # Waking for a message keeps its cost out of the tick; once a tick bounds a flood's.
            clock.wait_until(pacer.deadline_ns, subscriptions.to_wait_on if ticked else ())
            with lock:
                # Without a time, targets wait in their queues.
                has_time = not clock.simulated or clock.now() > 0
                if has_time:
                    self._read_inputs(sweep=False)
                    if ticked := pacer.tick(self._read_clock(), clock.simulated):
                        self._tick(self.now_ns)
                if (seconds := time.monotonic()) >= self._next_sweep:
                    self._sweep(seconds, has_time)

    def configure(self, settings: Settings) -> None:
        with self.lock:
            self.main.smoother.configure(settings)
            self.context.settings = settings
            self.pacer.set_rates(settings.rate, settings.tf_rate)
            self.tf_bodies.reconfigure()

    def hold(self) -> str:
        with self.lock:
            self.holds.by_service = True
            self._apply_holds()
        return "Braking to a hold"

    def resume(self) -> str:
        with self.lock:
            button = self.router.button
            self.holds.resume(button_has_sender=self._look_for_button())
            self._apply_holds()
            if self.context.holding:
                return f"Still holding, until {button.topic} is true"
            if not (self.main.has_target or self.tf_bodies.bodies):
                return "No longer holding, and waiting for a target"
        return "Following targets again"

    def reset(self) -> str:
        with self.lock:
            # These were sent before the reset, which voids targets but not a released button.
            taken = self.subscriptions.take(sweep=True)
            presses = [each for each in taken if each[1] is self.router.button]
            self.router.deliver(presses, self.now_ns, self.now_ns)
            self._lookups.forget()
            self.tf_bodies.clear()
            self.main.reset()
            self.publishers.publish_settled(False)
        return "Cleared the output pose and all targets"

    def _engage(self, now_ns: int, is_pressed: bool) -> None:
        self.holds.hear_button(now_ns, is_pressed, self.context.settings.timeout)
        self._apply_holds()

    def _look_for_button(self) -> bool:
        """Whether `engage` has a publisher. A new one holds the output until it is heard."""
        if has_sender := self.router.button.count_publishers() > 0:
            self.holds.expect_button(has_sender=True)
            self._apply_holds()
        return has_sender

    def _await_button(self, seconds: float) -> None:
        """Find a button, and ask one that is latched where it stands."""
        holds, button = self.holds, self.router.button
        if holds.button_is_awaited or not holds.has_button:
            self._look_for_button()
        if not (holds.button_is_awaited and button.misses_history):
            self._latched_button.close()
        elif delivery := self._latched_button.read(seconds):
            self.router.deliver([(0, button, delivery)], self.now_ns, self.now_ns)

    def _apply_holds(self) -> None:
        if (holding := self.holds.holding) != self.context.holding:
            self.context.holding = holding
            self.main.apply_hold()
            self.tf_bodies.apply_hold()

    def _refuse_feedback(self) -> None:
        """/tf may be an input as well, because our own frames are never taken as targets."""
        for output in self.publishers.commands:
            for source in self.subscriptions.inputs:
                if output.topic == source.topic:
                    raise SettingError(
                        f"{output.name} and {source.name} are both remapped to {source.topic},"
                        " so the node would follow its own output"
                    )

    def _sweep(self, seconds: float, has_time: bool) -> None:
        """Slower work: look for new publishers and subscribers, and read the quiet topics."""
        self._next_sweep = seconds + _SWEEP_SECONDS
        self.publishers.check_subscribers()
        self.subscriptions.survey()
        if has_time:
            self._read_inputs(sweep=True)
            self._await_button(seconds)
            self.dropouts.check(self.now_ns, is_silence_expected=self.holds.is_deliberate)
            if seconds >= self._next_drop:
                self._next_drop = seconds + _DROP_SECONDS
                self.tf_bodies.drop_silent(self.now_ns)
        has_output = self.main.is_commanding or bool(self.tf_bodies.bodies)
        if has_output != self._has_output:
            self._has_output = has_output
            self.on_output_change()
        if self.clock.choose_source():
            self.pacer.restart()

    def _read_inputs(self, sweep: bool) -> None:
        try:
            self._deliver_targets(sweep)
        except Exception:  # Whatever a message holds, the motion goes on.
            self.log.refuse("error", "a message", traceback.format_exc())

    def _deliver_targets(self, sweep: bool) -> None:
        main, tf_bodies, lookups = self.main, self.tf_bodies, self._lookups
        taken = self.subscriptions.take(sweep)
        if not (taken or sweep or tf_bodies.has_targets or lookups.listening):
            return
        before_ns, now_ns = self.now_ns, self._read_clock()
        earliest_ns = before_ns if 0 < before_ns < now_ns else now_ns
        if lookups.listening:
            lookups.listen(now_ns)
        if taken:
            if not (self.holds.has_button or main.smoother.has_target or tf_bodies.bodies):
                self._look_for_button()  # It may have been discovered along with this sender.
            self.router.deliver(taken, earliest_ns, now_ns)
        if tf_bodies.has_targets:
            tf_bodies.feed(
                earliest_ns, now_ns, min(self.pacer.period_ns * 0.5e-9, _LONGEST_FEED_SECONDS)
            )
        if main.waiting:
            main.retry(now_ns)
        if sweep:
            tf_bodies.retry(now_ns)

    def _read_clock(self) -> int:
        before_ns = self.now_ns
        self.now_ns = now_ns = self.clock.now()
        if self.clock.jumps != self._clock_jumps:
            # tf2 would ignore everything older than what it has, and waiting targets are void.
            self._clock_jumps = self.clock.jumps
            self._lookups.forget()
            self.main.drop_waiting("the clock jumped")
            self.tf_bodies.drop_waiting("the clock jumped")
            if now_ns < before_ns - HANDOVER * 1e9:
                self.main.abort_scheduled_goal()
        return now_ns

    def _tick(self, now_ns: int) -> None:
        main, publishers, others = self.main, self.publishers, self.tf_bodies.bodies
        self.packed_stamp = stamp = encode.stamp(self.clock.to_stamp(now_ns))
        if self.holds.button_is_streamed:
            self.holds.check_button(now_ns, self.context.settings.timeout)
            self._apply_holds()
        if (command := main.step(now_ns)) is not None:
            publishers.publish_sample(stamp, main.parent, command)
            if command.gripper is not None:
                publishers.publish_gripper(stamp, main.gripper.names, command.gripper)
        if self.pacer.tf_due:
            if others:
                self.tf_bodies.step(now_ns)
            if send := publishers.tf.send:
                if others:
                    message = self.tf_bodies.output.message(stamp, main)
                else:
                    message = tf_message(stamp, main.ids, main.sample)
                if message:
                    send(message)
                    self.router.own_tf = message
        sample = main.sample
        settled = bool(others) if sample is None else sample.settled and not main.waiting
        if others and not self.tf_bodies.output.settled:
            settled = False
        if settled != publishers.settled:
            publishers.publish_settled(settled)
        if main.outcomes.unsent:
            for outcome in main.outcomes.take(now_ns):
                publishers.publish_outcome(*outcome)
        if self._debugging:
            self._log_segment()

    def _log_segment(self) -> None:
        segment = self.main.smoother.segment
        if segment is not None and segment is not self._logged_segment:
            self._logged_segment = segment
            self.log.logger.debug(
                f"Segment of {math.degrees(segment.angle):.3f} deg from {segment.start}"
                f" to {segment.end} by {'nlerp' if segment.uses_nlerp else 'slerp'}"
            )
