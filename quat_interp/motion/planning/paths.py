"""Plays paths: geometry first, on a clock that stretches."""

from copy import copy
from math import hypot, inf
from typing import Any, NamedTuple

import numpy as np

from ...settings import Settings
from ..intake.checks import TargetRefused
from ..intake.path_checks import MAX_WAYPOINTS
from ..spaces import Space, Spaces
from ..state import Body, Channel, channels
from ..tracking.held_back import BEHIND
from ..tracking.limits import Limits
from ..tracking.walls import PLANNED_SHARE
from . import splicing
from .curve import Array, Curve, Points
from .geometry import for_floats
from .grips import Grips
from .path_clock import PathClock
from .plan import CURVE, NO_FENCE, Plan, braking, fence_around, plan_to, velocity_terms

MAX_PENDING = 5 * MAX_WAYPOINTS
# It counts as held back while the limits keep it below this share of `path_speed`.
_SLOWED = 0.9
# Rates below this share of the tolerance, each second, count as rest.
_STILL = 1e-3
_MOMENT = 1e-6
# A join that failed is tried again at this share of the pace, unless that is as good as a stop.
_RETRY, _CRAWL = 0.85, 0.1


class Waypoints(NamedTuple):
    times: Array  # When each is due, on the engine's clock.
    points: Points
    grippers: Array | None  # A row for each.
    follows: float | None = (
        None  # The end of the path before, if this one was sent to carry on from it.
    )


