"""The bodies heard on target_tf, each smoothed by an engine of its own."""

import struct
import time
from fnmatch import fnmatchcase

from ...motion import TargetRefused
from ..transport.polled import PolledSubscription
from ..transport.rclpy_internals import Delivery
from ..wire import decode
from ..wire.decode import MAX_TRANSFORMS
from ..wire.targets import Target, frame_name
from .body import Body, BodyContext

_QUEUED_TARGETS, _QUEUED_WAYPOINTS = 2, 8  # For each body, between two ticks.
_LOWEST_RATE = 0.1  # The least that `rate` may be, for when tf_rate is 0.


class TfBodies:
    def __init__(self, context: BodyContext) -> None:
        self._context = context
        self.bodies: dict[str, Body] = {}
        self.queued: dict[str, list[tuple[int, Target]]] = {}
        self._heard_ns: dict[str, int] = {}
        self._names: dict[bytes, str] = {}
        self._waiting_for_tf: set[Body] = set()
        self.settled = True  # As of the last step.
        self.reconfigure()

    def hear(self, source: PolledSubscription, messages: list[tuple[int, Delivery]]) -> None:
        """Queue the transforms in these (arrival, TFMessage). Of a flood, keep the newest."""
        budget = 2 * self._context.settings.max_bodies
        limit, kept = max(budget, MAX_TRANSFORMS), []
        for arrival_ns, (data, info) in reversed(messages):
            try:
                kept.append((arrival_ns, info, decode.transforms(data, limit)))
            except (TargetRefused, struct.error) as error:
                cause = getattr(error, "cause", "malformed")
                self._context.log.refuse(cause, "a message on target_tf", error)
                continue
            if (budget := budget - len(kept[-1][-1])) <= 0:
                break
        depth = _QUEUED_WAYPOINTS if self._context.settings.mode == "timed" else _QUEUED_TARGETS
        seconds, topic, publishers = time.monotonic(), source.topic, source.publishers
        for arrival_ns, info, transforms in reversed(kept):
            for child, target in transforms:
                name = self._names.get(child)
                if name is None:
                    name = self._admit(child)
                if name:
                    queue = self.queued.setdefault(name, [])
                    queue.append((arrival_ns, target))
                    del queue[:-depth]
                    if publishers > 1 and (body := self.bodies.get(name)):
                        body.sources.note(seconds, topic, publishers, info, target)

    def feed(self, earliest_ns: int, latest_ns: int, seconds: float) -> None:
        """Give queued targets to their bodies, in turn, for about `seconds` at most."""
        stop = time.perf_counter() + seconds
        for name in list(self.queued):
            queue = self.queued.pop(name)
            body = self.bodies.get(name) or self._new_body(name)
            if body is not None:
                for arrival_ns, target in queue:
                    now_ns = min(max(arrival_ns, earliest_ns), latest_ns)
                    if body.offer(now_ns, target, f"{name!r} on target_tf"):
                        self.bodies[name] = body
                        self._heard_ns[name] = now_ns
                if body.waiting:
                    self._waiting_for_tf.add(body)
            if time.perf_counter() > stop:
                break

    def retry(self, now_ns: int) -> None:
        for body in list(self._waiting_for_tf):
            body.retry(now_ns)
            if not body.waiting:
                self._waiting_for_tf.remove(body)

    def step(self, now_ns: int) -> None:
        settled = True
        for body in self.bodies.values():
            body.sample = sample = body.smoother.step(now_ns)
            if sample is None or not sample.settled:
                settled = False
        self.settled = settled

    def drop_silent(self, now_ns: int) -> None:
        timeout_ns = self._context.settings.body_timeout * 1e9
        for name, heard_ns in list(self._heard_ns.items()):
            if heard_ns > now_ns:  # The clock went back.
                self._heard_ns[name] = now_ns
            elif now_ns - heard_ns > timeout_ns:
                sample = self.bodies[name].sample
                if sample is None or sample.settled:
                    del self.bodies[name], self._heard_ns[name]

    def reconfigure(self) -> None:
        """Take up the node's settings, less its start pose. Bodies tick when /tf is due."""
        settings = self._context.settings
        rate = max(min(settings.rate, settings.tf_rate), _LOWEST_RATE)
        self._body_settings = settings.changed(
            rate=rate, start_orientation=None, start_position=None
        )
        self._names.clear()
        for body in self.bodies.values():
            body.smoother.configure(self._body_settings)

    def clear(self) -> None:
        for held in (self.bodies, self.queued, self._heard_ns, self._waiting_for_tf):
            held.clear()

    def _admit(self, child: bytes) -> str:
        """The name to smooth `child` under, or "" to pass it over."""
        settings = self._context.settings
        try:
            if not (name := frame_name(child)):
                raise TargetRefused("frame", "its child_frame_id is empty")
            if name + settings.body_suffix == settings.child_frame:
                raise TargetRefused("frame", f"{name!r} would be published as child_frame is")
        except TargetRefused as refusal:
            self._context.log.refuse(refusal.cause, "a transform on target_tf", refusal)
            return ""
        is_output = name == settings.child_frame or name.endswith(settings.body_suffix)
        patterns = settings.body_frames or ("*",)
        if is_output or not any(fnmatchcase(name, pattern) for pattern in patterns):
            name = ""
        elif name not in self.bodies and len(self.queued) >= 2 * settings.max_bodies:
            self._refuse_surplus(name)
            return ""
        if len(self._names) > 4 * settings.max_bodies + MAX_TRANSFORMS:
            self._names.clear()
        self._names[child] = name
        return name

    def _new_body(self, name: str) -> Body | None:
        settings = self._context.settings
        if len(self.bodies) >= settings.max_bodies:
            self._refuse_surplus(name)
            return None
        return Body(self._context, name + settings.body_suffix, self._body_settings)

    def _refuse_surplus(self, name: str) -> None:
        reason = f"max_bodies is {self._context.settings.max_bodies}"
        self._context.log.refuse("too_many_bodies", f"the new frame {name!r}", reason)
