"""The curve through one channel's stream, made piece by piece as play reaches it."""

from bisect import bisect_left, bisect_right
from math import inf
from typing import Any

from ...compiling import ZERO
from ..intake.stream import overdue_at
from ..rules import Rules
from ..spaces import Point, Space
from ..state import Channel
from .geometry import for_floats
from .knots import SPACING
from .plan import CURVE, Plan, plan_to

# The fence looks no further ahead than this many waypoints.
_FENCED_AHEAD = 40
# A late target within this many seconds of a waypoint adds only noise to it.
_SAME_WAYPOINT = 0.5 * SPACING
_MOMENT = 1e-6


class Playback:
    """One channel's waypoints."""

    def __init__(self, space: Space) -> None:
        self.due = inf  # When the next piece is to be planned.
        self._space = space
        self._times: list[float] = []
        self._points: list[Point] = []
        self._places: list[Point] = []  # Running sums of the steps between the points.
        self._spreads: list[float] = []
        self._members: list[float] = []  # When each target in the last waypoint is due.
        self._newest: tuple[float, Point] = (-inf, space.origin)
        self._knot: tuple[float, Any] = (-inf, None)  # Where the piece in play ends, once settled.
        self._plan: Plan | None = None
        self._box: Any = None  # Round the waypoints ahead, from the base of the plan.

    @property
    def end(self) -> float:
        return self._newest[0]

    def postpone(self, seconds: float) -> None:
        """Make a lone waypoint later."""
        if len(self._times) == 1:
            self.restart(self.end + seconds, self._points[0])

    def restart(self, time: float, point: Point) -> None:
        vars(self).update(vars(Playback(self._space)))
        self.add(time, point)

    def add(self, time: float, point: Point, spacing: float = SPACING) -> None:
        """Targets within `spacing` of each other are averaged into one waypoint."""
        geometry, members = for_floats(self._space), self._members
        time = max(time, self.end + _MOMENT)
        if members and time - members[0] < spacing:
            members.append(time)
            share, mean = 1.0 / len(members), self._pop()
            x, y, z = geometry.step(mean[1], point)
            middle = mean[0] + (time - mean[0]) * share
            spread = (mean[2] + (time - mean[0]) ** 2 * share) * (1.0 - share)
            self._append(middle, geometry.move(mean[1], (x * share, y * share, z * share)), spread)
        else:
            self._append(time, point)
            self._members = [time] if spacing else []
        self._newest = time, point
        if self._plan is not None and self.due < inf:
            newest = geometry.step(self._plan.base, point)
            self._box, self._plan.fence = geometry.fence(self._box, newest, ZERO)
        elif self._times[0] < time:
            self.due = -inf

    def pause(self, until: float) -> None:
        """The newest pose stayed true until then."""
        if len(self._members) > 1:  # It rested on that pose, and not on the mean that holds it.
            self._append(*self._newest)
        self.add(until, self._newest[1], spacing=0.0)

    def insert(self, time: float, point: Point, now: float) -> bool:
        """Slot in a target that a newer one overtook. False if its time has gone."""
        index = bisect_left(self._times, time)
        if time <= now or time >= self.end or index == 0:
            return False
        if all(abs(other - time) > _SAME_WAYPOINT for other in self._times[index - 1 : index + 1]):
            later = [self._pop() for _ in self._times[index:]]
            for waypoint in [(time, point, 0.0), *later[::-1]]:
                self._append(*waypoint)
            self._members = self._members if later else []
            self._knot, self.due = (-inf, None), -inf
        return True

    def plan(self, channel: Channel, rules: Rules, now: float) -> Plan | None:
        """The piece to follow from `now`, if any. Steering looks one of its own pieces ahead."""
        ahead = channel.longest_piece if rules.has_limits else 0.0
        first = bisect_right(self._times, now + ahead + _MOMENT) - 1
        if (gone := first - 2) > 0:
            del self._times[:gone], self._points[:gone], self._places[:gone], self._spreads[:gone]
            first = 2
        if first < 0 or now + ahead + _MOMENT >= self.end:
            self.due = self._times[0] - ahead if first < 0 else inf
            self._plan = None
            return None if first < 0 else plan_to(self._newest[1])
        if is_averaged := len(self._members) > 1:
            self._append(*self._newest)
        times, geometry = self._times, for_floats(self._space)
        has_ended = now > overdue_at(channel.stream)
        start = self._knot[1] if self._knot[0] == times[first] else self._knot_at(first, False)
        end = self._knot_at(first + 1, has_ended)
        is_last, span = first + 2 == len(times), times[first + 1] - times[first]
        self._knot = (-inf, None) if is_last else (times[first + 1], end)
        self.due = inf if is_last else times[first + 1] - ahead
        self._plan = plan = plan_to(
            end[0],
            start[0],
            shape=CURVE,
            terms=geometry.fit(*start, *end, span),
            elapsed=now - times[first],
            duration=span + _MOMENT,
            piece_time=channel.longest_piece,
        )
        places = self._places[first : first + _FENCED_AHEAD]
        axes = list(zip(*places, strict=True))
        self._box = *map(min, axes), *map(max, axes)
        self._box, plan.fence = geometry.fence(self._box, places[-1], places[0])
        if is_averaged:
            self._pop()
        return plan

    def _knot_at(self, index: int, has_ended: bool) -> Any:
        last = len(self._times) - 1
        if index == 0 or (index == last and has_ended):
            return self._points[index], ZERO, ZERO
        around = [min(max(k, 0), last) for k in range(index - 2, index + 3)]
        times, places = [self._times[k] for k in around], [self._places[k] for k in around]
        knot = for_floats(self._space).knot
        return knot(self._points[index], self._spreads[index], times, *places)

    def _append(self, time: float, point: Point, spread: float = 0.0) -> None:
        place: Any = ZERO
        if self._points:
            (a, b, c), (x, y, z) = (
                self._places[-1],
                for_floats(self._space).step(self._points[-1], point),
            )
            place = a + x, b + y, c + z
        self._times.append(time)
        self._points.append(point)
        self._places.append(place)
        self._spreads.append(spread)

    def _pop(self) -> tuple[float, Point, float]:
        self._places.pop()
        return self._times.pop(), self._points.pop(), self._spreads.pop()
