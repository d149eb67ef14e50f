"""Joins new waypoints to the motion under way, with no step and no trip back."""

from bisect import bisect_right
from typing import TYPE_CHECKING

from ..channel import Channel
from ..gate import CheckedPose, TargetRefused
from ..stream import Stream
from ..vectors import Point, add_scaled, dot, length
from ..waypoints import Waypoints
from .mode import Arrival
from .slerp import go_straight

if TYPE_CHECKING:
    from ..pose import Pose

Timed = tuple[int, Point]

# Waypoints due within these times, in seconds, may be passed over to mend the seam.
_SEAM_TOO_SOON = 0.1
_SEAM_BEHIND = 0.5

# A path that ended this long ago, or begins this far ahead, is on another clock.
_LONG_AGO_NS = 10 * 10**9
_FAR_AHEAD_NS = 3600 * 10**9


def follow_path(
    pose: "Pose", stamps: list[int], poses: list[CheckedPose], arrival: Arrival
) -> float | None:
    """Aim along a path. If it is on another clock it begins now, and the offset is returned."""
    now_ns, _, _, settings = arrival
    shift_ns = round((settings.delay or 0.0) * 1e9) if settings.mode == "timed" else 0
    clock_offset = None
    if stamps[-1] + shift_ns < now_ns - _LONG_AGO_NS or stamps[0] > now_ns + _FAR_AHEAD_NS:
        clock_offset = (stamps[0] - now_ns) / 1e9 if stamps[0] else None
        shift_ns += now_ns - stamps[0]
    first = bisect_right(stamps, now_ns - shift_ns)
    if first == len(stamps) and any(isinstance(c.reference, Waypoints) for c in pose.channels):
        raise TargetRefused("expired_path", "every pose of the path is in the past")
    pose.open(*poses[max(first - 1, 0)], settings)
    times = [stamp + shift_ns for stamp in stamps[first:]]
    too_late = []
    for part, last in enumerate(pose.moves(poses[-1], (None, None))):
        enter = last.channel.space.enter
        points = (enter(values[part], None)[0] for values in poses[first:])
        if not times or not join(last.channel, list(zip(times, points, strict=True)), arrival):
            too_late.append(last)
    go_straight(too_late, arrival._replace(stream=Stream()))
    return clock_offset


def join(channel: Channel, waypoints: list[Timed], arrival: Arrival) -> Waypoints | None:
    """Aim along `waypoints`, all still to come, which replace the future from the first of them.

    Returns None, changing nothing, if even the last is too soon to make a curve to.
    """
    now_ns, tick_ns, _, _ = arrival
    output = channel.output
    start_ns = now_ns if output.at_rest else tick_ns
    if isinstance(playing := channel.reference, Waypoints):
        waypoints = playing.between(now_ns, waypoints[0][0]) + waypoints
    first = 0
    while first < len(waypoints) and _spoils_seam(channel, start_ns, waypoints[first : first + 2]):
        first += 1
    if first == len(waypoints):
        return None
    curve = Waypoints(channel.space, start_ns, output.state)
    for time_ns, point in waypoints[first:]:
        curve.append(time_ns, point)
    channel.aim(curve.goal, curve)
    output.close_gap()
    return curve


def _spoils_seam(channel: Channel, start_ns: int, next_two: list[Timed]) -> bool:
    output, (time_ns, point) = channel.output, next_two[0]
    time = (time_ns - start_ns) * 1e-9
    way = channel.space.step(output.point, point)
    if time < _SEAM_TOO_SOON:
        off_course = add_scaled(way, output.velocity, -time)
        off_course = add_scaled(off_course, output.acceleration, -0.5 * time * time)
        if output.limits.move_time(length(off_course)) > time:
            return True
    if time >= _SEAM_BEHIND or len(next_two) < 2:
        return False
    # Chunks overlap, and a new one often lags the old. Its first waypoints then ask for a sharp
    # slowing or a trip back, although both the output and the chunk are moving onwards.
    later_ns, later = next_two[1]
    onward = dot(channel.space.step(point, later), output.velocity) / ((later_ns - time_ns) * 1e-9)
    needed = dot(way, output.velocity) / time
    return onward > 0.0 and needed < 0.5 * min(onward, dot(output.velocity, output.velocity))