class PathPlayer:
    """If a new path cannot be joined at speed, the output slows until it can."""

    brakes_itself = True

    def __init__(self, spaces: Spaces, now: float) -> None:
        self.due = now  # The time that the path's clock has reached.
        self.tightest_limit: int | None = None  # While one holds it back; see `limit_names`.
        self._spaces = spaces
        self._clock: PathClock | None = None
        self._waiting: Waypoints | None = None
        self._goals: dict[Space, Any] = {}
        self._end = -inf  # When the newest path was due to end.
        self._curve_due = -inf  # The same for the one in play.
        self._time_lost = self._tried_rate = 0.0
        self._grips = Grips()
        self._newest: Waypoints
        self._newest_times: Array  # On the path's clock.

    def take(self, body: Body, settings: Settings, now: float, new: Waypoints) -> None:
        clock, times, points = self._clock, new.times, new.points
        follows = self._end if clock and now < self._end <= times[0] + _MOMENT else None
        if clock:
            kept_until = inf if follows else clock.time + times[0] - now
            first, last = np.searchsorted(clock.curve.times, (clock.time, kept_until))
            if last - first + len(times) > MAX_PENDING:
                message = f"with this path, over {MAX_PENDING} poses would be pending"
                raise TargetRefused("path_too_long", message)
        self._goals = {space: tuple(rows[:, -1].tolist()) for space, rows in points.items()}
        self._end, self._newest = float(times[-1]), new._replace(follows=follows)
        self._waiting = None if self._begin(body, settings, self._newest) else self._newest

    def start_again(self) -> None:
        """The output has been put somewhere else."""
        self._clock, self._waiting = None, self._newest

    def grip(self, grippers: Array | None) -> None:
        """Give the newest path these gripper values."""
        self._newest = self._newest._replace(grippers=grippers)
        if self._waiting:
            self._waiting = self._newest
        elif self._clock:
            self._grips.replace(self._clock.time, self._newest_times, grippers)

    def gripper_at(self, now: float) -> tuple[float, ...] | None:
        if clock := self._clock:
            return self._grips.reach(clock.time - (self.due - now) * clock.rate)
        return None if self._waiting else self._grips.reach(inf)

    def next_points(self) -> dict[Space, list[float]]:
        """The waypoint that the output would set out for next."""
        if self._waiting or not self._clock:
            times, points = self._newest[:2]
            index = min(int(np.searchsorted(times, self.due)), len(times) - 1)
            return {space: rows[:, index].tolist() for space, rows in points.items()}
        curve = self._clock.curve
        index = curve.piece_at(self._clock.time) + 1
        return {space: rows[:-6, index].tolist() for space, rows in curve.knots.items()}

    def plans(self, body: Body, settings: Settings, now: float, tick: float) -> list[Plan | None]:
        has_slowed = self._clock and _CRAWL < self._clock.rate < _RETRY * self._tried_rate
        if self._waiting and (has_slowed or self._is_at_rest(body)):
            self._begin(body, settings, self._waiting)
        step = body.rules.following_time if settings.limits else tick
        self.due += step
        clock, goals = self._clock, [self._goals.get(space) for space in self._spaces]
        if clock is not None:
            is_astray = any(c.output.gap > s.tolerance for s, c in self._moved(body))
            wanted = 0.0 if body.is_held or is_astray or self._waiting else settings.path_speed
            clock.advance(wanted, step)
            self._judge_pace(clock, wanted, step)
            if body.is_held and not settings.limits:  # It stops dead, even if short of the clock.
                return [braking(goal) if goal else None for goal in goals]
            if clock.time < clock.curve.end:
                return self._on_curve(clock, goals, step)
            self._clock = self.tightest_limit = None
        if not self._waiting:
            self.due = inf
        is_braking = self._waiting or (body.is_held and not clock)
        return [(braking if is_braking else plan_to)(goal) if goal else None for goal in goals]

    def interrupted(self, since: float, now: float, has_stopped: bool) -> None:
        if not has_stopped:
            self.due += now - since
            return
        if self._clock is not None:
            self._clock.time -= (self.due - since) * self._clock.rate
            self._clock.set_rate(0.0)
        self.due = now

    def moves(self, index: int) -> bool:
        return self._spaces[index] in self._goals

    def reconsider(self, body: Body, settings: Settings) -> None:
        """Take up changed limits or `path_speed`."""
        if (clock := self._clock) is not None:
            limits = self._limits(body, {s: k[:-6] for s, k in clock.curve.knots.items()})
            clock.look_at(clock.curve, _binding(body, limits), settings.path_speed)

    def _on_curve(self, clock: PathClock, goals: list[Any], step: float) -> list[Plan | None]:
        curve, rate, change, squared = clock.curve, clock.rate, clock.change, clock.rate**2
        is_ending = clock.time > curve.times[-2] and not self._waiting
        plans: list[Plan | None] = [None, None]
        for index, (point, (x, y, z), (a, b, c)) in enumerate(curve.states_at(clock.time)):
            if (goal := goals[index]) is None:
                continue
            bend = a * squared + x * change, b * squared + y * change, c * squared + z * change
            fence, space = NO_FENCE, self._spaces[index]
            if (
                is_ending
                and hypot(*(left := for_floats(space).step(point, goal))) < space.tolerance
            ):
                fence = fence_around(left)  # Or the last micrometres of steering might pass it.
            plans[index] = plan_to(
                goal,
                point,
                shape=CURVE,
                terms=velocity_terms((x * rate, y * rate, z * rate), bend),  # type: ignore[arg-type]
                elapsed=-step,
                duration=2.0 * step,
                pace=0.0,
                paced_until=inf,
                piece_time=step,
                fence=fence,
            )
        return plans

    def _begin(self, body: Body, settings: Settings, new: Waypoints) -> bool:
        """Go over to the new path now, if that can be done."""
        clock, is_resting = self._clock, self._is_at_rest(body)
        limits, speed = self._limits(body, new.points), settings.path_speed or 1.0
        rate = clock.rate if clock else 0.0 if is_resting else speed
        self._tried_rate = rate
        if clock and clock.curve.end_easing and clock.time < clock.curve.times[-2]:
            clock = copy(clock)  # The old path need not stop at its end after all.
            clock.curve = clock.curve.with_end_on_time()
        here = {space: np.array(channel.output.point) for space, channel in self._moved(body)}
        times, points = self._on_path_clock(clock, here, new, rate, speed)
        head, on_clock = self._head(body, clock, rate, times[0]), times
        step = body.rules.following_time if settings.limits else 0.0
        if is_resting and len(head.times) <= 2:
            if len(head.times) == 2:
                points = {s: np.c_[head.knots[s][:-6, 1], p] for s, p in points.items()}
                times = np.r_[head.end, times]
            else:
                times = on_clock = head.end + new.times - self.due
                points = new.points
            curve, start = splicing.from_rest(head.times[0], here, times, points, limits, speed)
            limits = _binding(body, limits)
            eased = curve.with_stops_eased(limits, -inf)
            self._clock = clock = PathClock(eased, limits, step, speed, 0.0)
            clock.set_rate(0.0 if body.is_held else clock.fastest_start(settings.path_speed))
            self._note_begun(np.interp(np.maximum(on_clock, start), curve.times, eased.times), new)
            return True
        known = {s: np.array(channel.plan.goal)[:, None] for s, channel in self._moved(body)}
        if clock:
            known |= splicing.known_points(clock.curve, clock.time)
            if settings.path_blend and times[0] < clock.curve.end and clock.time < times[-1]:
                left = clock.curve.end - clock.curve.end_easing - clock.time
                lost = max(left - (self._curve_due - self.due), 0.0)
                times, points = splicing.blended(
                    clock.curve, clock.time, lost, settings.path_blend, times, points
                )
        path = Curve.through(times, points, False)
        pace = 0.0 if new.follows else rate or speed
        # A blend has already made the gap small, and to close it slowly would only add error.
        joined = splicing.continued(head, path, known, limits, pace, not settings.path_blend)
        if joined is None:
            return False
        (curve, shift), limits = joined, _binding(body, limits)
        eased = curve.with_stops_eased(limits, head.end + _MOMENT)
        clock = clock.on(eased, limits) if clock else PathClock(eased, limits, step, speed, rate)
        if settings.limits and not clock.keeps_to_profile:
            return False
        self._clock = clock
        self._note_begun(np.interp(on_clock + shift, curve.times, eased.times), new)
        return True

    def _note_begun(self, times: Array, new: Waypoints) -> None:
        self._newest_times = np.r_[times[: len(new.times) - len(times)], times]
        self._waiting, self._curve_due = None, float(new.times[-1])
        self.grip(new.grippers)

    def _on_path_clock(
        self, clock: PathClock | None, here: Points, new: Waypoints, rate: float, speed: float
    ) -> tuple[Array, Points]:
        if clock and new.follows is not None:
            times = clock.curve.end + np.maximum(new.times - new.follows, 2.0 * _MOMENT)
            # A first waypoint that is the last of the path before adds nothing.
            first = int(len(times) > 1 and new.times[0] < new.follows + _MOMENT)
            return times[first:], {space: rows[:, first:] for space, rows in new.points.items()}
        times, age = new.times - new.times[0], self.due - new.times[0]
        played = age * (rate if age > 0.0 else speed)
        if played < age and age > 0.0:
            # A slowed output has got at least as far as its pace allows, and maybe further.
            played = splicing.nearest_time(here, times, new.points, played, age)
        return (clock.time if clock else 0.0) - played + times, new.points

    def _head(self, body: Body, clock: PathClock | None, rate: float, until: float) -> Curve:
        """What is kept of the motion under way, for each channel that the new path moves."""
        head = (
            splicing.kept_part(clock.curve, clock.time, until) if clock else Curve(np.zeros(1), {})
        )
        for space, channel in self._moved(body):
            if space not in head.knots:
                output, once = channel.output, 1.0 / rate if rate else 0.0
                knots = np.tile(np.r_[output.point, np.zeros(6)][:, None], len(head.times))
                knots[-6:-3, 0] = np.multiply(output.velocity, once)
                knots[-3:, 0] = np.multiply(output.acceleration, once * once)
                head.knots[space] = knots
        return head

    def _is_at_rest(self, body: Body) -> bool:
        return not (self._clock and self._clock.rate) and all(
            max(map(abs, (*c.output.velocity, *c.output.acceleration))) < _STILL * s.tolerance
            for s, c in self._moved(body)
        )

    def _moved(self, body: Body) -> list[tuple[Space, Channel]]:
        both = zip(self._spaces, channels(body), strict=True)
        return [(space, channel) for space, channel in both if space in self._goals]

    def _limits(self, body: Body, points: Points) -> dict[Space, Limits]:
        found = {}
        for (space, rows), channel in zip(points.items(), channels(body), strict=False):
            limits, walls = space.usable_at(channel.limits, channel.output.point), channel.walls
            if walls.exist:
                walled = limits.with_force(PLANNED_SHARE)
                room = min((rows.T - walls.low).min(), -(rows.T - walls.high).max())
                if room < limits.velocity * walled.braking_time(limits.velocity):
                    limits = walled
            found[space] = limits
        return found

    def _judge_pace(self, clock: PathClock, wanted: float, step: float) -> None:
        if clock.rate >= _SLOWED * wanted:
            self._time_lost = max(self._time_lost - step, 0.0)
        else:
            self._time_lost = min(self._time_lost + step * (1.0 - clock.rate / wanted), 2 * BEHIND)
        if self._time_lost > BEHIND and self.tightest_limit is None:
            self.tightest_limit = clock.profile.tightest(clock.time)
        elif not self._time_lost:
            self.tightest_limit = None


def _binding(body: Body, limits: dict[Space, Limits]) -> dict[Space, Limits]:
    """With `limits` false, only the longest step holds a path back."""
    if body.rules.has_limits:
        return limits
    steps = body.longest_step / body.rules.tick
    return {space: Limits(steps * own.velocity, inf, inf) for space, own in limits.items()}
