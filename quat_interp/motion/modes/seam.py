"""Joins new waypoints to the motion under way, with no step and no trip back."""

from ..channel import Channel
from ..vectors import ZERO, Point, State, add, add_scaled, dot, length, scale
from ..waypoints import Waypoints
from .mode import Arrival

# Waypoints this soon after a seam, in seconds, may be passed over to mend it.
_TOO_SOON = 0.1
_ON_THE_WAY = 0.5


def join(
    channel: Channel, times: list[int], points: list[Point], arrival: Arrival
) -> Waypoints | None:
    """Aim along waypoints, all still to come, which replace the future from the first of them.

    Returns None, changing nothing, if even the last is too soon to make a curve to.
    """
    now_ns, tick_ns, _, settings = arrival
    output = channel.output
    start_ns = channel.start_of_move(now_ns, tick_ns)
    playing = channel.reference
    kept = playing.between(now_ns, times[0]) if isinstance(playing, Waypoints) else ([], [])
    if kept[0]:
        before_ns, last_ns = [start_ns, *kept[0]][-2:]
        before, last = [output.point, *kept[1]][-2:]
        velocity = scale(channel.space.step(before, last), 1e9 / (last_ns - before_ns))
        seam = _Seam(channel, last_ns, (last, velocity, ZERO), settings.limits)
        first = min(seam.first_to_keep(times, points), len(times) - 1)
        times, points = kept[0] + times[first:], kept[1] + points[first:]
    first = _Seam(channel, start_ns, output.state, settings.limits).first_to_keep(times, points)
    if first == len(times):
        return None
    curve = Waypoints(channel.space, start_ns, output.state)
    curve.extend(times[first:], points[first:])
    channel.aim(curve.goal, curve)
    output.close_gap()
    return curve


class _Seam:
    """The moment and the state from which new waypoints take over."""

    def __init__(self, channel: Channel, time_ns: int, state: State, is_limited: bool) -> None:
        self._step, self._limits = channel.space.step, channel.output.limits
        self._time_ns, self._state, self._is_limited = time_ns, state, is_limited

    def first_to_keep(self, times: list[int], points: list[Point]) -> int:
        usable = (i for i in range(len(times)) if not self._is_spoilt_by(times, points, i))
        return next(usable, len(times))

    def _is_spoilt_by(self, times: list[int], points: list[Point], index: int) -> bool:
        (point, velocity, acceleration), limits = self._state, self._limits
        time = (times[index] - self._time_ns) * 1e-9
        way = self._step(point, points[index])
        if time < _TOO_SOON:
            off_course = add_scaled(way, add_scaled(velocity, acceleration, 0.5 * time), -time)
            if limits.move_time(length(off_course)) > time:
                return True
        if time >= _ON_THE_WAY or index + 1 == len(times):
            return False
        before, after = max(index - 1, 0), index + 1
        onward = self._step(points[before], points[after])
        onward = scale(onward, 1e9 / (times[after] - times[before]))
        # Chunks overlap, and a new one is often behind or ahead of the old. Behind, it would ask
        # for a sharp slowing or a trip back, although both the output and the chunk move onwards.
        in_line = min(dot(onward, velocity), dot(velocity, velocity))
        if in_line > 0.0 and dot(way, velocity) < 0.5 * time * in_line:
            return True
        if not self._is_limited or dot(way, onward) <= 0.5 * length(way) * length(onward):
            return False
        # Ahead, it would ask for a dash. The factors are a quintic's peak acceleration and jerk.
        dash = length(add_scaled(way, add(velocity, onward), -0.5 * time)) / time**2
        return 5.8 * dash > limits.acceleration or 60.0 * dash > limits.jerk * time
