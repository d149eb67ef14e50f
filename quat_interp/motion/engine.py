"""Runs one body: hands its input to the mode, path or jog that plans for it, and keeps its time."""

from collections.abc import Sequence
from dataclasses import replace
from math import inf
from typing import Any, cast

import numpy as np

from ..compiling import Vector
from ..rotation import to_euler
from ..settings import Settings
from . import body as formulas
from .body import NEW
from .intake import checks
from .intake.checks import Target, TargetRefused
from .intake.path_checks import Path, not_stutters
from .intake.path_times import due_times
from .kernels import kernels_for
from .planning.geometry import for_floats
from .planning.jog import Jog
from .planning.paths import PathPlayer, Waypoints
from .planning.plan import braking, plan_to
from .planning.source import Source
from .planning.timed import Timed
from .rules import easing_terms, rules_for
from .spaces import LEVEL_ROTATIONS
from .state import POLES, Channel, bounds_for, channels, new_body, spaces_for
from .ticks import Ticks

_MIN_JERK, _LINEAR = easing_terms("min_jerk"), easing_terms("linear")
_JOG_AHEAD = 0.1  # Seconds. A jog has no goal, so it aims at where it would be after this long.


class Engine:
    """At most one of `timed`, `player` and `jog` is in use. The first two are its `source`."""

    timed: Timed | None
    player: PathPlayer | None
    jog: Jog | None
    source: Source | None

    def __init__(self, settings: Settings) -> None:
        self.settings, self.ticks = settings, Ticks(settings.rate)
        self.spaces = spaces_for(settings)
        self.kernels = kernels_for(self.spaces)
        self.body = new_body(settings)
        self.reset()

    def reset(self) -> None:
        old, body = self.body, new_body(self.settings)
        body.is_held, body.longest_step = old.is_held, self.ticks.longest_step
        body.renormalizations, body.norm_drift = old.renormalizations, old.norm_drift
        self.body = body
        self.ticks.stop()
        self._last_path: Path | None = None
        self._is_path_resent = False
        self._use()

    @property
    def is_stopping(self) -> bool:
        """Whether it is braking to a place that is not yet known."""
        return any(c.plan.moves_goal and not c.is_settled for c in channels(self.body))

    def pose(self, points: Sequence[Any] | None = None) -> tuple[Any, Any]:
        """The output, or other points of the channels, as a quaternion and a position."""
        turning, moving = channels(self.body)
        orientation, position = points or (turning.output.point, moving.output.point)
        orientation = self.kernels.quaternion(orientation) if turning.is_known else None
        return orientation, position if moving.is_known else None

    def aim(self) -> tuple[Any, Any]:
        """The pose that the output would set out for next."""
        points: list[Any] = [channel.plan.goal for channel in channels(self.body)]
        if self.jog is not None:
            parts = zip(self.spaces, channels(self.body), self.jog.velocities, strict=True)
            points = [
                for_floats(s).move(c.output.point, [_JOG_AHEAD * x for x in v]) for s, c, v in parts
            ]
        elif self.player is not None:
            ahead = self.player.next_points()
            points = [ahead.get(s, point) for s, point in zip(self.spaces, points, strict=True)]
        return self.pose(points)

    def check(self, target: Target, is_anywhere: bool = False) -> Target:
        """`is_anywhere`: its position need not be near the output."""
        body = self.body
        if is_anywhere:
            body = replace(body, position=replace(body.position, is_known=False))
        if verdict := self.kernels.verdict(body, *target):
            raise checks.refusal(verdict, body, target)
        return target

    def place(self, orientation: Any, position: Any) -> None:
        """Put the output somewhere before it begins, keeping any goal that it has."""
        if orientation is not None:
            is_level = self.spaces[0] is LEVEL_ROTATIONS
            orientation = (
                to_euler(orientation) if is_level else self.kernels.orientation(orientation)
            )
        for channel, point in zip(channels(self.body), (orientation, position), strict=True):
            if point is not None and channel.plan.moves_goal:
                channel.output.point = channel.plan.goal = point
            elif point is not None:
                has_goal = channel.stream.count or not channel.is_settled
                channel.plan = plan_to(channel.plan.goal if has_goal else point)
                channel.output.point, channel.is_settled = point, channel.plan.goal == point
                channel.is_known = channel.is_shown = True
        if self.player is not None:
            self.player.start_again()
        self._restart()

    def read_time(self, now_ns: int, is_tick: bool = False) -> float:
        now, has_jumped = self.ticks.read(now_ns, is_tick)
        if has_jumped:  # What was scheduled is void, but the motion carries on.
            for channel in channels(self.body) if self.due < inf else ():
                formulas.adopt(self.body, channel, plan_to(channel.output.point))
            self._last_path = None
            formulas.forget_streams(self.body)
            self._use()
        return now

    def take(self, now: float, stamp: float, target: tuple[Any, ...]) -> None:
        body, lead = self.body, self.ticks.lead(now)
        verdict, turning, moving = self.kernels.take(body, now, lead, stamp, *target)
        if verdict:
            self._take_late(verdict, now, stamp, Target(*target))
            return
        if self.player or self.jog:
            if not moving and (self.jog or (self.player and self.player.moves(1))):
                _let_stop(body.position)
            self._use()
        if body.rules.is_timed and (turning == NEW or moving == NEW):
            timed = self.timed or Timed(self.spaces)
            which, waits, time = timed.take(
                body, self.settings, now, [turning == NEW, moving == NEW]
            )
            if True in which:
                goals = body.orientation.stream.point, body.position.stream.point
                easing = _MIN_JERK if time else _LINEAR
                self.kernels.restart(body, *which, *goals, waits, lead, time, easing)
            self._use(timed=timed)

    def take_path(self, now: float, path: Path) -> None:
        body, player = self.body, self.player
        # One counted from zero is meant to play again, unless it was being re-sent all along.
        if path.repeats(self._last_path) and (player or self._is_path_resent or path.stamps_ns[0]):
            self._is_path_resent = self._is_path_resent or path.grippers is None
            body.heard = now
            if player and path.grippers is not None and self._last_path is not None:
                player.grip(path.grippers[not_stutters(self._last_path)])
            return
        times, offset = due_times(path.stamps_ns, self.ticks.epoch_ns, now, body.rules.delay)
        kept = not_stutters(path)
        times = times[kept]
        entered = np.broadcast_arrays(*self.kernels.orientations(path.orientations[kept].T))
        points = {self.spaces[0]: np.array(entered)}
        if path.positions is not None:
            points[self.spaces[1]] = self._within_walls(path.positions[kept]).T
        begun = max(int(np.searchsorted(times, now, "right")) - 1, 0)
        for channel, rows in zip(channels(body), points.values(), strict=False):
            formulas.begin_on(body, channel, cast(Vector, tuple(rows[:, begun].tolist())))
        was_moved = self.jog or (player and player.moves(1))
        is_still = all(channel.is_settled for channel in channels(body))
        player = player or PathPlayer(self.spaces, now if is_still else now - self.ticks.lead(now))
        grippers = None if path.grippers is None else path.grippers[kept]
        player.take(body, self.settings, now, Waypoints(times, points, grippers))
        if path.positions is None and was_moved:
            _let_stop(body.position)
        elif path.positions is None and self.timed and body.position.stream.count:
            formulas.adopt(body, body.position, plan_to(body.position.stream.point))
        elif path.positions is None:
            formulas.stop_keeping_step(body, body.position)
        formulas.forget_streams(body)
        formulas.hear(body, now, self.player is not None)
        self._last_path, self._is_path_resent, body.clock_offset = path, False, offset
        self._use(player=player)

    def take_twist(self, now: float, twist: list[Any]) -> None:
        body, jog = self.body, self.jog or Jog()
        if not body.orientation.is_known or (any(twist[1]) and not body.position.is_known):
            raise TargetRefused("no_start", "a twist needs a start pose or a target, to move from")
        if self.spaces[0] is LEVEL_ROTATIONS:
            body.orientation.walls = POLES
        plans = jog.plans(self.spaces, body, now, self.ticks.lead(now), twist)
        for channel, plan in zip(channels(body), plans, strict=True):
            if not body.is_held and (plan.duration > 0.0 or not channel.is_settled):
                formulas.follow(channel, plan)
            elif not channel.is_settled:
                _let_stop(channel)
        if self.jog is None:
            formulas.forget_streams(body)
        formulas.hear(body, now, False)
        self._last_path = None
        self._use(jog=jog)

    def newest_due(self) -> float:
        """When the newest target is to be played."""
        return self.timed.end if self.timed else -inf

    def path_gripper(self, now: float) -> Any:
        """The values of the last waypoint reached since this was last asked, if any."""
        return self._played.gripper_at(now) if self._played else None

    def judge_gap(self, now_ns: int) -> tuple[float, float]:
        """The time of a tick that is out of the ordinary, and how far it moves the output on."""
        now, body, ticks = self.read_time(now_ns, is_tick=True), self.body, self.ticks
        since = ticks.ticked
        if since == -inf:
            self._interrupt(self.due if self.due < inf else now, now, False)
            return now, 0.0
        if (gap := (now_ns - ticks.tick_ns) * 1e-9) <= 0.0:
            return since, 0.0
        time, is_stall = ticks.judge(gap)
        if time < gap and not is_stall and self.kernels.travel(body, gap) <= ticks.longest_step:
            time = gap
        body.longest_step = ticks.longest_step
        if is_stall:
            if self.jog:
                self.give_up_targets()
            self._restart(has_stalled=True)
        if time < gap:
            self._interrupt(since, now - time, is_stall)
        return now, time

    def tick(self, now_ns: int, now: float, time: float) -> Any:
        """Move on by `time`, and give a Sample's fields."""
        left = self._refill(now, time) if self.due < now and time else time
        self.ticks.tick_ns = now_ns
        fields = self.kernels.tick(self.body, now_ns, left, time)
        return (*fields[:5], False, *fields[6:]) if fields[5] and self.due < inf else fields

    def _refill(self, now: float, time: float) -> float:
        """Give the channels their next plans, each at its time. Gives what is left of the tick."""
        body, source = self.body, self.source
        assert source is not None
        is_braked = body.is_held and not source.brakes_itself
        while source.due < now - 1e-9:
            if (part := time - (now - source.due)) > 1e-9:
                self.kernels.tick(body, 0, part, -1.0)
                time -= part
            plans = source.plans(body, self.settings, now - time, time)
            for channel, plan in zip(channels(body), plans, strict=True):
                if plan is not None:
                    formulas.follow(channel, braking(plan.goal) if is_braked else plan)
        self.due = source.due
        if self.due == inf and self.player:
            self.player = self.source = None
        return time

    def configure(self, new: Settings) -> None:
        body, old, self.settings = self.body, self.settings, new
        body.rules = rules_for(new)
        if new.rate != old.rate:
            self.ticks.expect(new.rate)
        bounds = bounds_for(new)
        formulas.take_limits(body, bounds[0][0], bounds[1][0])
        for channel, own in zip(channels(body), bounds, strict=True):
            _, channel.longest_piece, channel.walls, channel.leap = own
        if self.jog and self.spaces[0] is LEVEL_ROTATIONS:
            body.orientation.walls = POLES
        if self.player is not None:
            self.player.reconsider(body, new)
        elif new.mode != old.mode and not self.jog:
            formulas.leave_streams(body, old.mode == "slerp")
            self._use()

    def hold(self) -> None:
        formulas.stop_for_hold(self.body, *self._free_channels())

    def resume(self) -> None:
        if self.body.is_held:
            self.body.is_held = False
            self._restart()
            self._interrupt(self.ticks.latest, self.ticks.latest, False)

    def give_up_targets(self) -> None:
        """Come to rest anywhere, unless on a path."""
        if self.player is None:
            for channel in channels(self.body):
                if not channel.is_settled:
                    _let_stop(channel)
            formulas.forget_streams(self.body)
            self._use()

    def _use(
        self, timed: Timed | None = None, player: PathPlayer | None = None, jog: Jog | None = None
    ) -> None:
        self.timed, self.player, self.jog = timed, player, jog
        self._played = player  # It outlasts its path, to give the last gripper values.
        self.source = timed or player
        self.due = self.source.due if self.source else inf

    def _interrupt(self, since: float, now: float, has_stopped: bool) -> None:
        if self.source is not None:
            self.source.interrupted(since, now, has_stopped)
            self.due = self.source.due

    def _free_channels(self) -> list[bool]:
        """Those that no path brakes and starts again."""
        return [not (self.source and self.source.moves(index)) for index in range(2)]

    def _restart(self, has_stalled: bool = False) -> None:
        self.kernels.start_afresh(self.body, *self._free_channels(), has_stalled)

    def _take_late(self, verdict: float, now: float, stamp: float, target: Target) -> None:
        if verdict == checks.OVERTAKEN and self.timed:
            points = [self.kernels.orientation(target.orientation)]
            if target.has_position:
                points.append(tuple(self._within_walls(target.position).tolist()))
            if self.timed.take_late(self.body, now, stamp, points):
                self.due = self.timed.due
                return
        raise checks.refusal(verdict, self.body, target)

    def _within_walls(self, positions: Any) -> Any:
        return np.clip(positions, self.body.position.walls.low, self.body.position.walls.high)


def _let_stop(channel: Channel) -> None:
    formulas.follow(channel, braking(channel.plan.goal, moves_goal=True))
