"""One smoothed frame: its engine, its parent frame, and the targets that wait for tf."""

import time
from collections import deque
from dataclasses import dataclass

from ..motion import Sample, Smoother, TargetRefused
from ..settings import Settings
from .encoding import TransformIds
from .frames import Frames, NoTransform
from .journal import Journal
from .targets import Target, Waypoints, frame_name
from .timeline import Timeline

DEFAULT_PARENT = "world"
_TF_PATIENCE = 3.0  # Seconds that a target waits for its transform; discovery takes a part of it.
_MAX_WAITING = 64


@dataclass
class Surroundings:
    """What all bodies of a node share."""

    settings: Settings
    timeline: Timeline
    frames: Frames
    journal: Journal
    holding: bool = False


class Body:
    def __init__(self, shared: Surroundings, child: str, settings: Settings) -> None:
        self.shared = shared
        self.child = child
        self.smoother = Smoother(settings)
        self.sample: Sample | None = None
        self.parent = ""
        self.ids = TransformIds("", child)
        self.waiting: deque[tuple[float, str, str, Target | Waypoints]] = deque()
        self._usual_frame: bytes | None = None
        self._set_parent(shared.settings.parent_frame or "")
        if shared.holding:
            self.smoother.hold()

    def offer(self, now_ns: int, target: Target | Waypoints, source: str) -> bool:
        """Follow `target`, keep it until tf can place it, or refuse it (and return False)."""
        try:
            if target.frame == self._usual_frame:
                self._follow(now_ns, target)
            else:
                frame = frame_name(target.frame) or self.parent or DEFAULT_PARENT
                if self.parent and frame != self.parent:
                    self._wait_for_tf(now_ns, target, frame, source)
                    return True
                if frame == self.child:
                    raise TargetRefused("frame", f"{frame!r} is the output's own frame")
                self._follow(now_ns, target)
                self._set_parent(frame)
                self._usual_frame = target.frame
        except TargetRefused as refusal:
            self.shared.journal.refuse(refusal.cause, source, refusal)
            return False
        if self.waiting:
            self._overtake(len(self.waiting))
        return True

    def retry(self, now_ns: int) -> None:
        """Follow the waiting targets that tf can place by now, and refuse those it never did."""
        lacking: dict[str, NoTransform] = {}
        index, clock_ns = 0, now_ns + self.shared.timeline.shift_ns
        while index < len(self.waiting):
            deadline, frame, source, target = self.waiting[index]
            if frame not in lacking:
                try:
                    placed = self.shared.frames.express(target, frame, self.parent, clock_ns)  # type: ignore[type-var]
                except NoTransform as error:
                    lacking[frame] = error
                else:
                    del self.waiting[index]
                    try:
                        self._follow(now_ns, placed)
                    except TargetRefused as refusal:
                        self.shared.journal.refuse(refusal.cause, source, refusal)
                    else:
                        self._overtake(index)
                        index = 0
                    continue
            if time.monotonic() < deadline and Frames.available:
                index += 1
            else:
                self._give_up(index, lacking[frame])

    def _follow(self, now_ns: int, target: Target | Waypoints) -> None:
        shift_ns = self.shared.timeline.shift_ns
        if isinstance(target, Waypoints):
            stamps_ns = [stamp_ns and stamp_ns - shift_ns for stamp_ns in target.stamps_ns]
            self.smoother.set_path(now_ns, stamps_ns, target.orientations, target.positions)
        else:
            _, stamp_ns, orientation, position, angular, linear = target
            self.smoother.set_target(
                now_ns,
                orientation,
                position,
                stamp_ns=stamp_ns and stamp_ns - shift_ns,
                angular_velocity=angular,
                linear_velocity=linear,
            )

    def _set_parent(self, parent: str) -> None:
        if parent != self.parent:
            self.parent, self.ids = parent, TransformIds(parent, self.child)
            self._usual_frame = None

    def _wait_for_tf(
        self, now_ns: int, target: Target | Waypoints, frame: str, source: str
    ) -> None:
        if len(self.waiting) == _MAX_WAITING:
            # Not the oldest: it is the next that a lagging tf will place.
            self._give_up(_MAX_WAITING // 2, "tf is too far behind")
        self.waiting.append((time.monotonic() + _TF_PATIENCE, frame, source, target))
        self.retry(now_ns)

    def _overtake(self, count: int) -> None:
        """Drop the oldest waiting targets: placed later, they would turn the output back."""
        for _ in range(count):
            self._give_up(0, "a newer target came first")

    def _give_up(self, index: int, why: object) -> None:
        _, frame, source, _ = self.waiting[index]
        del self.waiting[index]
        reason = f"no transform from its frame {frame!r} to parent_frame {self.parent!r}: {why}"
        self.shared.journal.refuse("frame", source, reason)
