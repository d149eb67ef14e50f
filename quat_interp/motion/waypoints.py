"""A smooth curve through timed waypoints, which may be added while it plays."""

from bisect import bisect_left, bisect_right
from itertools import compress, count
from math import hypot
from operator import eq

from .quintic import Quintic
from .reference import Reference, Stop
from .spaces import Space
from .tangents import Chord, Rates, rates_between, tame
from .vectors import ZERO, Point, State, scale

_PAST_KEPT = 3  # Waypoints behind the piece in play that still shape the curve.


class Waypoints(Reference):
    """Starts in the state `start` at `start_ns`. Each piece is worked out as play reaches it."""

    is_one_way = True

    def __init__(self, space: Space, start_ns: int, start: State) -> None:
        self.end_ns = start_ns
        self.more_due_ns: int | None = None  # When a stream's next waypoint should be here by.
        self._space = space
        self._times = [start_ns]
        self._points = [start[0]]
        self._chords: list[Chord | None] = [None]  # Each ends at its waypoint; None until needed.
        self._start_rates: Rates = start[1], start[2]
        self._piece: Quintic | None = None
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
        for index in compress(count(known), map(eq, self._points[known - 1 :], points)):
            from_ns, until_ns = self._times[index - 1 : index + 1]
            is_longer = pauses and pauses[-1][0] == from_ns
            stop = pauses.pop()[1] if is_longer else Stop(from_ns, self._points[index])
            pauses.append((until_ns, stop))

    def insert(self, time_ns: int, point: Point) -> None:
        """Add a waypoint before the last and beyond the piece in play, or replace one."""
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
        if (gone := end - _PAST_KEPT) > 0:
            del times[:gone], points[:gone], self._chords[:gone]
            end = _PAST_KEPT
        if self._piece is not None and self._piece.end_ns == times[end - 1]:
            rates = self._piece.end[1:]
        else:
            rates = self._start_rates if end == 1 else self._rates(end - 1)
        start = (points[end - 1], *tame(*rates, self._chord(end), 1.0))
        finish = (points[end], *self._rates(end))
        return Quintic(self._space, times[end - 1], start, times[end], finish)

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
