"""The engine's front door."""

from collections import Counter
from collections.abc import Sequence
from math import dist, inf, nan
from typing import Any

from ..rotation import Slerp, floats
from ..settings import SettingError, Settings
from .body import hear
from .engine import Engine
from .intake.checks import Target, TargetRefused, as_target
from .intake.path_checks import check_path
from .layers import gripper as grippers_layer
from .layers.clutch import Clutch
from .layers.gripper import Gripper
from .layers.robot import Robot
from .report import LiveSegment, engine_status
from .sample import Sample, Status
from .spaces import POSITIONS
from .state import STREAM, channels
from .ticks import nanoseconds
from .tracking.walls import inside

Floats = Sequence[float]

_IDENTITY = 0.0, 0.0, 0.0, 1.0
_POSITION, _HAS_POSITION = map(Target._fields.index, ("position", "has_position"))
_new_sample: Any = tuple.__new__


class Smoother:
    """Turns slow or irregular targets into a smooth pose at any time you ask for one.

    Keywords are settings, and go on top of `settings` if that is given. Quaternions are x, y, z,
    w. Times are integer nanoseconds on one clock of your choice. Use it from one thread at a time.

    >>> smoother = Smoother(max_angular_velocity=1, start_orientation=(0, 0, 0, 1))
    >>> smoother.set_target(0, (0, 0, 0.6, 0.8))
    >>> samples = [smoother.step(tick * 10_000_000) for tick in range(200)]
    >>> samples[-1].orientation, samples[-1].settled
    ((0.0, 0.0, 0.6, 0.8), True)
    """

    def __init__(self, settings: Settings | None = None, /, **given: Any) -> None:
        settings = (settings or Settings()).changed(**given)
        if given.get("start_frame") and settings.start_frame and not settings.start_orientation:
            raise SettingError(
                "start_frame needs tf, which only the node has: give start_orientation and"
                " start_position, or leave it out and call set_measured"
            )
        self._engine = Engine(settings)
        self._refused: Counter[str] = Counter()
        self._is_held, self._displacements = False, 0
        self.reset()
        self._place(settings.start_orientation, settings.start_position)

    @property
    def settings(self) -> Settings:
        return self._engine.settings

    @property
    def has_target(self) -> bool:
        """Whether a target, path or twist has been taken since the pose was last forgotten."""
        return self._engine.body.heard > -inf

    @property
    def segment(self) -> Slerp | None:
        """The SLERP segment to the newest goal, which outlasts the move. None before any."""
        return self._segment.of(self._engine)

    def reset(self) -> None:
        """Forget the pose and every target. There is no output until a pose is known again."""
        self._engine.reset()
        self._engine.body.is_held = self._is_held
        self._segment = LiveSegment()
        self._clutch = Clutch() if self.settings.relative else None
        self._gripper: Gripper | None = None
        self._robot: Robot | None = None
        self._wanted_position: Any = None  # Of the newest target, before the workspace.
        self._was_left = False
        self._is_plain = False  # Whether a tick needs nothing but the engine.

    def start_at(self, orientation: Floats, position: Floats | None = None) -> None:
        """Say where the first move begins: before the first output, or after `reset`."""
        if self._engine.ticks.ticked > -inf:
            raise RuntimeError("the output has begun, so a start pose would be a jump: reset first")
        self._place(orientation, position)

    def set_measured(
        self, now_ns: int, orientation: Floats, position: Floats | None = None
    ) -> None:
        """Say where the robot is. Keep calling it: the output waits for a robot that is far off.

        There is then no output until a target comes, and that move begins where the robot is.
        """
        engine = self._engine
        engine.read_time(now_ns)
        pose = self._checked(orientation, position)
        if not self.has_target and engine.ticks.ticked > -inf:
            self.reset()
        self._robot, self._is_plain = self._robot or Robot(), False
        self._robot.pose = floats.normalize(pose[0]), pose[1]
        if engine.ticks.ticked == -inf:
            engine.place(*pose)

    def set_target(
        self,
        now_ns: int,
        orientation: Floats,
        position: Floats | None = None,
        *,
        stamp_ns: int | None = None,
        angular_velocity: Floats | None = None,
        linear_velocity: Floats | None = None,
        gripper: Floats | None = None,
    ) -> None:
        """Take a target that arrived at `now_ns` and was true at `stamp_ns` (0 or None: now).

        With no position, the position is left alone. Velocities, along the parent frame's axes,
        help `predict`. Raises TargetRefused for a bad target; the motion carries on.
        """
        engine, stamp = self._engine, nan
        now = engine.read_time(now_ns)
        if stamp_ns:
            stamp_ns = stamp_ns if type(stamp_ns) is int else nanoseconds(stamp_ns, "stamp_ns")
            stamp = (stamp_ns - engine.ticks.epoch_ns) * 1e-9
        try:
            target = as_target(orientation, position, angular_velocity, linear_velocity)
            values = None if gripper is None else grippers_layer.checked(gripper)
            if self._clutch is not None:
                target = engine.check(Target(*target), is_anywhere=True)
                if self._is_held or (self._clutch.is_released and engine.is_stopping):
                    if self.has_target:  # The sender is alive, although it moves nothing.
                        hear(engine.body, now, False)
                    return
                target = self._clutch.image_of(engine, now, target)
            engine.take(now, stamp, target)
        except TargetRefused as refusal:
            self._refused[refusal.cause] += 1
            raise
        if target[_HAS_POSITION]:
            self._wanted_position = target[_POSITION]
        if values is not None:
            self._grip().add(engine, values)

    def set_gripper(self, gripper: Floats) -> None:
        """Take gripper values that go with the newest target, for a sender that has them apart."""
        try:
            self._grip().add(self._engine, grippers_layer.checked(gripper))
        except TargetRefused as refusal:
            self._refused[refusal.cause] += 1
            raise

    def set_path(
        self,
        now_ns: int,
        stamps_ns: Sequence[int],
        orientations: Sequence[Floats],
        positions: Sequence[Floats] | None = None,
        *,
        grippers: Sequence[Floats] | None = None,
    ) -> None:
        """Schedule waypoints, which replace the future from the first that has not expired.

        Raises TargetRefused, taking none of them, if any is bad or the stamps do not rise.
        """
        engine = self._engine
        now = engine.read_time(now_ns)
        try:
            given = stamps_ns, orientations, positions, grippers
            check = lambda *pose: engine.check(Target(*as_target(*pose)))  # noqa: E731
            engine.take_path(now, check_path(*given, engine.pose()[1], check))
        except TargetRefused as refusal:
            self._refused[refusal.cause] += 1
            raise
        if grippers is not None:
            self._grip().forget()
        if self._clutch is not None:
            self._clutch.release()

    def set_twist(
        self, now_ns: int, angular_velocity: Floats, linear_velocity: Floats, frame: str = "parent"
    ) -> None:
        """Jog at these velocities, along the "parent" or the "child" frame's axes.

        Keep sending them: on zeros, or on silence, the output brakes and stays where it stops.
        """
        if frame not in ("parent", "child"):
            raise ValueError(f"frame must be 'parent' or 'child', got {frame!r}")
        engine = self._engine
        now = engine.read_time(now_ns)
        try:
            given = as_target(_IDENTITY, None, angular_velocity, linear_velocity)
            twist: list[Any] = list(engine.check(Target(*given))[2:4])
            if frame == "child":
                twist = [floats.rotate(engine.pose()[0] or _IDENTITY, part) for part in twist]
            engine.take_twist(now, twist)
        except TargetRefused as refusal:
            self._refused[refusal.cause] += 1
            raise
        if self._clutch is not None:
            self._clutch.release()

    def step(self, now_ns: int) -> Sample | None:
        """The output at `now_ns`, or None while there is nothing to command."""
        if type(now_ns) is not int:
            now_ns = nanoseconds(now_ns, "now_ns")
        engine = self._engine
        ticks = engine.ticks
        gap_ns = now_ns - ticks.tick_ns
        if not (self._is_plain and 0 < gap_ns <= ticks.plain_ns):
            return self._step_with_care(now_ns, gap_ns)
        time = gap_ns * 1e-9
        if engine.due == inf:
            ticks.tick_ns = now_ns
            return _new_sample(Sample, engine.kernels.tick(engine.body, now_ns, time, time))
        return _new_sample(Sample, engine.tick(now_ns, (now_ns - ticks.epoch_ns) * 1e-9, time))

    def configure(self, settings: Settings | None = None, /, **changes: Any) -> None:
        """Change settings while moving. Raises SettingError, and changes nothing, if one is bad."""
        new = (settings or self.settings).changed(**changes)
        self.settings.check_live_change(new)
        self._engine.configure(new)
        self._is_plain = False

    def hold(self) -> None:
        """Brake to rest and stay there. Unless `relative`, targets are kept for `resume`."""
        self._is_held = True
        self._engine.hold()
        if self._clutch is not None:
            self._clutch.release()
            self._engine.give_up_targets()
            if self._gripper is not None:
                self._gripper.catch_up()

    def resume(self) -> None:
        """End a hold: carry on along the path, or head for the newest target."""
        self._is_held = False
        if not (self._robot and self._robot.is_awaited):
            self._engine.resume()

    def status(self) -> Status:
        channel, wanted = self._engine.body.position, self._wanted_position
        may_be_outside = channel.walls.exist and wanted is not None and channel.stream.count > 0.0
        beyond = dist(inside(channel.walls, wanted), wanted) if may_be_outside else 0.0
        return engine_status(
            self._engine,
            outside_workspace=beyond > POSITIONS.tolerance,
            refused=dict(self._refused),
            holding=self._is_held,
            waiting_for_robot=bool(self._robot and self._robot.is_awaited),
            displacements=self._displacements,
        )

    def _checked(self, orientation: Floats | None, position: Floats | None) -> tuple[Any, Any]:
        given = as_target(_IDENTITY if orientation is None else orientation, position)
        target = self._engine.check(Target(*given), is_anywhere=True)
        return (
            None if orientation is None else target.orientation,
            None if position is None else target.position,
        )

    def _place(self, orientation: Floats | None, position: Floats | None) -> None:
        self._engine.place(*self._checked(orientation, position))

    def _grip(self) -> Gripper:
        self._gripper, self._is_plain = self._gripper or Gripper(), False
        return self._gripper

    def _step_with_care(self, now_ns: int, gap_ns: int) -> Sample | None:
        engine, robot, gripper = self._engine, self._robot, self._gripper
        body, ticks = engine.body, engine.ticks
        for channel in channels(body):
            channel.is_shown = channel.is_shown or (channel.is_known and not body.is_held)
        if not body.orientation.is_shown:
            return None
        if robot and ticks.ticked == -inf and (self._is_held or not self.has_target):
            return None
        if 0 < gap_ns <= ticks.plain_ns:
            now, time = (now_ns - ticks.epoch_ns) * 1e-9, gap_ns * 1e-9
        else:
            now, time = engine.judge_gap(now_ns)
        sample = _new_sample(Sample, engine.tick(now_ns, now, time))
        stops = self.settings.stop_when_stale
        self._is_plain = body.position.is_shown and not (robot or gripper or stops)
        if not body.position.is_shown:
            sample = sample._replace(
                position=None, settled=sample.settled and not body.position.is_known
            )
        if gripper:
            gripper.update(engine, now)
            sample = sample._replace(
                gripper=gripper.values, settled=sample.settled and not gripper.is_pending
            )
        is_left = sample.settled and now - body.heard > body.rules.timeout
        if robot:
            is_still = not any(sample.angular_velocity + sample.linear_velocity)
            if robot.watch(engine, now, sample, is_left or (self._is_held and is_still)):
                self._displacements += 1
                self.reset()
                self.set_measured(now_ns, *robot.pose)
                return None
            if robot.is_awaited and not body.is_held:
                engine.hold()
            elif not (robot.is_awaited or self._is_held):
                engine.resume()
            sample = sample._replace(settled=False) if robot.is_far else sample
        # The settled pose, and its gripper values, go out once before the output ends.
        was_left, self._was_left = self._was_left, is_left
        return None if stops and is_left and was_left and body.heard_in_a_row >= STREAM else sample
