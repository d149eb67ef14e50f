"""The engine's front door."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from ..rotation import Slerp
from ..settings import SettingError, Settings
from . import gate
from .gate import OutlierGate, TargetRefused
from .held_back import HeldBack
from .live_segment import LiveSegment
from .modes import MODES, Arrival, Move, TimedMode
from .modes.slerp import replan
from .path_gate import check_path
from .paths import follow_path
from .pose import Pose, Sample
from .renormalizer import Renormalizer
from .stream import Stream
from .ticks import Ticks, nanoseconds
from .waypoints import Waypoints

Floats = Sequence[float]

# A target may be handed over a little after the tick that it came before. A time further back
# than this shows that the clock has stepped.
_HANDOVER_NS = 250_000_000


@dataclass(frozen=True)
class Status:
    """How things stood at the last tick."""

    target_age: float | None  # Seconds since a target or path was last taken.
    stale: bool  # That is longer than `timeout`, and no waypoints are pending.
    streaming: bool  # The last targets were a stream of three or more, and not a lone goal.
    refused: dict[str, int]  # By cause.
    norm_drift: float  # The furthest the carried orientation has strayed from unit length.
    renormalizations: int
    stalls: int
    holding: bool
    held_back_by: str | None  # The limit to raise, while the output is kept well behind.
    clock_offset: float | None  # Seconds that the sender's clock is ahead, if it is not ours.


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

    _outliers: OutlierGate | None
    _newest: gate.CheckedPose | None
    _since_position: int

    def __init__(self, settings: Settings | None = None, /, **given: Any) -> None:
        self.settings = settings = (settings or Settings()).changed(**given)
        if given.get("start_frame") and settings.start_frame and not settings.start_orientation:
            raise SettingError(
                "start_frame needs tf, which only the node has: give start_orientation and"
                " start_position, or leave it out and call start_at"
            )
        self._refused: Counter[str] = Counter()
        self._renormalizer = Renormalizer()
        self._ticks = Ticks(settings.rate)
        self._holding = False
        self.reset()
        self._place(settings.start_orientation, settings.start_position)

    def reset(self) -> None:
        """Forget the pose and every target. There is no output until a pose is known again."""
        self._pose = Pose(self._renormalizer)
        self._tick_ns: int | None = None
        self._held_back = HeldBack()
        self._live_segment = LiveSegment()
        self._forget_stream(None)

    def start_at(self, orientation: Floats, position: Floats | None = None) -> None:
        """Say where the first move begins: before the first output, or after `reset`."""
        if self._pose.last is not None:
            raise RuntimeError("the output has begun, so a start pose would be a jump: reset first")
        self._place(orientation, position)

    def set_target(
        self,
        now_ns: int,
        orientation: Floats,
        position: Floats | None = None,
        *,
        stamp_ns: int | None = None,
        angular_velocity: Floats | None = None,
        linear_velocity: Floats | None = None,
    ) -> None:
        """Take a target that arrived at `now_ns` and was true at `stamp_ns` (0 or None: now).

        With no position, the position is left alone. Velocities, along the parent frame's axes,
        help `predict`. Raises TargetRefused for a bad target; the motion carries on.
        """
        arrival = self._arrive(now_ns)
        now_ns, _, stream, settings = arrival
        stamp_ns = nanoseconds(stamp_ns or 0, "stamp_ns")
        try:
            pose = gate.check_pose(orientation, position, self._position(), settings)
            velocities = gate.check_velocities(angular_velocity, linear_velocity)
            if stream.repeats(stamp_ns) and pose == self._newest:
                stream.keep_alive(now_ns)
                return
            if stream.is_overtaken(now_ns, stamp_ns, settings):
                self._take_late(self._pose.moves(pose, velocities), stamp_ns, arrival)
                return
            if settings.reject_outliers and self._outliers and stream.continues(now_ns, settings):
                self._outliers.check(stamp_ns or now_ns, *pose, settings)
            elif settings.reject_outliers:
                self._outliers = OutlierGate(stamp_ns or now_ns, *pose)
        except TargetRefused as refusal:
            self._refused[refusal.cause] += 1
            raise
        stream.record(now_ns, stamp_ns, settings)
        self._pose.open(*pose, settings)
        self._newest = pose
        self._live_segment.aim(self._pose.last, pose[0])
        apart = stream.count_within(self._since_position + 1, settings.timeout)
        self._since_position = self._since_position + 1 if position is None else 0
        self._mode.receive(self._pose.moves(pose, velocities, apart), arrival)

    def set_path(
        self,
        now_ns: int,
        stamps_ns: Sequence[int],
        orientations: Sequence[Floats],
        positions: Sequence[Floats] | None = None,
    ) -> None:
        """Schedule waypoints, which replace the future from the first that has not expired.

        Raises TargetRefused, taking none of them, if any is bad or the stamps do not rise.
        """
        arrival = self._arrive(now_ns)
        try:
            path = check_path(stamps_ns, orientations, positions, self._position(), self.settings)
            clock_offset = follow_path(self._pose, path, arrival)
        except TargetRefused as refusal:
            self._refused[refusal.cause] += 1
            raise
        self._live_segment.aim(self._pose.last, path.orientations[-1])
        self._forget_stream(arrival.now_ns)
        self._stream.clock_offset = clock_offset

    def step(self, now_ns: int) -> Sample | None:
        """The output at `now_ns`, or None while no orientation is known."""
        if type(now_ns) is not int:
            now_ns = nanoseconds(now_ns, "now_ns")
        pose, last_ns = self._pose, self._tick_ns
        if pose.orientation is None:
            return None
        if last_ns is not None and now_ns < last_ns:
            self._step_back(now_ns)
        elif last_ns is None or (now_ns > last_ns and self._ticks.is_stall(now_ns - last_ns)):
            self._arrive(now_ns)
            for channel in pose.channels:
                channel.output.halt()
            self._restart(now_ns)
        elif now_ns > last_ns:
            self._advance(now_ns, (now_ns - last_ns) * 1e-9)
        self._tick_ns = now_ns
        return pose.sample(now_ns, self.settings)

    def configure(self, settings: Settings | None = None, /, **changes: Any) -> None:
        """Change settings while moving. Raises SettingError, and changes nothing, if one is bad."""
        old, new = self.settings, (settings or self.settings).changed(**changes)
        old.check_live_change(new)
        self.settings = new
        if new.rate != old.rate:
            self._ticks.expect(new.rate)
        if new.mode != old.mode:
            self._mode = MODES[new.mode]()
        if not new.reject_outliers:
            self._outliers = None
        for channel in self._pose.channels:
            channel.refresh_limits(new)

    def hold(self) -> None:
        """Brake to rest and stay there. Targets are still taken, for `resume`."""
        self._holding = True

    def resume(self) -> None:
        """End a hold, and head for the newest target."""
        if self._holding and self._tick_ns is not None:
            self._restart(self._tick_ns)
        self._holding = False

    def status(self) -> Status:
        age = self._stream.age(self._tick_ns or 0)
        return Status(
            target_age=age,
            stale=age is not None and age > self.settings.timeout and not self._pose.has_waypoints,
            streaming=self._stream.gaps >= 2,
            refused=dict(self._refused),
            norm_drift=self._renormalizer.worst_drift,
            renormalizations=self._renormalizer.count,
            stalls=self._ticks.stalls,
            holding=self._holding,
            held_back_by=self._held_back.setting,
            clock_offset=self._stream.clock_offset,
        )

    @property
    def segment(self) -> Slerp | None:
        """The SLERP segment to the newest goal, which outlasts the move. None before any."""
        return self._live_segment.get(self._pose.orientation, self.settings)

    def _place(self, orientation: Floats | None, position: Floats | None) -> None:
        settings = self.settings
        q = None if orientation is None else gate.check_orientation(orientation, settings)
        p = None if position is None else gate.check_position(position, None, settings)
        self._pose.place(q, p, settings)

    def _position(self) -> Any:
        return self._pose.position and self._pose.position.output.point

    def _forget_stream(self, arrival_ns: int | None) -> None:
        self._stream = Stream(arrival_ns)
        self._mode = MODES[self.settings.mode]()
        self._since_position = 0  # Targets with no position since the last that had one.
        self._outliers = self._newest = None

    def _take_late(self, moves: list[Move], stamp_ns: int, arrival: Arrival) -> None:
        mode = self._mode
        if not (isinstance(mode, TimedMode) and mode.receive_late(moves, stamp_ns, arrival)):
            raise TargetRefused("out_of_order", "target is older than one already taken")

    def _arrive(self, now_ns: int) -> Arrival:
        now_ns = nanoseconds(now_ns, "now_ns")
        for known_ns in (self._tick_ns, self._stream.arrival_ns):
            if known_ns is not None and now_ns < known_ns:
                if now_ns < known_ns - _HANDOVER_NS:
                    self._step_back(now_ns)
                    break
                now_ns = known_ns
        tick_ns = now_ns if self._tick_ns is None else self._tick_ns
        return Arrival(now_ns, tick_ns, self._stream, self.settings)

    def _advance(self, now_ns: int, dt: float) -> None:
        channels = self._pose.channels
        if self._holding:
            for channel in channels:
                channel.output.brake(dt)
            return
        for channel in channels:
            if not channel.settled:
                channel.advance(now_ns, dt)
        if self._held_back.is_due(dt) and self.settings.limits:
            self._held_back.look(channels, now_ns, self._stream.interval)
            if self.settings.keep_level:
                channels[0].refresh_limits(self.settings)

    def _step_back(self, now_ns: int) -> None:
        """The clock has stepped back: times mean nothing now, but the motion carries on."""
        age = self._stream.age(self._tick_ns or 0)
        self._forget_stream(None if age is None else now_ns - round(age * 1e9))
        for channel in self._pose.channels:
            if isinstance(channel.reference, Waypoints):
                channel.aim(channel.output.point)
        self._restart(now_ns)
        if self._tick_ns is not None:
            self._tick_ns = now_ns

    def _restart(self, now_ns: int) -> None:
        """Take up the waypoints, or else the goal, from wherever the output is."""
        moves = []
        for channel in self._pose.channels:
            if isinstance(reference := channel.reference_at(now_ns), Waypoints):
                channel.output.rejoin(reference, now_ns)
            else:
                channel.output.close_gap()
                channel.aim(channel.goal)
                moves.append(Move(channel, channel.goal))
        settings = self.settings
        timing = (settings.duration, settings.easing) if settings.mode == "slerp" else (0, "linear")
        replan(moves, Arrival(now_ns, now_ns, Stream(), settings), *timing)
