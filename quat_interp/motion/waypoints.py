"""A smooth curve through timed waypoints, which may be added while it plays."""

from bisect import bisect_left, bisect_right
from math import hypot

from .limits import Limits
from .quintic import Quintic
from .reference import Reference, Stop
from .spaces import Space
from .tangents import Chord, Rates, rates_between, tame
from .vectors import ZERO, Point, State, Vector, add_scaled, scale

_PAST_KEPT = 3  # Waypoints behind the piece in play that still shape the curve.
_TREND_NS = 60_000_000  # The trend around a piece is taken over this much more on each side.
_TOLERATED_JERK = 1.2  # Times the limit. A short peak of this size is followed closely enough.


class Waypoints(Reference):
    """Starts in the state `start` at `start_ns`. Each piece is worked out as play reaches it."""

    def __init__(self, space: Space, start_ns: int, start: State) -> None:
        self.end_ns = start_ns
        self.more_due_ns: int | None = None  # When a stream's next waypoint should be here by.
        self._space = space
        self._times = [start_ns]
        self._points = [start[0]]
        self._chords: list[Chord | None] = [None]  # Each ends at its waypoint; None until needed.
        self._start_rates: Rates = start[1], start[2]
        self._piece: Quintic | None = None
        self._judged: Quintic | None = None
        self._trust, self._trend = 1.0, ZERO
        self._pauses: list[tuple[int, Stop]] = []  # Until when, and from when and where.
        self._end = Stop(start_ns, start[0])

    @property
    def goal(self) -> Point:
        return self._points[-1]

    def between(self, after_ns: int, before_ns: int) -> tuple[list[int], list[Point]]:
        part = slice(bisect_right(self._times, after_ns), bisect_left(self._times, before_ns))
        return self._times[part], self._points[part]

    def is_playing_towards(self, time_ns: int) -> bool:
        """Whether the piece in play already reaches as far as `time_ns`."""
        return time_ns <= (self._times[0] if self._piece is None else self._piece.end_ns)

    def extend(self, times: list[int], points: list[Point]) -> None:
        """Add waypoints after the last."""
        known = len(self._times)
        self._times += times
        self._points += points
        self._chords += [None] * len(times)
        self.end_ns = times[-1]
        self._end = Stop(times[-1], points[-1])
        pauses = self._pauses
        for index in range(known, len(self._points)):
            if self._points[index] != self._points[index - 1]:
                continue
            from_ns, until_ns = self._times[index - 1 : index + 1]
            is_longer = pauses and pauses[-1][0] == from_ns
            stop = pauses.pop()[1] if is_longer else Stop(from_ns, self._points[index])
            pauses.append((until_ns, stop))

    def insert(self, time_ns: int, point: Point) -> None:
        """Add or replace a waypoint beyond the piece in play, and no later than the last."""
        later_times, later_points = self.between(time_ns, self.end_ns + 1)
        kept = bisect_left(self._times, time_ns)
        del self._times[kept:], self._points[kept:], self._chords[kept:]
        last_ns = self._times[-1]
        self._pauses = [
            (min(until_ns, last_ns), stop)
            for until_ns, stop in self._pauses
            if stop.time_ns < last_ns
        ]
        self.extend([time_ns, *later_times], [point, *later_points])

    def state(self, now_ns: int) -> State:
        piece = self._piece
        if piece is None or now_ns >= piece.end_ns:
            if now_ns < self._times[0] and self._start_rates[0] == ZERO:
                return self._points[0], ZERO, ZERO
            piece = self._piece = self._fit(now_ns)
        return piece.state(now_ns)

    def guide(self, now_ns: int, limits: Limits) -> tuple[State, bool]:
        """Noise, or uneven stamps, can give the curve rates that no limited output could have.

        Steering by those would carry the output far from the waypoints. So the further a piece is
        beyond the limits, the more its rates give way to the trend of the waypoints around it.
        """
        point, velocity, acceleration = state = self.state(now_ns)
        if (piece := self._piece) is not self._judged and piece is not None:
            self._judged = piece
            # From rest to rest, a quintic's peak acceleration is its peak jerk times T / 10.4.
            span = (piece.end_ns - piece.start_ns) * 1e-9
            bearable = min(limits.jerk, 10.4 * limits.acceleration / span)
            self._trust = (_TOLERATED_JERK * bearable / (piece.peak_jerk() + 1e-30)) ** 2
            if self._trust < 1.0:
                self._trend = self._trend_around(piece)
        trust = self._trust
        if trust >= 1.0:
            return state, True
        if piece is not None and piece.end[1] == ZERO:
            return (piece.end[0], ZERO, ZERO), False  # A corner: there is no time to lose.
        velocity = add_scaled(scale(self._trend, 1.0 - trust), velocity, trust)
        return (point, velocity, scale(acceleration, trust)), False

    def next_stop(self, now_ns: int) -> Stop | None:
        pauses = self._pauses
        while pauses and pauses[0][0] <= now_ns:
            del pauses[0]
        if pauses:
            return pauses[0][1]
        return self._end if self.more_due_ns is None or now_ns > self.more_due_ns else None

    def _fit(self, now_ns: int) -> Quintic:
        times, points = self._times, self._points
        end = min(max(bisect_right(times, now_ns), 1), len(times) - 1)
        if (gone := min(end - _PAST_KEPT, bisect_left(times, times[end - 1] - _TREND_NS))) > 0:
            del times[:gone], points[:gone], self._chords[:gone]
            end -= gone
        if self._piece is not None and self._piece.end_ns == times[end - 1]:
            rates = self._piece.end[1:]
        else:
            rates = self._start_rates if end == 1 else self._rates(end - 1)
        start = (points[end - 1], *tame(*rates, self._chord(end), 1.0))
        finish = (points[end], *self._rates(end))
        return Quintic(self._space, times[end - 1], start, times[end], finish)

    def _trend_around(self, piece: Quintic) -> Vector:
        times = self._times
        first = bisect_left(times, piece.start_ns - _TREND_NS)
        last = bisect_right(times, piece.end_ns + _TREND_NS) - 1
        step = self._space.step(self._points[first], self._points[last])
        return scale(step, 1e9 / (times[last] - times[first]))

    def _rates(self, index: int) -> Rates:
        to_come = len(self._times) - 1 - index
        if not to_come and self.more_due_ns is None:
            return ZERO, ZERO
        return rates_between(
            self._chord(index - 1) if index > 1 else None,
            self._chord(index),
            self._chord(index + 1) if to_come > 0 else None,
            self._chord(index + 2) if to_come > 1 else None,
        )

    def _chord(self, end: int) -> Chord:
        chord = self._chords[end]
        if chord is None:
            duration = (self._times[end] - self._times[end - 1]) * 1e-9
            velocity = scale(self._space.step(*self._points[end - 1 : end + 1]), 1.0 / duration)
            chord = self._chords[end] = Chord(velocity, hypot(*velocity), duration)
        return chord
