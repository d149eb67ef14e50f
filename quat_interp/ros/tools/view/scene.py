"""What RViz should show, worked out from what was heard on the node's topics. Free of ROS.

Times are seconds on the ROS clock, so the picture stands still while a simulation is paused.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice

from ....settings import Settings
from .framed_pose import IDENTITY, ORIGIN, FramedPose
from .latest_tf import STATIC, LatestTf
from .pending_path import PendingPath
from .trail import Trail

# Bodies on target_tf. More of them, or trails with every point, would cost most of a core.
MAX_BODIES_DRAWN, _BODY_TRAIL_STRIDE = 20, 4

# The output has stopped after this long, or this many of its periods if that is longer.
_SILENCE_SECONDS, _SILENT_PERIODS = 0.5, 3
_TF_SECONDS = 2.0  # A moving transform that is older says nothing about the present.
_ANSWER_SECONDS = 0.5  # For a target to reach the node, and `settled` to come back.
_STEERING_SECONDS = 2.0  # A sender still steers this long after a target: covers slow streams.
_DISCOVERY_SECONDS = 2.0  # For an output that exists to reach a new subscription.


@dataclass
class BodyPicture:
    """One smoothed frame. Every pose is in the picture's frame."""

    output: FramedPose | None = None
    target: FramedPose | None = None
    trail: list[tuple[float, FramedPose]] = field(default_factory=list)
    name: str = ""


@dataclass
class Picture:
    frame: str
    main: BodyPicture = field(default_factory=BodyPicture)
    robot: FramedPose | None = None  # `start_frame`, while it stands in for the output.
    recent_targets: list[tuple[float, FramedPose]] = field(default_factory=list)
    path: list[FramedPose] = field(default_factory=list)
    others: list[BodyPicture] = field(default_factory=list)
    handle: FramedPose | None = None  # Where a drag would start.
    steered: bool = False  # By another sender, whom a drag would fight.
    caption: str = ""


