"""One smoothed frame: its engine, its parent frame, and the targets that wait for tf."""

import time
from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ...messages import Floats
from ...motion import Sample, Smoother, TargetRefused
from ...settings import Settings
from ..clock import NodeClock
from ..frames import DEFAULT_PARENT
from ..health.competing_sources import CompetingSources
from ..health.diagnostics import Refusal
from ..health.log import ThrottledLog
from ..wire import encode
from ..wire.encode import ZERO, TransformIds, pack_pose
from ..wire.targets import Pose, Target, Waypoints, frame_name
from .tf_links import NoTransform, StaleTransform

TF_WAIT_SECONDS = 3.0  # That a target waits for its transform; discovery takes a part of it.
_TF_OVERDUE_SECONDS = 0.25  # More than the wait for a tf which is merely a tick behind.
MAX_WAITING = 64  # Each is looked up again at every tick until it is placed.


@dataclass
class BodyContext:
    """What all bodies of a node share. `target_frame` is `TfLookups.target_frame`."""

    settings: Settings
    clock: NodeClock
    log: ThrottledLog
    target_frame: Callable[[str, str, str, int, int], Pose]
    tf_wait_seconds: float = TF_WAIT_SECONDS
    holding: bool = False


class _Waiting(NamedTuple):
    since: float
    frame: str
    source: str
    target: Target | Waypoints


