"""A smooth curve through timed waypoints, which may be added or replaced while it plays."""

from bisect import bisect_left, bisect_right

from .quintic import Quintic
from .reference import Reference, Stop
from .spaces import Space
from .tangents import Chord, Rates, rates_between, tame
from .vectors import ZERO, Point, State, scale


class Waypoints(Reference):
    """Starts in the state `start` at `start_ns`. Each piece is worked out as play reaches it."""

    def __init__(self, space: Space, start_ns: int, start: State) -> None:
        self.end_ns = start_ns
        self.more_due_ns: int | None = None  # When a stream's next waypoint should be here by.
        self._space = space
        self._times = [start_ns]
        self._points = [start[0]]
        self._start_rates: Rates = start[1], start[2]
        self._piece: Quintic | None = None
        self._pauses: list[Stop] = []
        self._end = Stop(start_ns, start[0])

    @property
    def goal(self) -> Point:
        return self._points[-1]

    def between(self, after_ns: int, before_ns: int) -> list[tuple[int, Point]]:
        part = slice(bisect_right(self._times, after_ns), bisect_left(self._times, before_ns))
        return list(zip(self._times[part], self._points[part], strict=True))

    def is_playing_towards(self, time_ns: int) -> bool:
        """Whether the piece in play already reaches as far as `time_ns`."""
        return self._piece is not None and time_ns <= self._piece.end_ns

    def add(self, time_ns: int, point: Point) -> None:
        """Add a waypoint beyond the piece in play. It replaces one at the same time."""
        times, points = self._times, self._points
        index = bisect_left(times, time_ns)
        if index < len(times):
            part = slice(index, index + (times[index] == time_ns))
            times[part], points[part] = [time_ns], [point]
            around = times[max(index - 1, 0)], time_ns
            self._pauses = [stop for stop in self._pauses if stop.time_ns not in around]
        else:
            if point == points[-1] and (len(points) < 2 or point != points[-2]):
                self._pauses.append(self._end)
            times.append(time_ns)
            points.append(point)
        self.end_ns = times[-1]
        self._end = Stop(times[-1], points[-1])

    def state(self, now_ns: int) -> State:
        piece = self._piece
        if piece is None or now_ns >= piece.end_ns:
            if now_ns < self._times[0] and self._start_rates[0] == ZERO:
                return self._points[0], ZERO, ZERO
            piece = self._piece = self._fit(now_ns)
        return piece.state(now_ns)

    def next_stop(self, now_ns: int) -> Stop | None:
        pauses = self._pauses
        while (
            pauses and self.is_playing_towards(pauses[0].time_ns + 1) and self._has_left(pauses[0])
        ):
            del pauses[0]
        if pauses:
            return pauses[0]
        return self._end if self.more_due_ns is None or now_ns > self.more_due_ns else None

    def _has_left(self, pause: Stop) -> bool:
        assert self._piece is not None
        return self._piece.end[0] != pause.point

    def _fit(self, now_ns: int) -> Quintic:
        times, points = self._times, self._points
        end = min(max(bisect_right(times, now_ns), 1), len(times) - 1)
        if end > 3:  # Three past waypoints shape the curve; the rest are history.
            del times[: end - 3], points[: end - 3]
            end = 3
        if self._piece is not None and self._piece.end_ns == times[end - 1]:
            rates = self._piece.end[1:]
        else:
            rates = self._start_rates if end == 1 else self._rates(end - 1)
        start = (points[end - 1], *tame(*rates, self._chord(end), 1))
        return Quintic(
            self._space, times[end - 1], start, times[end], (points[end], *self._rates(end))
        )

    def _rates(self, index: int) -> Rates:
        last = len(self._times) - 1
        if index == last and self.more_due_ns is None:
            return ZERO, ZERO
        return rates_between(
            [self._chord(i) for i in (index, index - 1) if i > 0],
            [self._chord(i) for i in (index + 1, index + 2) if i <= last],
        )

    def _chord(self, end: int) -> Chord:
        duration = (self._times[end] - self._times[end - 1]) * 1e-9
        step = self._space.step(self._points[end - 1], self._points[end])
        return Chord(scale(step, 1.0 / duration), duration)