class Scene:
    def __init__(self, default_frame: str, now: float) -> None:
        self.tf = LatestTf()
        self.settings: Settings | None = None  # The node's, once it has told them.
        self.settled = False
        self._default_frame = default_frame
        self._began = self._now = now
        self._last_output: FramedPose | None = None  # Outlasts a silence.
        self._forget_motion()

    def _forget_motion(self) -> None:
        self._output: FramedPose | None = None
        self._target: FramedPose | None = None
        self._path: PendingPath | None = None
        self._target_frame = ""
        self._dragged = False
        self._output_at = self._position_at = self._target_at = self._steered_at = -math.inf
        self._trail, self._recent_targets = Trail(), Trail()
        self._body_targets: dict[str, tuple[float, FramedPose]] = {}
        self._body_trails: dict[str, Trail] = {}

    def hear_output(self, now: float, pose: FramedPose) -> None:
        if pose.position is None and self._output and self._is_recent(now, self._position_at):
            return  # smoothed_orientation adds nothing to smoothed_pose.
        self._output, self._last_output, self._output_at = pose, pose, now
        if pose.position is not None:
            self._position_at = now

    def hear_target(self, now: float, pose: FramedPose, dragged: bool = False) -> None:
        """An empty frame means the parent."""
        if not dragged:
            self._steered_at, self._dragged = now, False
        self._target_frame = pose.frame or self._target_frame
        if (placed := self._in_parent(now, pose)) is None:
            return
        if placed.position is not None:
            self._recent_targets.add(now, placed)
        elif self._target and not self._path and self._target.frame == placed.frame:
            placed = placed._replace(position=self._target.position)
        self._target, self._target_at, self._path, self._dragged = placed, now, None, dragged

    def hear_path(self, now: float, times: Sequence[float], poses: Sequence[FramedPose]) -> None:
        self._steered_at, self._dragged = now, False
        self._target_frame = poses[0].frame or self._target_frame
        if move := self._in_parent(now, FramedPose(poses[0].frame, IDENTITY, ORIGIN)):
            self._path = PendingPath(now, times, [move.carry(pose) for pose in poses])
            self._target, self._target_at = self._path.remaining[-1], now

    def hear_jog(self, now: float) -> None:
        self._steered_at, self._dragged, self._target, self._path = now, False, None, None

    def hear_body_target(self, now: float, child: str, pose: FramedPose) -> None:
        self._body_targets[child] = now, pose

    def keep_time(self, now: float) -> None:
        """Call before hearing anything: what came before a step back of the clock is void."""
        if now < self._now:
            self._began = now
            self.tf.forget_moving()
            self._forget_motion()
        self._now = now

    def picture(self, now: float) -> Picture:
        if self._output and not self._is_recent(now, self._output_at):
            self._output = self._target = self._path = None
            self._trail.clear()
        if now - self._target_at > _ANSWER_SECONDS:
            if self.settled:  # The target was reached, or refused: the output is going nowhere.
                self._target = self._path = None
            self._dragged = self._dragged and self._output is not None
        picture = Picture(self._parent(now) or self._default_frame)
        output, robot = self._output_and_robot(now, picture.frame)
        picture.main.output, picture.robot = output, robot
        if output:
            self._trail.add(now, output)
            picture.main.trail = self._trail.faded(now)
        picture.recent_targets = [
            entry for entry in self._recent_targets.faded(now) if entry[1].frame == picture.frame
        ]
        here = output or robot
        if (target := self._target) and target.frame == picture.frame:
            position = target.position or (here and here.position) or None
            picture.main.target = target._replace(position=position)
            if self._path:
                if output:
                    self._path.advance(now, output)
                picture.path = self._path.remaining
        picture.others = list(islice(self._bodies(now, picture.frame), MAX_BODIES_DRAWN))
        picture.steered = bool(picture.path) or now - self._steered_at < _STEERING_SECONDS
        if self._dragged and picture.main.target:
            picture.handle = picture.main.target
        elif here:  # Never a guess: the output would start there, wherever the robot is.
            picture.handle = here
        elif not picture.others and now - self._began > _DISCOVERY_SECONDS:
            picture.caption = self._empty_caption()
        return picture

    def _is_recent(self, now: float, time: float) -> bool:
        periods = _SILENT_PERIODS / self.settings.rate if self.settings else 0.0
        return now - time <= max(_SILENCE_SECONDS, periods)

    def _parent(self, now: float) -> str:
        """The frame that the output is in or will be in; empty if nothing tells."""
        if self._output:
            return self._output.frame
        if settings := self.settings:
            if settings.parent_frame:
                return settings.parent_frame
            children = (name + settings.body_suffix for name in self._body_targets)
            for child in (settings.child_frame, *children):
                if link := self.tf.link(child, now - _TF_SECONDS):
                    return link.frame
        return self._target_frame

    def _in_parent(self, now: float, pose: FramedPose) -> FramedPose | None:
        parent = self._parent(now) or self._default_frame
        found = self.tf.look_up(parent, pose.frame or parent, now - _TF_SECONDS)
        return found[0].carry(pose) if found else None

    def _output_and_robot(
        self, now: float, frame: str
    ) -> tuple[FramedPose | None, FramedPose | None]:
        """The output, or else the robot: the pose at which the next move would begin."""
        settings, since = self.settings, now - _TF_SECONDS
        if self._output or settings is None:
            return self._output, None
        on_tf = self.tf.link(settings.child_frame, since)
        if on_tf and on_tf.frame != frame:
            on_tf = None
        if settings.start_frame is None:
            # /tf has zeros for a position that is not known, and a drag must not send those.
            known = self._last_output.position if self._last_output else settings.start_position
            if on_tf and known is None:
                on_tf = on_tf._replace(position=None)
            return on_tf, None
        # A drag in a guessed frame would make that frame the parent of the robot's commands.
        found = self.tf.look_up(frame, settings.start_frame, since) if self._parent(now) else None
        if found is None:
            return None, None
        robot, time = found
        if time == STATIC and (on_tf or self._last_output):  # It is only where things began.
            return on_tf, None
        return None, robot

    def _bodies(self, now: float, frame: str) -> Iterator[BodyPicture]:
        if (settings := self.settings) is None:
            return
        since = now - _TF_SECONDS
        outputs = {
            name: self.tf.link(name + settings.body_suffix, since) for name in self._body_targets
        }
        for name, output in outputs.items():
            if output is None and self._body_targets[name][0] < since:
                del self._body_targets[name]
                self._body_trails.pop(name, None)
        for name, output in sorted(outputs.items()):
            if output and (placed := self._in_parent(now, output)) and placed.frame == frame:
                trail = self._body_trails.setdefault(name, Trail())
                trail.add(now, placed)
                target = self._in_parent(now, self._body_targets[name][1])
                thinned = trail.faded(now)[::-_BODY_TRAIL_STRIDE][::-1]
                yield BodyPicture(placed, target, thinned, name)

    def _empty_caption(self) -> str:
        if (settings := self.settings) is None:
            return "Waiting for the node"
        if settings.start_frame is None:
            return "No target yet\nDragging needs start_frame or start_orientation"
        if settings.parent_frame is None and not self._target_frame:
            return "No target yet\nDragging needs parent_frame"
        return f"No tf for {settings.start_frame}"