class FramedBody:
    """`refusal` is set while the newest target is one that was refused."""

    def __init__(self, context: BodyContext, child: str) -> None:
        self.context = context
        self.child = child
        self.parent = ""
        self.ids = TransformIds("", child)
        self.waiting: deque[_Waiting] = deque()
        self.refusal: Refusal | None = None
        self.sources = CompetingSources()
        self._usual_frame: bytes | None = None
        self._last_targets: deque[Target | Waypoints] = deque(maxlen=2)
        self._set_parent(context.settings.parent_frame or "")

    @property
    def stream_ended(self) -> bool:
        return marks_end_of_stream(self._last_targets)

    def offer(self, now_ns: int, target: Target | Waypoints, source: str) -> bool:
        """Follow `target`, keep it until tf can place it, or refuse it (and return False)."""
        self._last_targets.append(target)
        try:
            if target.frame == self._usual_frame:
                self._follow(now_ns, target)
            else:
                frame = frame_name(target.frame) or self.parent or DEFAULT_PARENT
                if frame == self.child:
                    raise TargetRefused(
                        "frame",
                        f"its frame {frame!r} is the output frame, which would be a feedback loop",
                    )
                if self.parent and frame != self.parent:
                    self._wait_for_tf(now_ns, _Waiting(time.monotonic(), frame, source, target))
                    return True
                self._follow(now_ns, target)
                self._set_parent(frame)
                self._usual_frame = target.frame
        except TargetRefused as refusal:
            self.refuse(refusal.cause, source, refusal)
            self._note_dropped(target.stamp_ns, is_replaced=False)
            return False
        if self.waiting:
            self._drop_oldest_waiting(len(self.waiting))
        return True

    def refuse(self, cause: str, source: str, reason: object) -> None:
        self.context.log.refuse(cause, source, reason)
        if cause != "out_of_order":  # Then a newer target is being followed.
            last = self.refusal
            in_a_row = last.in_a_row + 1 if last and last.cause == cause else 1
            self.refusal = Refusal(cause, str(reason), in_a_row)

    def retry(self, now_ns: int) -> None:
        """Follow the waiting targets that tf can place by now, and refuse those it never did."""
        lacking: dict[str, NoTransform] = {}
        index = 0
        while index < len(self.waiting):
            since, frame, source, target = self.waiting[index]
            if frame not in lacking:
                try:
                    pose = self.context.target_frame(
                        self.parent, frame, self.child, target.stamp_ns, now_ns
                    )
                    self._follow(now_ns, target.transformed(pose))
                except NoTransform as error:
                    lacking[frame] = error
                    self._report_wait(self.waiting[index], error)
                except TargetRefused as refusal:
                    del self.waiting[index]
                    self.refuse(refusal.cause, source, refusal)
                    self._note_dropped(target.stamp_ns, is_replaced=False)
                    continue
                else:
                    del self.waiting[index]
                    self._drop_oldest_waiting(index)
                    index = 0
                    continue
            if time.monotonic() - since < self.context.tf_wait_seconds:
                index += 1
            else:
                self.refuse("frame", *self._give_up(index, lacking[frame]))

    def drop_waiting(self, why: str) -> None:
        while self.waiting:
            self.refuse("frame", *self._give_up(0, why))

    def _follow(self, now_ns: int, target: Target | Waypoints) -> None:
        """Take a target that is in the parent frame, or raise TargetRefused."""
        raise NotImplementedError

    def _note_dropped(self, stamp_ns: int, is_replaced: bool) -> None:
        """For a subclass that reports the targets which are never followed."""

    def _set_parent(self, parent: str) -> None:
        if parent != self.parent:
            self.parent, self.ids = parent, TransformIds(parent, self.child)
            self._usual_frame = None

    def _wait_for_tf(self, now_ns: int, waiting: _Waiting) -> None:
        if len(self.waiting) == MAX_WAITING:
            # Not the oldest: it is the next that a lagging tf will place.
            self.refuse("frame", *self._give_up(MAX_WAITING // 2, "tf is too far behind"))
        self.waiting.append(waiting)
        self.retry(now_ns)

    def _report_wait(self, waiting: _Waiting, why: NoTransform) -> None:
        if (
            isinstance(why, StaleTransform)
            or time.monotonic() - waiting.since > _TF_OVERDUE_SECONDS
        ):
            text = f"Targets are waiting for tf from {waiting.frame!r} to {self.parent!r}: {why}"
            self.context.log.incident("tf_wait", text)

    def _drop_oldest_waiting(self, count: int) -> None:
        """Drop the oldest waiting targets: placed later, they would turn the output back."""
        for _ in range(count):
            source, reason = self._give_up(
                0, "a newer target was followed in the meantime", is_replaced=True
            )
            self.context.log.refuse("frame", source, reason)

    def _give_up(self, index: int, why: object, is_replaced: bool = False) -> tuple[str, str]:
        """Drop a waiting target. Returns its source and the reason."""
        _, frame, source, target = self.waiting[index]
        del self.waiting[index]
        self._note_dropped(target.stamp_ns, is_replaced)
        reason = f"no transform from its frame {frame!r} to parent_frame {self.parent!r}: {why}"
        return source, reason


class Body(FramedBody):
    """A body with an engine of its own."""

    def __init__(self, context: BodyContext, child: str, settings: Settings) -> None:
        self.smoother = Smoother(settings)
        self.sample: Sample | None = None
        super().__init__(context, child)
        if context.holding:
            self.smoother.hold()

    def _follow(self, now_ns: int, target: Target | Waypoints) -> None:
        self._send_to_smoother(now_ns, target)
        self.refusal = None

    def _send_to_smoother(
        self, now_ns: int, target: Target | Waypoints, grippers: Sequence[Floats] | None = None
    ) -> None:
        clock = self.context.clock
        if isinstance(target, Waypoints):
            times_ns = clock.from_path_stamps(target.stamps_ns)
            self.smoother.set_path(
                now_ns, times_ns, target.orientations, target.positions, grippers=grippers
            )
        else:
            self.smoother.set_target(
                now_ns,
                target.orientation,
                target.position,
                stamp_ns=clock.from_stamp(target.stamp_ns),
                angular_velocity=target.angular_velocity,
                linear_velocity=target.linear_velocity,
            )


def marks_end_of_stream(last_two: Sequence[Target | Waypoints]) -> bool:
    """Whether a sender has repeated its last stamped pose with a zero stamp."""
    match tuple(last_two):
        case (Target(stamp_ns=stamp_ns) as stamped, Target(stamp_ns=0) as last) if stamp_ns:
            return (last.orientation, last.position) == (stamped.orientation, stamped.position)
    return False


def tf_message(packed_stamp: bytes, ids: TransformIds, sample: Sample | None) -> bytes:
    """One body's sample as a TFMessage; empty if it has none."""
    if sample is None:
        return b""
    pose = pack_pose(*(sample.position or ZERO), *sample.orientation)
    return encode.transforms(packed_stamp, [(ids, pose)])
