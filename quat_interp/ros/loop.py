"""The tick: read the inputs, step the engines, publish. And the commands that change it."""

import math
import threading
import time
import traceback
from typing import Any

from rclpy.logging import LoggingSeverity
from rclpy.node import Node

from ..settings import Settings
from . import encoding
from .body import Body, Surroundings
from .fleet import Fleet
from .frames import Frames
from .inputs import Inputs
from .journal import Journal
from .main_body import MainBody
from .outputs import Outputs
from .pacing import Pacer
from .process import Stop
from .timeline import Timeline

_SWEEP_SECONDS = 0.019  # How often to look for new publishers, subscribers and transforms.
_LONGEST_FEED = 0.01  # Seconds of one tick that the targets of many bodies may take.


class Loop:
    """Other threads hold `lock` to read or change anything in here."""

    def __init__(self, node: Node, settings: Settings) -> None:
        self.lock = threading.Lock()
        self.journal = Journal(node.get_logger())
        self.timeline = Timeline(node)
        self.shared = Surroundings(settings, self.timeline, Frames(node), self.journal)
        self.pacer = Pacer(settings.rate, settings.tf_rate)
        self.main = MainBody(self.shared)
        self.fleet = Fleet(self.shared)
        self.outputs = Outputs(node)
        self.inputs = Inputs(node, self.main, self.fleet)
        self.now_ns = 0
        self.packed_stamp = b""
        self._shift_ns = 0
        self._fleet_settled = True
        self._next_sweep = 0.0
        self._logged_segment: object = None
        self._debugging = node.get_logger().is_enabled_for(LoggingSeverity.DEBUG)
        self.outputs.publish_settled(False)

    def bodies(self) -> list[Body]:
        return [self.main, *self.fleet.bodies.values()]

    def run(self, stop: Stop) -> None:
        """Tick until asked to stop. An error in here must end the process."""
        timeline, pacer, lock, inputs = self.timeline, self.pacer, self.lock, self.inputs
        ticked = True
        while not stop.asked:
            # Waking for a message keeps its cost out of the tick; once a tick bounds a flood's.
            timeline.wait_until(pacer.deadline_ns, inputs.to_wait_on if ticked else ())
            with lock:
                # Without a time, targets wait in their queues.
                has_time = not timeline.simulated or timeline.now() > 0
                if has_time:
                    self._read_inputs(sweep=False)
                    if ticked := pacer.tick(self._read_clock(), timeline.simulated):
                        self._tick(self.now_ns)
                if (seconds := time.monotonic()) >= self._next_sweep:
                    self._next_sweep = seconds + _SWEEP_SECONDS
                    self.outputs.find_readers()
                    inputs.survey()
                    if has_time:
                        self._read_inputs(sweep=True)
                    timeline.choose_source()

    def configure(self, changes: dict[str, Any]) -> None:
        with self.lock:
            settings = self.shared.settings.changed(**changes)
            self.main.smoother.configure(settings)
            self.shared.settings = settings
            self.pacer.set_rates(settings.rate, settings.tf_rate)
            self.fleet.reconfigure()

    def hold(self) -> str:
        with self.lock:
            self.shared.holding = True
            for body in self.bodies():
                body.smoother.hold()
        return "Braking to a hold"

    def resume(self) -> str:
        with self.lock:
            self.shared.holding = False
            for body in self.bodies():
                body.smoother.resume()
        return "Following targets again"

    def reset(self) -> str:
        with self.lock:
            self.inputs.take(sweep=True)  # These were sent before the reset.
            self.shared.frames.forget()
            self.fleet.clear()
            self.main.reset()
            self.outputs.publish_settled(False)
        return "Forgot the pose and all targets"

    def _read_inputs(self, sweep: bool) -> None:
        try:
            self._pass_on_targets(sweep)
        except Exception:  # Whatever a message holds, the motion goes on.
            self.journal.refuse("error", "a message", traceback.format_exc())

    def _pass_on_targets(self, sweep: bool) -> None:
        main, fleet, frames = self.main, self.fleet, self.shared.frames
        taken = self.inputs.take(sweep)
        if not (taken or sweep or fleet.queued or frames.listening):
            return
        before_ns, now_ns = self.now_ns, self._read_clock()
        earliest_ns = before_ns if 0 < before_ns < now_ns else now_ns
        frames.listen()
        if taken:
            self.inputs.deliver(taken, earliest_ns, now_ns, self.outputs.last_tf)
        if fleet.queued:
            fleet.feed(earliest_ns, now_ns, min(self.pacer.period_ns * 0.5e-9, _LONGEST_FEED))
        if main.waiting:
            main.retry(now_ns)
        if sweep:
            fleet.retry(now_ns)
            if main.awaiting_start:
                main.try_to_start(now_ns)

    def _read_clock(self) -> int:
        now_ns = self.timeline.now()
        if now_ns < self.now_ns or self.timeline.shift_ns != self._shift_ns:
            # tf2 would ignore everything older than what it has, and waiting targets are void.
            self._shift_ns = self.timeline.shift_ns
            self.shared.frames.forget()
            for body in self.bodies():
                body.waiting.clear()
        self.now_ns = now_ns
        return now_ns

    def _tick(self, now_ns: int) -> None:
        main, outputs, fleet = self.main, self.outputs, self.fleet.bodies
        self.packed_stamp = stamp = encoding.stamp(now_ns + self.timeline.shift_ns)
        main.sample = sample = None if main.awaiting_start else main.smoother.step(now_ns)
        if sample is not None:
            outputs.publish_sample(stamp, main.parent, sample)
        if self.pacer.tf_due:
            bodies: list[Body] = [main]
            if fleet:
                self._step_fleet(now_ns)
                bodies += fleet.values()
            outputs.publish_tf(stamp, bodies)
        settled = bool(fleet) if sample is None else sample.settled and not main.waiting
        if fleet and not self._fleet_settled:
            settled = False
        if settled != outputs.settled:
            outputs.publish_settled(settled)
        if self._debugging:
            self._log_segment()

    def _step_fleet(self, now_ns: int) -> None:
        settled = True
        for body in self.fleet.bodies.values():
            body.sample = sample = body.smoother.step(now_ns)
            if sample is None or not sample.settled:
                settled = False
        self._fleet_settled = settled

    def _log_segment(self) -> None:
        segment = self.main.smoother.segment
        if segment is not None and segment is not self._logged_segment:
            self._logged_segment = segment
            self.journal.logger.debug(
                f"Segment of {math.degrees(segment.angle):.3f} deg from {segment.start}"
                f" to {segment.end} by {'nlerp' if segment.uses_nlerp else 'slerp'}"
            )
