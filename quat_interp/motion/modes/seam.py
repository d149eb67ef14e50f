"""Joins new waypoints to the motion under way, with no step and no trip back."""

from ..channel import Channel
from ..vectors import Point, add_scaled, dot, length
from ..waypoints import Waypoints
from .mode import Arrival

# Waypoints due within these times, in seconds, may be passed over to mend the seam.
_SEAM_TOO_SOON = 0.1
_SEAM_BEHIND = 0.5


def join(
    channel: Channel, times: list[int], points: list[Point], arrival: Arrival
) -> Waypoints | None:
    """Aim along waypoints, all still to come, which replace the future from the first of them.

    Returns None, changing nothing, if even the last is too soon to make a curve to.
    """
    now_ns, tick_ns, _, _ = arrival
    output = channel.output
    start_ns = now_ns if output.at_rest else tick_ns
    if isinstance(playing := channel.reference, Waypoints):
        kept_times, kept_points = playing.between(now_ns, times[0])
        times, points = kept_times + times, kept_points + points
    for first in range(len(times)):
        if not _spoils_seam(channel, start_ns, times[first : first + 2], points[first : first + 2]):
            curve = Waypoints(channel.space, start_ns, output.state)
            curve.extend(times[first:], points[first:])
            channel.aim(curve.goal, curve)
            output.close_gap()
            return curve
    return None


def _spoils_seam(channel: Channel, start_ns: int, times: list[int], points: list[Point]) -> bool:
    """Whether to pass over the first of these two waypoints. The last of all comes alone."""
    output, step = channel.output, channel.space.step
    time = (times[0] - start_ns) * 1e-9
    way = step(output.point, points[0])
    if time < _SEAM_TOO_SOON:
        off_course = add_scaled(way, output.velocity, -time)
        off_course = add_scaled(off_course, output.acceleration, -0.5 * time * time)
        if output.limits.move_time(length(off_course)) > time:
            return True
    if time >= _SEAM_BEHIND or len(times) < 2:
        return False
    # Chunks overlap, and a new one often lags the old. Its first waypoints then ask for a sharp
    # slowing or a trip back, although both the output and the chunk are moving onwards.
    onward = dot(step(*points), output.velocity) / ((times[1] - times[0]) * 1e-9)
    needed = dot(way, output.velocity) / time
    return onward > 0.0 and needed < 0.5 * min(onward, dot(output.velocity, output.velocity))
