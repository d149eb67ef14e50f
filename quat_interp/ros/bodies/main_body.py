"""The body behind the command topics: it has a robot, a gripper and outcomes to report."""

import math
from collections.abc import Sequence
from functools import partial

from ...messages import Floats
from ...motion import Sample, TargetRefused
from ...motion.spaces import POSITIONS
from ..frames import DEFAULT_PARENT
from ..wire.targets import GripperPositions, Target, Twist, Waypoints, frame_name
from .body import Body, BodyContext
from .gripper_pairing import GripperPairing
from .outcomes import Outcome, Outcomes
from .robot_frame import RobotFrame, RobotPose

# Metres beyond the workspace at which a target counts as missed. A goal on a wall, transformed
# by tf, is beyond it by rounding.
_WORKSPACE_TOLERANCE = POSITIONS.tolerance
_GRIPPER = "a gripper message"


class MainBody(Body):
    """`sample` is what /tf shows. That may be a start pose or a last pose, and so no command."""

    def __init__(self, context: BodyContext, robot_pose: RobotPose) -> None:
        settings = context.settings
        super().__init__(context, settings.child_frame, settings)
        self.robot = RobotFrame(self.smoother, robot_pose)
        self.outcomes = Outcomes()
        self._is_held = context.holding
        self.heard_ns = 0  # When the engine last took a target, a path or a twist.
        self.heard_on = ""  # The topic that it came on.
        self._clear_state()
        if settings.start_orientation is not None and not self.awaiting_start:
            self._set_parent(self.parent or DEFAULT_PARENT)

    def _clear_state(self) -> None:
        self.awaiting_start = self.context.settings.start_frame is not None
        self.gripper = GripperPairing(partial(self.refuse, "gripper", _GRIPPER))
        self.is_displaced = self.follows_path = self.is_commanding = False
        self._is_outside = self._follows_relative = False
        self._followed_stamp_ns = 0
        self._path_gripper_rows: Sequence[Floats] | None = None

    @property
    def is_outside(self) -> bool:
        """Whether the newest target is outside the workspace."""
        if self._follows_relative:  # Only the engine knows where the clutch has put it.
            return self.smoother.status().outside_workspace
        return self._is_outside

    @property
    def has_target(self) -> bool:
        """Also one that waits for tf, or for the start pose."""
        return self.smoother.has_target or bool(self.waiting) or self.outcomes.active is not None

    def reset(self) -> None:
        """Forget the pose, the targets and a parent frame that came from them."""
        self.smoother.reset()
        self.outcomes.end(Outcome.REPLACED)
        while self.waiting:
            self.outcomes.add(self.waiting.popleft().target.stamp_ns, Outcome.REPLACED)
        self.sample = self.refusal = None
        self.robot.forget()
        self._clear_state()
        self.apply_hold()
        self._set_parent(self.context.settings.parent_frame or "")

    def apply_hold(self) -> None:
        is_held = self.context.holding or self.robot.is_lost
        if is_held != self._is_held:
            self._is_held = is_held
            (self.smoother.hold if is_held else self.smoother.resume)()
            self._cancel_relative_goal_on_hold()

    def step(self, now_ns: int) -> Sample | None:
        """Move on to `now_ns`, and give the sample to command, if there is one."""
        robot = self.robot
        if self.awaiting_start and not self._try_to_start(now_ns):
            return None
        if robot.is_watched:
            self._read_robot(now_ns)
        if self.gripper.is_waiting:
            self._apply_gripper(now_ns)
        sample = self.smoother.step(now_ns)
        if sample is None:
            self._note_silence()
            return None
        self.sample = sample
        if not self.is_commanding:
            if not self.smoother.has_target:
                return None
            self.is_commanding = True
        if robot.is_lost:
            # A driver that restarts would get this pose before we hear where its robot now is.
            return sample if any(sample.angular_velocity + sample.linear_velocity) else None
        if sample.settled and self.outcomes.active is not None:
            self._report_arrival()
        return sample

    def offer(self, now_ns: int, target: Target | Waypoints, source: str) -> bool:
        self.outcomes.hear(now_ns)
        return super().offer(now_ns, target, source)

    def report_undecodable(self, now_ns: int, stamp_ns: int) -> None:
        """Report a target that could not be decoded."""
        self.outcomes.hear(now_ns)
        self._note_dropped(stamp_ns, is_replaced=False)

    def jog(self, now_ns: int, twist: Twist) -> None:
        frame = frame_name(twist.frame)
        is_own = frame in (self.child, self.context.settings.start_frame)
        if not is_own and frame and self.parent and frame != self.parent:
            raise TargetRefused(
                "frame",
                f"its frame {frame!r} is neither the parent {self.parent!r}"
                f" nor the output {self.child!r}",
            )
        if self.awaiting_start:
            if not is_own:
                self._set_parent(self.parent or frame)
            return
        # A joystick at rest asks for nothing, so it must not start the commands.
        if self.smoother.has_target or any(twist.angular + twist.linear):
            axes = "child" if is_own else "parent"
            self.smoother.set_twist(now_ns, twist.angular, twist.linear, axes)
            self.heard_ns = now_ns
            self._drop_oldest_waiting(len(self.waiting))
            self.outcomes.end(Outcome.REPLACED)
            self._last_targets.clear()
            self.is_displaced = self.follows_path = False
            self._is_outside = self._follows_relative = False
        self.refusal = None

    def set_gripper(self, now_ns: int, positions: GripperPositions) -> None:
        self.gripper.hear_values(now_ns, positions)
        self._apply_gripper(now_ns)

    def set_gripper_path(self, now_ns: int, positions: GripperPositions) -> None:
        self.gripper.hear_path(now_ns, positions)
        self._apply_gripper(now_ns)

    def abort_scheduled_goal(self) -> None:
        """The engine drops its waypoints when time goes back, and rests short of the goal."""
        if self.follows_path or self.context.settings.mode == "timed":
            self.outcomes.end(Outcome.FAILED)

    def _follow(self, now_ns: int, target: Target | Waypoints) -> None:
        is_path = isinstance(target, Waypoints)
        try:
            self._send_to_smoother(now_ns, target)
        except TargetRefused as refusal:
            if not (self.awaiting_start and refusal.cause == "no_start"):
                raise
        self.heard_ns = now_ns
        self.outcomes.begin(target)
        self.refusal, self.is_displaced, self.follows_path = None, False, is_path
        self._followed_stamp_ns, self._path_gripper_rows = target.stamp_ns, None
        self._follows_relative = self.context.settings.relative and not is_path
        self._is_outside = not self._follows_relative and self._leaves_workspace(target)
        self._cancel_relative_goal_on_hold()
        if self.gripper.is_waiting:
            self._apply_gripper(now_ns)

    def _report_arrival(self) -> None:
        self.outcomes.end(Outcome.FAILED if self.is_outside else Outcome.SUCCEEDED)

    def _note_dropped(self, stamp_ns: int, is_replaced: bool) -> None:
        self.outcomes.add(stamp_ns, Outcome.REPLACED if is_replaced else Outcome.FAILED)
        if not is_replaced:
            self.gripper.note_refused(stamp_ns)

    def _cancel_relative_goal_on_hold(self) -> None:
        """On hold, `relative` keeps no pose for later."""
        if self._is_held and self.context.settings.relative and not self.follows_path:
            self.outcomes.end(Outcome.REPLACED)

    def _leaves_workspace(self, target: Target | Waypoints) -> bool:
        settings = self.context.settings
        if settings.workspace_min is None and settings.workspace_max is None:
            return False
        if isinstance(target, Waypoints):
            points = target.positions
        else:
            points = [target.position] if target.position else []
        lows = settings.workspace_min or (-math.inf,) * 3
        highs = settings.workspace_max or (math.inf,) * 3
        return any(
            min(values) < low - _WORKSPACE_TOLERANCE or max(values) > high + _WORKSPACE_TOLERANCE
            for values, low, high in zip(zip(*points, strict=True), lows, highs, strict=False)
        )

    def _apply_gripper(self, now_ns: int) -> None:
        path = self.outcomes.active
        if isinstance(path, Waypoints) and (rows := self.gripper.rows_for(path)):
            self._path_gripper_rows = rows
            try:
                # The same path again only takes the rows.
                self._send_to_smoother(now_ns, path, rows)
            except TargetRefused as refusal:
                self.refuse(refusal.cause, _GRIPPER, refusal)
        if not self.awaiting_start:
            for values in self.gripper.due(now_ns, self._followed_stamp_ns, bool(self.waiting)):
                self.smoother.set_gripper(values)

    def _try_to_start(self, now_ns: int) -> bool:
        """Take the start pose from tf if it is there, and set out for the newest goal."""
        name = self.context.settings.start_frame
        if (name and not self.parent) or not self.robot.is_due(now_ns):
            return False
        # So far the engine has only vetted targets; it must not take one for the start.
        if not self.robot.start(self.parent, name, now_ns):
            return False
        self.awaiting_start = False
        if isinstance(goal := self.outcomes.active, Target):
            goal = Target(goal.frame, 0, goal.orientation, goal.position)
        try:
            if goal is not None:
                self._send_to_smoother(now_ns, goal, self._path_gripper_rows)
        except TargetRefused as refusal:
            self.refuse(refusal.cause, "the target that waited for start_frame", refusal)
            self.gripper.note_refused(self._followed_stamp_ns)
            self.outcomes.end(Outcome.FAILED)
            self._followed_stamp_ns = 0
        return True

    def _read_robot(self, now_ns: int) -> None:
        has_begun = self.sample is not None
        if self.robot.is_due(now_ns) or (not has_begun and self.smoother.has_target):
            self.robot.read(self.parent, now_ns, has_begun)
            self.apply_hold()

    def _note_silence(self) -> None:
        """With `stop_when_stale` the last sample stands. Otherwise the pose has been forgotten."""
        if self.sample is None:
            return
        if not self.smoother.has_target:
            self.sample, self.is_commanding, self.is_displaced = None, False, True
            self.outcomes.end(Outcome.FAILED)
        elif not self.sample.settled:  # It came to rest on the very tick that ended the output.
            self.sample = self.sample._replace(settled=True)
            self._report_arrival()
